"""Finds first-order gadgets for small Boolean functions: `coco gadget`."""
