"""The benchmark: `make bench`, or `python -m bench PART`.

docs/studies/benchmarks.md has the method and the figures.

Each *part* is a function that prints its figures as Markdown tables, and returns a line for each failure.
`__main__.py` lists the parts. They share `measure.py`, which times `coco verify`; `tables.py`, which prints
rows; and `goals.py`, which holds figures against their bounds.
"""
