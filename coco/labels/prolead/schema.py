"""The keys of a configuration. An unknown key is an error wherever it could bear on the verdict."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Annotated, Any

import msgspec

from coco.support.errors import CocoError
from coco.trace.stimulus import MAX_CYCLES

_Cycles = Annotated[float, msgspec.Meta(gt=0, le=MAX_CYCLES, multiple_of=1)]


class _Strict(msgspec.Struct, forbid_unknown_fields=True, frozen=True):
    pass


class Assignment(_Strict, frozen=True):
    name: str
    value: str


class Step(_Strict, frozen=True):
    signals: list[Assignment]
    hold_for_cycles: _Cycles = 1


class Simulation(_Strict, frozen=True):
    groups: Annotated[list[str], msgspec.Meta(min_length=1)]
    number_of_clock_cycles: _Cycles
    input_sequence: list[Step]
    always_random_inputs: list[str] = []
    always_random_inputs_rising_edge: list[str] = []
    output_shares: list[str] = []
    expected_output: Any = None
    end_condition: Any = None
    end_wait_cycles: Any = None
    fault_detection_flags: Any = None
    number_of_simulations: Any = None
    number_of_simulations_per_step: Any = None
    number_of_simulations_per_write: Any = None
    waveform_simulation: Any = None


class Hardware(_Strict, frozen=True):
    clock_signal_name: str
    timing: str = "rising_edge"


class Analysis(_Strict, frozen=True):
    order: Annotated[int, msgspec.Meta(gt=0)] = 1
    transitional_leakage: bool = True
    relaxed_model: bool = False
    notion: str = "ps"
    clock_cycles: list[str] = []
    variate: str = "univariate"
    distance: Any = None
    probe_placement: Any = None
    extension_routes: Any = None
    observed_extensions: Any = None
    alpha_threshold: Any = None
    beta_threshold: Any = None
    effect_size: Any = None


class Field(_Strict, frozen=True):
    base: int = 2
    exponent: int = 1
    is_additive: bool = True
    excluded_elements: list[str] = []
    irreducible_polynomial: Any = None


class Settings(_Strict, frozen=True):
    simulation: Simulation
    hardware: Hardware
    side_channel_analysis: Analysis = Analysis()
    analysis_strategy: str = "sca"
    input_finite_field: Field = Field()
    output_finite_field: Field = Field()
    fault_injection: Any = None
    performance: Any = None
    schema: Any = msgspec.field(default=None, name="$schema")


def parse_settings(text: str, path: Path) -> Settings:
    try:
        document = json.loads(text)
        if "software" in document:
            raise CocoError("this configuration is for software; `coco verify` takes annotations", path)
        return msgspec.convert(document, Settings)
    except msgspec.ValidationError as error:
        raise CocoError(f"not a configuration of PROLEAD that coco can read: {error}", path) from error
    except json.JSONDecodeError as error:
        raise CocoError(f"malformed or truncated JSON: {error.msg}", path, error.lineno) from error
    except (RecursionError, ValueError) as error:
        raise CocoError("malformed JSON: it nests too deeply, or a number is too long", path) from error
