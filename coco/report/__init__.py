"""The result of a verification, and the forms in which it is shown and saved."""

from coco.report.reading import load_report

__all__ = ["load_report"]
