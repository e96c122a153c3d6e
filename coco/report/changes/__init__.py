"""Compares a report with an earlier one.

lines.py follows source lines from one to the other, matching.py pairs their causes, and text.py shows that.
"""

from coco.report.changes.matching import Changes, compare
from coco.report.changes.text import changes_markdown, changes_text, render_changes

__all__ = ["Changes", "changes_markdown", "changes_text", "compare", "render_changes"]
