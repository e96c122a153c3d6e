"""The variables of a VCD file and their changes.

pywellen decodes the values. It hides the declared indices and merges split bits, so the declarations are read
here, and it gets a copy in which each variable has a plain name. It also skips over some damage in silence,
so the file's outline is checked first.
"""

from __future__ import annotations

import re
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from coco.netlist.model import UNKNOWN
from coco.support.errors import CocoError
from coco.support.files import read_text
from coco.support.monitor import Monitor
from coco.support.panics import is_panic, standard_error_muted
from coco.trace.waveform_fst import fst_as_vcd, is_fst

MAX_BYTES = 2**30
MAX_WIDTH = 2**20

_DECLARATION = re.compile(r"\s*\$(\w+)(.*?)\s\$end(?!\S)", re.DOTALL)
# A run of value changes, and the time that follows them, if any.
_CHANGES = re.compile(
    r"""(?: \s*+ (?: [01xzuwlh-]\S++ | (?: b[01xzuwlh-]++ | [rs]\S*+ ) [ \t]++ \S++
                   | \$(?:dump(?:vars|all|on|off)|end)(?!\S) | \$comment\s.*?\$end ) )*+
        \s*+ (?: \#(\d{1,18})(?!\S) )?""",
    re.VERBOSE | re.IGNORECASE | re.DOTALL | re.ASCII,
)
# One item among the changes. If it is a value change, the groups are its value and the code of its variable.
_ITEM = re.compile(
    r"\s*+(?:\$comment\s.*?\$end|[$#]\S*+|(?P<value>[brs]\S*+|\S)\s*+(?P<code>\S++))",
    re.IGNORECASE | re.DOTALL | re.ASCII,
)
_FOUR_VALUES = str.maketrans("lLhHuUwW-", "0011xxxxx")  # from the nine of VHDL's std_logic
_ROUND_INDEX = re.compile(r"\((-?\d+)\)")  # as older Verilators write one
_NOT_BITS = ("real", "realtime", "shortreal", "real_parameter", "string", "event")
_LEVELS = np.full(256, UNKNOWN, np.uint8)  # by the character of a digit
_LEVELS[list(b"0lL")] = 0
_LEVELS[list(b"1hH")] = 1


@dataclass(frozen=True)
class Variable:
    """One declaration. Several may have the same code, and so the same values."""

    path: str  # scopes and name, joined by dots, without the backslashes of escaped names
    select: str  # "[7:0]" or "[3]" if that stands apart from the name, else ""
    width: int
    code: str
    is_integer: bool = False  # which has 32 bits in a trace, however few its range needs


@dataclass(frozen=True)
class Changes:
    """A variable's values in order. The first is the one with which the trace starts."""

    times: NDArray[np.int64]
    bits: NDArray[np.uint8]  # shape (changes, width), least significant first; 0, 1 or UNKNOWN


class Vcd:
    """A VCD file, or an FST file as one, opened and checked."""

    def __init__(self, path: Path, monitor: Monitor) -> None:
        self.path = path
        self.variables: list[Variable] = []
        self._widths: dict[str, int] = {}  # of each code that has bits
        self._needs_respelling = False  # whether a value is legible, but not to pywellen
        text = fst_as_vcd(path, MAX_BYTES, monitor) if is_fst(path) else read_text(path, "trace", MAX_BYTES)
        declarations, body = self._read_header(text)
        self._start = self._check_body(text, body, set(declarations))
        self._check_last_line(text, set(declarations))
        changes = text[body:]
        if self._needs_respelling:
            changes = _ITEM.sub(self._respelled, changes)
        self._open_decoders(declarations, changes)

    def _open_decoders(self, declarations: dict[str, str], body: str) -> None:
        """Hands pywellen the values, under a header in which the nth code is the variable `vn`."""
        import pywellen

        with tempfile.TemporaryDirectory(prefix="coco-") as folder, self._decoding():
            copy = Path(folder, "trace.vcd")
            with copy.open("w", encoding="utf-8") as file:
                for index, (code, shape) in enumerate(declarations.items()):
                    file.write(f"$var {shape} {code} v{index} $end\n")
                file.writelines(("$enddefinitions $end\n", f"#{self._start}\n", body, "\n"))
            self._waveform = pywellen.Waveform(str(copy), multi_threaded=False)
            by_name = {variable.name: variable for variable in self._waveform.all_vars()}
            self._decoders = {code: by_name[f"v{index}"] for index, code in enumerate(declarations)}

    def changes(self, variable: Variable) -> Changes:
        """Returns a variable's values. It starts as x, unless the trace gives it a value at its start."""
        width = variable.width
        times = [self._start]
        values = ["x" * width]
        with self._decoding():
            for time, value in self._decoders[variable.code].signal:
                if time == self._start:
                    del times[0], values[0]
                times.append(time)
                values.append(value if isinstance(value, str) else f"{value:0{width}b}")
            digits = np.frombuffer("".join(values).encode(), np.uint8).reshape(len(times), width)
        return Changes(np.array(times, np.int64), _LEVELS[digits[:, ::-1]])

    @contextmanager
    def _decoding(self) -> Iterator[None]:
        """Turns a failure of pywellen into an error about the file."""
        try:
            with standard_error_muted():
                yield
        except BaseException as error:
            if not isinstance(error, RuntimeError | ValueError) and not is_panic(error):
                raise
            raise CocoError("the trace is damaged: its values cannot be decoded", self.path) from None

    def _refuse(self, cause: str, text: str, position: int) -> CocoError:
        return CocoError(cause, self.path, text.count("\n", 0, position) + 1)

    def _read_header(self, text: str) -> tuple[dict[str, str], int]:
        """Collects the variables. Returns the type and width of each code, and where the values begin."""
        declarations: dict[str, str] = {}
        scopes: list[str] = []
        position = 0
        while match := _DECLARATION.match(text, position):
            keyword = match[1].lower()
            words = match[2].split()
            position = match.end()
            if keyword == "enddefinitions":
                return declarations, position
            if keyword == "scope":
                scopes.append("".join(word.removeprefix("\\") for word in words[1:]))
            elif keyword == "upscope":
                del scopes[-1:]
            elif keyword == "var":
                if len(words) < 4 or not re.fullmatch("[0-9]{1,9}", words[1]) or int(words[1]) > MAX_WIDTH:
                    raise self._refuse("malformed $var, or wider than 2^20 bits", text, match.start(1))
                shape = self._add_variable(scopes, *words)
                code = words[2]
                if declarations.setdefault(code, shape) != shape:
                    raise self._refuse(f"code '{code}' is declared with two widths", text, match.start(1))
        if position == 0 and not text.lstrip().startswith("$"):
            raise CocoError("the trace is not a VCD or FST file", self.path)
        raise self._refuse("the trace is truncated or damaged before $enddefinitions", text, position)

    def _add_variable(self, scopes: list[str], kind: str, width: str, code: str, *reference: str) -> str:
        """Takes the words of a `$var`, and keeps the variable if it has bits. Returns its type and width."""
        if kind.lower() in _NOT_BITS:
            return f"{kind.lower()} {width}"
        name_words = list(reference)
        select = ""
        if len(name_words) > 1 and name_words[-1].startswith("["):
            select = name_words.pop()
        name = "".join(name_words).removeprefix("\\")
        path = ".".join([*filter(None, scopes), name])
        if "(" in path:
            path = _ROUND_INDEX.sub(r"[\1]", path)
        self.variables.append(Variable(path, select, int(width), code, kind.lower() == "integer"))
        self._widths[code] = int(width)
        return f"wire {width}"

    def _check_body(self, text: str, position: int, codes: set[str]) -> int:
        """Refuses all but changes of declared variables, in order of time. Returns the first time."""
        start = None
        now = 0
        while match := _CHANGES.match(text, position):
            changed = set(_ITEM.findall(text, position, match.end())) - {("", "")}
            if any(self._fault(value, code, codes) for value, code in changed):
                raise self._refuse_first_fault(text, position, codes)
            position = match.end()
            next_time = match[1]
            if start is None:  # changes that come before any time are at time 0
                start = 0 if changed else int(next_time or 0)
            if not next_time:
                break
            if int(next_time) < now:
                cause = f"the trace is truncated or damaged: time goes back from {now} to {next_time}"
                raise self._refuse(cause, text, position)
            now = int(next_time)
        if rest := text[position : position + 40].split():
            raise self._refuse(f"the trace is truncated or damaged at {rest[0]!r}", text, position)
        if text.find("$end", text.rfind("$dump") + 1) < 0:
            raise self._refuse("the trace is truncated before an $end", text, len(text.rstrip()))
        return start or 0

    def _fault(self, value: str, code: str, codes: set[str]) -> str | None:
        """Says what is wrong with a change, if anything is. It also notes one that needs respelling."""
        width = self._widths.get(code)
        if width is None:
            if code in codes:
                return None
            return f"the trace is truncated or damaged: no variable has the code {code[:40]!r}"
        if value[0] in "rRsS":
            return (
                f"the trace is damaged: '{self._path_of(code)}' has bits, but gets the value {value[:40]!r}"
            )
        digits = value.lstrip("bB")
        if len(digits) == width or (len(digits) < width and value[:2] in ("b0", "b1", "bx", "bz")):
            return None
        if width and digits[:-width].strip("0"):
            return f"the value {value[:40]!r} has more digits than the {width} of '{self._path_of(code)}'"
        self._needs_respelling = True
        return None

    def _path_of(self, code: str) -> str:
        return next(variable.path for variable in self.variables if variable.code == code)

    def _refuse_first_fault(self, text: str, position: int, codes: set[str]) -> CocoError:
        """Returns the error for the first change from `position` on that has a fault."""
        for item in _ITEM.finditer(text, position):
            if item["code"] and (cause := self._fault(item["value"], item["code"], codes)):
                return self._refuse(cause, text, item.start("code"))
        raise AssertionError("no change has a fault")

    def _respelled(self, item: re.Match[str]) -> str:
        """Returns a change as a vector of four-valued digits, without surplus zeros on its left."""
        width = self._widths.get(item["code"])
        if width is None:
            return item[0]
        if width == 0:
            return ""
        digits = item["value"].lstrip("bB").translate(_FOUR_VALUES).lower()
        return f"\nb{digits[-width:]} {item['code']}"

    def _check_last_line(self, text: str, codes: set[str]) -> None:
        """Refuses a file that lacks its last line break, if it may have lost the end of a code with it."""
        words = text[text.rfind("\n") + 1 :].split()
        if not words or text[-1].isspace():
            return
        if len(words) > 1 and words[-2][0] in "bBrRsS":  # a vector's value, and then its code
            last_code = words[-1]
        elif words[-1][0] in "#$":  # a time or a keyword
            return
        else:  # one digit, with the code attached
            last_code = words[-1][1:]
        if any(code != last_code and code.startswith(last_code) for code in codes):
            raise self._refuse("the trace is truncated within its last line", text, len(text))
