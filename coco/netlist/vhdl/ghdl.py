"""Runs GHDL's synthesis, which keeps each operator of the VHDL and merges none."""

from __future__ import annotations

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from subprocess import CompletedProcess

from coco.netlist.vhdl.sources import Element, Entity, Source, Sources
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.processes import run_child

_STANDARDS = ("08", "93c")
_OPTIONS = ("-frelaxed", "-fsynopsys", "-fexplicit", "--mb-comments", "--latches", "--no-formal")
_AS_WRITTEN = ("-dc", "-dm", "-de")  # keep what nothing reads, infer no memory, and expand no gate
_UNBOUNDED = ("_vector", "signed", "string")
_MOST_FAULTS = 20

_VERSION = re.compile(r"GHDL (\d+)\.[\w.-]+")
_MESSAGE = re.compile(r"^(\d+)\.vhd:(\d+):\d+:(?!warning|note)(?:error:)? *(.*)", re.MULTILINE)
_REMARK = re.compile(r"^\S+:(?:warning|note):.*\n(?:.*\n *\^\n)?", re.MULTILINE)
_IGNORED_CHOICE = re.compile(r"^(\d+)\.vhd:(\d+):\d+:warning: *choice with .* is ignored", re.MULTILINE)
_MATCHING_CASE = re.compile(r"\b(?:case|select)\s*\?", re.IGNORECASE)
_MODULE_OR_INSTANCE = re.compile(r"^module (\S+)|^  \S+ #\(\n((?:    \..*\n)+)    (\S+) \(", re.MULTILINE)
_GENERIC = re.compile(r"""\.(\w+)\((\d+'b[01]+|"[^"\\]*")\)""")


class Ghdl:
    """GHDL with copies of the sources in a folder. The nth file is named `n.vhd` there."""

    def __init__(self, sources: Sources, folder: Path, monitor: Monitor) -> None:
        self._files = sources.files
        self._folder = folder
        self._monitor = monitor
        self._standards: Sequence[str] = _STANDARDS
        self.version = self._version()
        for index, source in enumerate(self._files):
            self._write(index, source.text)

    def _write(self, index: int, text: str) -> None:
        (self._folder / f"{index}.vhd").write_bytes(text.encode("latin-1"))

    def source_named(self, name: str) -> Source | None:
        """Returns the source that GHDL knows by this name. A file of its own libraries is none."""
        copy = re.fullmatch(r"(\d+)\.vhd", name)
        return self._files[int(copy[1])] if copy else None

    def dump(self, unit: str, generics: Mapping[str, str]) -> str:
        """Returns the netlist of an entity or a configuration, with all that it instantiates."""
        return self._synthesise(unit, generics, [*_AS_WRITTEN, "--out=dump"])

    def check_lengths(self, entity: Entity, arrays: Sequence[Element], generics: Mapping[str, str]) -> None:
        """Refuses a value of the wrong length for one of the `arrays`. GHDL 2.0 would take it in silence.

        A trial run gives the entity constants that read out of bounds unless the lengths agree.
        """
        index = [source.path for source in self._files].index(entity.file)
        text = self._files[index].text
        bounded = [
            array for array in arrays if "(" in array.subtype or not array.type_mark.endswith(_UNBOUNDED)
        ]
        constants = "".join(_length_check(array, len(generics[array.name])) for array in bounded)
        self._write(index, text[: entity.header_end] + constants + text[entity.header_end :])
        try:
            self._synthesise(entity.name, generics, ["--out=none"])
        except CocoError as error:
            lengths = ", ".join(f"{array.name} has {len(generics[array.name])}" for array in arrays)
            cause = f"a generic may have more or fewer elements than its type: {lengths}\n{error}"
            raise CocoError(cause, entity.file) from None
        finally:
            self._write(index, text)

    def generics_of_components(
        self, unit: str, generics: Mapping[str, str]
    ) -> dict[tuple[str, str], dict[str, str]]:
        """Returns the generics that each instance of an unbound component gets, as Verilog's literals.

        The dump lacks them, so they come from GHDL's Verilog. A key is a module and an instance, as that
        names them, in lower case.
        """
        found = {}
        module = ""
        for name, values, instance in _MODULE_OR_INSTANCE.findall(
            self._synthesise(unit, generics, ["--out=verilog"])
        ):
            module = name or module
            key = module.lower(), instance.lower()
            found[key] = {} if key in found else dict(_GENERIC.findall(values))  # an ambiguous one has none
        return found

    def _version(self) -> str:
        origin = self._files[0].path
        how = "install it with `apt install ghdl`, or from https://github.com/ghdl/ghdl/releases"
        if not shutil.which("ghdl"):
            raise CocoError(f"VHDL needs GHDL, and there is no `ghdl` on the PATH; {how}", origin)
        version = _VERSION.match(self._run(["--version"]).stdout)
        if not version or int(version[1]) < 2:
            raise CocoError(f"VHDL needs GHDL 2.0 or later, which this `ghdl` is not; {how}", origin)
        return version[0]

    def _synthesise(self, unit: str, generics: Mapping[str, str], options: Sequence[str]) -> str:
        """Returns GHDL's output under the first standard that takes the design, which then stays."""
        files = [f"{index}.vhd" for index in range(len(self._files))]
        settings = [f"-g{name}={value}" for name, value in generics.items()]
        failures = []
        for standard in self._standards:
            result = self._run(
                ["--synth", f"--std={standard}", *_OPTIONS, *options, *settings, *files, "-e", unit]
            )
            if result.returncode == 0:
                self._standards = [standard]
                self._refuse_ignored_wildcards(result.stderr)
                return result.stdout
            failures.append("\n".join(self._faults(result)))
        raise CocoError("\nRead as VHDL-93: ".join(dict.fromkeys(failures)))

    def _refuse_ignored_wildcards(self, warnings: str) -> None:
        """Refuses a `case?` that has lost a choice. GHDL 2.0 reads it as a plain `case`."""
        for index, line in _IGNORED_CHOICE.findall(warnings):
            source = self._files[int(index)]
            if _MATCHING_CASE.search(source.code):
                cause = f"{self.version} ignores this choice, even in a `case?`; use `if` with `std_match`"
                raise CocoError(cause, source.path, int(line))

    def _run(self, arguments: Sequence[str]) -> CompletedProcess[str]:
        command = ["ghdl", *arguments]
        return run_child(command, "Synthesising the VHDL", self._monitor, self._folder, has_children=True)

    def _faults(self, result: CompletedProcess[str]) -> list[str]:
        """Returns what a failed run complains of, with the user's names for the files."""
        located = _MESSAGE.findall(result.stderr)
        faults = [f"{self._files[int(index)].path}:{line}: {cause}" for index, line, cause in located]
        if faults:
            return list(dict.fromkeys(faults))[:_MOST_FAULTS]
        complaints = _REMARK.sub("", result.stderr).strip().splitlines()
        if "GHDL Bug occurred" in result.stdout + result.stderr or not complaints:
            return [f"{self._files[0].path}: {self.version} crashed on this design; a later one may take it"]
        return [f"{self._files[0].path}: GHDL: {re.sub(r'^[^ ]*ghdl[^ ]*: *', '', complaints[0])}"]


def _length_check(array: Element, length: int) -> str:
    subtype = f"coco_type_{array.name}"
    return (
        f" subtype {subtype} is {' '.join(array.subtype.split())};"
        f""" constant {subtype}_only : bit_vector({subtype}'length to {subtype}'length) := "0";"""
        f" constant {subtype}_bit : bit := {subtype}_only({length});"
    )
