"""A linked program with its annotations. `loading/` builds one, and `annotations/` reads its labels."""
