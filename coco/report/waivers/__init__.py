"""Findings that someone has accepted, with a reason. docs/reference/suites.md describes the files.

file.py reads each waiver as a `Pattern` (pattern.py), and matching.py applies the patterns to a report.
stubs.py goes the other way, from findings to the text of their waivers.
"""

from coco.report.waivers.file import read_waivers
from coco.report.waivers.matching import apply_waivers, share_waivers
from coco.report.waivers.pattern import Pattern
from coco.report.waivers.stubs import waiver_stubs

__all__ = ["Pattern", "apply_waivers", "read_waivers", "share_waivers", "waiver_stubs"]
