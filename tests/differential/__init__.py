"""Compares what `coco mask` makes of generated C with clang's own build of it, both run under Unicorn."""
