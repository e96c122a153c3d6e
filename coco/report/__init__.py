"""The result of a verification, and the forms in which it is shown and saved.

- model.py defines the report. context.py, provenance.py and repair.py define three of its parts.
- terminal.py, `page/` (with browser/) and waves.py show it as text, HTML and VCD. reach.py
  counts for them, and markdown.py escapes.
- `changes/` compares two reports.
- reading.py reads its JSON back.
- `waivers/` marks the findings that someone has accepted.
"""
