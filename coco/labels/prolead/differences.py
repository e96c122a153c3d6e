"""Says what coco refuses in a configuration, and what it does otherwise than PROLEAD."""

from __future__ import annotations

from coco.labels.prolead.schema import Settings
from coco.support.errors import CocoError

NOTIONS = {
    "ps": "probing",
    "probing security": "probing",
    "ni": "ni",
    "non-interference": "ni",
    "sni": "sni",
    "strong non-interference": "sni",
    "pini": "pini",
    "probe-isolating non-interference": "pini",
}
"""Each notion of PROLEAD that coco has, with its name here."""


def refuse_unmodelled(settings: Settings) -> None:
    if settings.analysis_strategy != "sca":
        raise CocoError(f"`analysis_strategy` is '{settings.analysis_strategy}', but coco injects no faults")
    if settings.hardware.timing != "rising_edge":
        raise CocoError(f"`timing` is '{settings.hardware.timing}', but coco takes only 'rising_edge' here")
    for field in (settings.input_finite_field, settings.output_finite_field):
        if field.base != 2 or not field.is_additive or field.excluded_elements:
            raise CocoError(
                "coco takes only additive sharings in a whole field of base 2 from a configuration; "
                "a label file has 'share NAME mod Q'"
            )
    notion = settings.side_channel_analysis.notion
    if notion not in NOTIONS:
        raise CocoError(f"coco does not have the `notion` '{notion}'; it has ps, ni, sni and pini")


def notes_on(settings: Settings) -> list[str]:
    """Returns a note for each kind of setting that coco does not follow."""
    simulation, analysis = settings.simulation, settings.side_channel_analysis
    restrictions = _names_of_given(
        probe_placement=analysis.probe_placement,
        extension_routes=analysis.extension_routes,
        observed_extensions=analysis.observed_extensions,
        clock_cycles=analysis.clock_cycles,
        end_condition=simulation.end_condition,
        variate=analysis.order > 1 and analysis.variate != "multivariate",
        distance=analysis.order > 1 and analysis.variate != "univariate",
    )
    unused = _names_of_given(
        expected_output=simulation.expected_output,
        fault_injection=settings.fault_injection,
        fault_detection_flags=simulation.fault_detection_flags,
    )
    notes = []
    if restrictions:
        notes.append(
            "Probes go on any nets in any of the checked cycles. "
            f"So a leak may lie outside what PROLEAD tests with this file's {restrictions}."
        )
    if analysis.relaxed_model:
        notes.append(
            "Only unlabelled signals stop glitches here, while any stable one does in `relaxed_model`. "
            "So precharged logic may leak here and not there."
        )
    else:
        notes.append(
            "Steady unlabelled signals stop glitches here. Without `relaxed_model`, PROLEAD's do not."
        )
    if unused:
        notes.append(f"coco makes no use of the configuration's {unused}.")
    return notes


def _names_of_given(**settings: object) -> str:
    return ", ".join(f"`{name}`" for name, value in settings.items() if value)
