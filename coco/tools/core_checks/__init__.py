"""Measures the rules that masked code must follow on a core, by verifying small probe programs."""

from coco.rules.measure import measure_rules
from coco.rules.model import Clearing, Distance, Rules
from coco.rules.wording import describe

__all__ = ["Clearing", "Distance", "Rules", "describe", "measure_rules"]
