"""Findings that someone has accepted, with a reason. docs/ci.md describes the files."""

from coco.waivers.file import read_waivers
from coco.waivers.matching import apply_waivers, share_waivers
from coco.waivers.pattern import Pattern
from coco.waivers.stubs import waiver_stubs

__all__ = ["Pattern", "apply_waivers", "read_waivers", "share_waivers", "waiver_stubs"]
