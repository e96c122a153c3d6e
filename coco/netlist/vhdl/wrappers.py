"""Stands in for an entity with generics where Verilog instantiates it.

GHDL converts an entity for one set of values, which only Verilog's elaboration knows. So a wrapper shows its
parameters on wires, and chooses among the conversions that earlier elaborations have asked for.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from coco.netlist.vhdl.gates import HIDDEN
from coco.netlist.vhdl.sources import Entity
from coco.netlist.vhdl.verilog import Conversion
from coco.support.errors import CocoError

INNER_PATH = r"coco_variant\d+\.coco_entity\."
"""A pattern for what a wrapper adds to the names of the entity's signals."""

Setting = tuple[str, ...]
"""The bits of each generic, the most significant first."""

_SHOWN = f"{HIDDEN}generic$"
_UNSET = "".join(f"{byte:08b}" for byte in b"the entity's default")


@dataclass
class Wrapper:
    name: str  # as the Verilog spells it
    entity: Entity
    variants: dict[Setting, Conversion] = field(default_factory=dict)

    def settings_in(self, wires: Mapping[str, Sequence[int | str]]) -> list[Setting]:
        """Returns the settings of its instances, from the bits of the flattened design's wires."""
        by_instance: dict[str, dict[str, str]] = defaultdict(dict)
        for name, bits in wires.items():
            instance, marker, generic = name.partition(f"{_SHOWN}{self.name}$")
            if marker:
                if not set(bits) <= {"0", "1"}:
                    raise CocoError(
                        f"the generic '{generic}' of '{instance[:-1]}' has an x, or is negative and short",
                        self.entity.file,
                    )
                by_instance[instance][generic] = "".join(map(str, reversed(bits)))
        return [
            tuple(shown[generic.name] for generic in self.entity.generics) for shown in by_instance.values()
        ]

    def parameters(self, setting: Setting) -> dict[str, str]:
        """Returns the generics that an instance sets, as Verilog's literals."""
        pairs = zip(self.entity.generics, setting, strict=True)
        return {generic.name: _literal(bits) for generic, bits in pairs if bits != _UNSET}

    def verilog(self, is_final: bool) -> str:
        """Returns the module. In the final one, a setting that has no conversion is an unknown cell."""
        entity = self.entity
        conditions = [self._condition(setting) for setting in self.variants]
        parameters = ", ".join(
            f"parameter \\{generic.name} = {_literal(_UNSET)}" for generic in entity.generics
        )
        ports = ", ".join(
            f"{'input' if port.mode == 'in' else 'output'} [{self._width(port.name)} - 1:0] \\{port.name} "
            for port in entity.ports
        )
        lines = [f"module \\{self.name} #({parameters}) ({ports});"]
        for index, variant in enumerate(self.variants.values()):
            if unknown := variant.port_widths.keys() - {port.name for port in entity.ports}:
                raise CocoError(
                    f"Verilog cannot connect the port '{min(unknown)}' of '{entity.name}'", entity.file
                )
            connections = ", ".join(f".\\{port} (\\{port} )" for port in variant.port_widths)
            lines.append(f"if ({conditions[index]}) begin : coco_variant{index}")
            lines.append(f"\\{variant.name} coco_entity ({connections}); end")
        if is_final:
            lines.append(f"if (!({' || '.join([*conditions, '0'])})) coco_unconverted_entity coco_entity ();")
        else:
            for generic in entity.generics:
                shown = f"\\{_SHOWN}{self.name}${generic.name} "
                value = f"\\{generic.name} "
                loses_sign = f"{value} < 0 && $bits({value}) != 32"
                lines.append(
                    f"(* keep *) wire [$bits({value}) - 1:0] {shown} = {loses_sign} ? 1'bx : {value};"
                )
        return "\n".join([*lines, "endmodule", ""])

    def _condition(self, setting: Setting) -> str:
        pairs = zip(self.entity.generics, setting, strict=True)
        return " && ".join(
            f"$bits(\\{generic.name} ) == {len(bits)} && \\{generic.name} == {_literal(bits)}"
            for generic, bits in pairs
        )

    def _width(self, port: str) -> str:
        choices = [
            f"{self._condition(setting)} ? {variant.port_widths.get(port, 1)} : "
            for setting, variant in self.variants.items()
        ]
        return f"({''.join(choices)}1)"


def _literal(bits: str) -> str:
    return f"{len(bits)}'b{bits}"
