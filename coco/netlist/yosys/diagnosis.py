"""Puts what Yosys's log says about a design in the user's terms."""

from __future__ import annotations

import re
from dataclasses import dataclass
from pathlib import Path

from coco.netlist.yosys import sources
from coco.netlist.yosys.child import REFUSAL
from coco.netlist.yosys.defines import refuse_redefined
from coco.netlist.yosys.steps import PARAMETER_CHECK, PARAMETER_SETTER, Reading
from coco.support.errors import CocoError, suggest

DESIGN_IS_READ = "coco: the design is read"
"""A line for the log. No other reader would avoid an error that comes after it."""

_LOCATED_ERROR = re.compile(r"(.+?):(\d+)(?:[:.][\d.-]+)?: (?:fatal )?error: ?(.*)", re.IGNORECASE)
_ERROR = re.compile(r"error: (.*)", re.IGNORECASE)
_UNKNOWN_PARAMETER = re.compile(r"Can't find object for defparam `\\?(\w+)")
_UNKNOWN_MODULE = re.compile(r"unknown module '(.*)'|'(.*)' is not a valid top-level module")
_FAILED_ASSERTION = "Assert `"
_UNDECLARED = re.compile(r"(.+?):(\d+): Warning: Identifier `\\(.*)' is implicitly declared")
_HIERARCHICAL = re.compile(r"(.+?):(\d+): Warning: Identifier `\\(.*\..*)' is implicitly declared")
_DRIVERS = re.compile(r"Warning: multiple conflicting drivers for [^.]*\.\\?(.*):")
_CONSTANT_DRIVER = re.compile(r"Drivers conflicting with a constant 1'[01] driver:\n +(.*)")
_PLACE_IN_CELL_NAME = re.compile(r"([^\s/$]+):(\d+)\$")


class Unreadable(CocoError):
    """One reader does not take the RTL. Another may."""


@dataclass(frozen=True)
class Diagnosis:
    """Reads the logs of one design. An error that has no RTL line names the file `origin`."""

    reading: Reading
    origin: Path

    def cell_types(self) -> dict[str, str]:
        """Returns the design's modules and the library's cells, each with why it is unusable, or ""."""
        modules = sources.module_names(self.reading.design.files)
        return dict.fromkeys(modules, "") | self.reading.library.cell_types

    def refuse_warnings(self, log: str) -> None:
        """Raises an error where Yosys only warns, and goes on with another design than the user's."""
        refuse_redefined(self.reading.macros, log, self.origin)
        if reference := _HIERARCHICAL.search(log):  # it would be an undriven wire
            file, line, name = reference.groups()
            raise Unreadable(f"cannot resolve '{name}'", self._as_given(Path(file)), int(line))
        if self.reading.is_lenient and (undeclared := _UNDECLARED.search(log)):  # most likely a misspelling
            file, line, name = undeclared.groups()
            raise Unreadable(f"'{name}' is not declared", self._as_given(Path(file)), int(line))
        if conflict := _DRIVERS.search(log):
            cause = f"net '{conflict[1]}' has several drivers; coco does not model tristate or wired nets"
            raise CocoError(cause, self.origin)
        if conflict := _CONSTANT_DRIVER.search(log):  # the constant would win
            place = _PLACE_IN_CELL_NAME.search(conflict[1])
            other = f"the cell in {place[1]}:{place[2]}" if place else conflict[1]
            raise CocoError(f"a net has several drivers: a constant and {other}", self.origin)

    def failure(self, log: str, status: int) -> CocoError:
        """Returns the error for a run that ended with `status`, from the lines that say why.

        It lists every fault that has a line of RTL. Any other is mostly a consequence of the first.
        """
        error_type = CocoError if DESIGN_IS_READ in log else Unreadable
        errors: list[CocoError] = []
        for log_line in log.splitlines():
            if (not errors or _LOCATED_ERROR.match(log_line)) and (
                error := self._error_in(log_line, error_type)
            ):
                errors.append(error)
        if errors:
            return type(errors[0])("\n".join(dict.fromkeys(map(str, errors))))
        cause = f"Yosys ended with status {status}; the design may be malformed or too large"
        return CocoError(cause, self.origin)

    def _error_in(self, log_line: str, error_type: type[CocoError]) -> CocoError | None:
        if log_line.startswith(REFUSAL):
            return CocoError(log_line.removeprefix(REFUSAL), self.origin)
        if located := _LOCATED_ERROR.match(log_line):
            file, line, cause = located.groups()
            return self._located_error(Path(file), int(line), cause, error_type)
        if _FAILED_ASSERTION in log_line:  # which is how Yosys meets a pulled net
            net = sources.first_pulled_net(self.reading.design.files)
            if net:
                cause = f"a `{net.keyword}` net is not supported here; make it a wire, and assign it"
                return error_type(cause, net.file, net.line)
        if error := _ERROR.match(log_line):
            return error_type(f"Yosys: {error[1]}{self._hint(error[1])}", self.origin)
        return None

    def _located_error(self, file: Path, line: int, cause: str, error_type: type[CocoError]) -> CocoError:
        if file.name == PARAMETER_CHECK:
            return self._no_parameter(list(self.reading.design.parameters)[line - 1])
        if unknown := _UNKNOWN_PARAMETER.search(cause):
            return self._no_parameter(unknown[1])
        if file.name in (PARAMETER_SETTER, "<command-line>"):
            return error_type(f"a value of --param does not fit: {cause}", self.origin)
        return error_type(cause + self._hint(cause), self._as_given(file), line)

    def _as_given(self, file: Path) -> Path:
        """Returns the path by which the user named this file, or else its full path."""
        for copy, original in self.reading.copies.originals.items():
            if copy.resolve() == file.resolve():
                return original
        for given in self.reading.design.files:
            if given.resolve() == file.resolve():
                return given
        return file.resolve()

    def _no_parameter(self, name: str) -> CocoError:
        hint = suggest(name, sources.assigned_names(self.reading.design.files) - {name})
        top = self.reading.top or "at the top"
        return CocoError(f"module '{top}' has no parameter '{name}'{hint}", self.origin)

    def _hint(self, cause: str) -> str:
        """Returns what to add to an error about a missing module: why it is unusable, or a similar name."""
        missing = _UNKNOWN_MODULE.search(cause)
        if not missing:
            return ""
        name = missing[1] or missing[2]
        known = self.cell_types()
        if known.get(name):
            return f": the cell {known[name]}"
        return suggest(name, known.keys() - {name})
