"""Findings that someone has accepted, with a reason. docs/ci.md describes the files."""

from coco.report.waivers.file import read_waivers
from coco.report.waivers.matching import apply_waivers, share_waivers
from coco.report.waivers.pattern import Pattern
from coco.report.waivers.stubs import waiver_stubs

__all__ = ["Pattern", "apply_waivers", "read_waivers", "share_waivers", "waiver_stubs"]
