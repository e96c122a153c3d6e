"""Finds the `coco:` annotations in sources and labels files, and resolves the places that they name."""
