"""The result of a verification, and the forms in which it is shown and saved.

- model.py defines the report. context.py and provenance.py define two of its parts.
- terminal.py, page.py (with browser/) and waves.py show it as text, HTML and VCD. reach.py counts for them.
- reading.py reads its JSON back.
- `waivers/` marks the findings that someone has accepted.
"""
