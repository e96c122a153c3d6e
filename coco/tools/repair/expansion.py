"""Has LLVM's assembler expand a program's macros, and makes a listing of the result."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path

from coco.isa.extension import ENCODINGS
from coco.isa.registers import REGISTERS
from coco.program.annotations.comments import STRING, Dialect
from coco.program.annotations.notes import read_labels_file
from coco.program.loading.flags import DIALECTS
from coco.program.loading.preprocess import SourceLine
from coco.program.model import BuildOptions
from coco.program.source_files import c_line, write_text
from coco.program.targets import RV32_TARGET, THUMB2_TARGET, Target
from coco.program.toolchain import RUNTIME, clang_error, run_tool
from coco.support.errors import CocoError
from coco.support.monitor import SILENT, Monitor
from coco.tools.repair import thumb_listing
from coco.tools.repair.listing import Line, Role
from coco.tools.repair.merging import WORD, refuse_fixed_distances, tidied, with_distinct_names
from coco.tools.repair.sources import NOTE, Comment, comments_of, unexpanded

_PLACE, _RAW = "@", "="
_EXPAND = ("-cc1as", "-mrelocation-model", "static", "-filetype", "asm")
_RV32_EXTENSIONS = ("m", "zicsr", "zifencei")
_LABELS = re.compile(r"^(?:\s*[\w.$]+\s*:)*")
_MEMORY_CALL = re.compile(
    r"^\t(?:call|tail|jal|j|bl?|b\.w)\t(memcpy|memset|__aeabi_mem(?:cpy|set|clr)\d?)$", re.M
)


def expand(
    files: Sequence[str],
    options: BuildOptions,
    folder: Path,
    monitor: Monitor = SILENT,
    target: Target = RV32_TARGET,
) -> tuple[list[Line], bool]:
    """Returns one listing of all the files, and whether they call RV32's registers by their numbers."""
    keys, mark = count(), target.comment_mark
    lines = [
        Line(
            next(keys),
            f"{mark} coco: {note.text}",
            fixed_role=Role.COMMENT,
            origin=f"{note.file}:{note.line}",
        )
        for note in (read_labels_file(str(options.labels)) if options.labels else ())
    ]
    flags = _machine_flags(target, options)
    sources = {
        file: unexpanded(file, options, target, folder / f"unit{number}", monitor)
        for number, file in enumerate(files)
    }
    texts = [_run(source, file, flags, folder / "unit.s", monitor) for file, source in sources.items()]
    if any(f"\n{name}:" not in "".join(texts) for name in _MEMORY_CALL.findall("".join(texts))):
        file = str(RUNTIME / target.memory_routines)
        sources[file] = unexpanded(file, BuildOptions(), target, folder / "runtime", monitor)
        texts.append(_run(sources[file], file, flags, folder / "unit.s", monitor))
    for (file, source), text in zip(sources.items(), with_distinct_names(texts), strict=True):
        statements = filter(None, (" ".join(it.strip().split("\t")) for it in text.split("\n")))
        lines += _Unit(file, source, keys, target).lines(list(statements))
    if target is THUMB2_TARGET:
        lines = thumb_listing.movable(lines)
    refuse_fixed_distances(lines)
    return tidied(lines), target is RV32_TARGET and _has_numbered_registers(sources.values())


def _has_numbered_registers(sources: Iterable[list[SourceLine]]) -> bool:
    words = (word for source in sources for line in source for word in WORD.findall(line.text))
    registers = [word for word in words if word in REGISTERS]
    return 2 * sum(word[0] == "x" for word in registers) > len(registers)


def _machine_flags(target: Target, options: BuildOptions) -> list[str]:
    """Returns the machine in the terms of LLVM's assembler, with the extensions that an `-march` names."""
    if target is THUMB2_TARGET:
        return ["-triple", "thumbv7em-none-eabi", "-target-cpu", "cortex-m4"]
    extensions = list(_RV32_EXTENSIONS)
    for letters, names in re.findall(r"-march=rv32([a-y]+)(\w*)", " ".join(options.cflags)):
        extensions += [name for name in (*letters, *names.split("_")) if name in ("c", "zbb", "zbkb")]
    features = [flag for name in extensions for flag in ("-target-feature", f"+{name}")]
    return ["-triple", "riscv32-unknown-elf", *features]


def _run(source: list[SourceLine], file: str, flags: list[str], path: Path, monitor: Monitor) -> str:
    """Each of the source's statements announces itself whenever the assembler passes it."""
    own = {word for line in source for word in re.findall(r"\.macro\s+([\w.]+)", line.text)}
    macros = (
        f'.macro {it} all:vararg; .ident "{_RAW}{it} \\all"; .endm'
        for it in (*ENCODINGS, "coco.odd")
        if it not in own
    )
    head = "; ".join(macros)
    write_text(
        path, head + "".join(f'\n.ident "{_PLACE}{n}"; {it.text}' for n, it in enumerate(source)) + "\n"
    )
    result = run_tool("clang", [*_EXPAND, *flags, f"-I{Path(file).parent}", path, "-o", "-"], file, monitor)
    if result.returncode:
        error = clang_error(result.stderr, file, lambda _, line: source[max(line - 2, 0)][1:])
        raise CocoError(f"{error}; `coco fix` cannot expand macros that depend on the addresses of code")
    return result.stdout


class _Unit:
    """Gives each statement its origin, its comments and, where that still fits, its own spelling."""

    def __init__(self, file: str, source: list[SourceLine], keys: Iterator[int], target: Target) -> None:
        self.file, self.source, self.keys, self.dialect = file, source, keys, DIALECTS[Path(file).suffix]
        self.target = target
        self.comments: dict[str, list[Comment]] = {}
        self.last_c_line = ""
        # Behind `.altmacro`, any word may be a macro's parameter.
        self.keeps_spelling = not any(".altmacro" in line.text.lower() for line in source)

    def lines(self, statements: list[str]) -> Iterator[Line]:
        groups: list[tuple[SourceLine, list[str]]] = [(self.source[0]._replace(text=""), [])]
        for text in statements:
            if place := re.fullmatch(rf'\.ident "{_PLACE}(\d+)"', text):
                groups.append((self.source[int(place[1])], []))
            else:
                groups[-1][1].append(text)
        for source, texts in groups:
            if texts:
                is_li = bool(re.fullmatch(r"\s*li\s.*", _LABELS.sub("", source.text)))
                lines = _joined(list(map(self._line, texts)), is_li)
                if self.keeps_spelling:
                    lines = _spelled(source, lines, self.target)
                yield from self._commented(source, lines)
        yield from (self._comment(it.text) for it in self.comments.get(self.file, ()) if not it.in_macro)

    def _comment(self, text: str) -> Line:
        return Line(next(self.keys), text, fixed_role=Role.COMMENT)

    def _line(self, text: str) -> Line:
        key, quoted = next(self.keys), re.fullmatch(r'\.ident "(.)(.*)"', text)
        if quoted and quoted[1] == NOTE:
            return Line(
                key,
                f"{self.target.comment_mark} coco: {quoted[2]}",
                fixed_role=Role.STOP if quoted[2].lower() == "stop" else Role.COMMENT,
            )
        text = quoted[2] if quoted and quoted[1] == _RAW else text
        if re.fullmatch(rf"([\w.$]+|{STRING}):", text):
            return Line(key, text, fixed_role=Role.LABEL)
        is_directive = text.startswith(".") and not re.match(r"\.inst\b", text)
        if is_directive or re.match(r"\S+ = ", text):
            return Line(key, text, fixed_role=Role.DIRECTIVE)
        if self.target is THUMB2_TARGET:
            return thumb_listing.instruction_line(key, text)
        op, _, operands = text.partition(" ")
        return Line(key, op, tuple(it.strip() for it in operands.split(",") if it))

    def _commented(self, source: SourceLine, lines: list[Line]) -> Iterator[Line]:
        above, trailing = self._comments_for(source, lines)
        main = next((it for it in lines if it.is_instruction), None)
        if main is not lines[0]:
            yield from map(self._comment, above)
        for line in lines:
            line = replace(line, above=(*above, *line.above)) if line is main is lines[0] else line
            is_main = line.key == (main or lines[-1]).key and line.role not in (Role.COMMENT, Role.STOP)
            yield replace(line, comment=trailing if is_main else "", origin=f"{source.file}:{source.line}")

    def _comments_for(self, source: SourceLine, lines: list[Line]) -> tuple[list[str], str]:
        """A comment on a line of its own is given once. Those of the main file are all given, in order."""
        if self.dialect is Dialect.C:
            text = c_line(source.file, source.line) if any(it.is_instruction for it in lines) else ""
            is_new, self.last_c_line = text not in ("", self.last_c_line), text or self.last_c_line
            return [text] * is_new, ""
        if source.file not in self.comments:
            self.comments[source.file] = comments_of(source.file, self.dialect, self.target.comment_mark)
        comments = self.comments[source.file]
        own = [it for it in comments if it.line == source.line and it.is_trailing]
        adjoining = {it.line for it in comments if not it.is_trailing}
        first = next(line for line in range(source.line, -1, -1) if line - 1 not in adjoining)
        due = [
            it
            for it in comments
            if it.line < source.line and (it.line >= first or (source.file == self.file and not it.in_macro))
        ]
        comments[:] = [it for it in comments if it not in due and (it.in_macro or it not in own)]
        return [it.text for it in due], " ".join(it.text for it in own)


def _joined(lines: list[Line], is_li: bool) -> list[Line]:
    """An `auipc` keeps its label, and the two halves of an `la` or an `li` are one line again."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        if last.op.startswith(".Lpcrel_hi") and line.op == "auipc":
            joined[-1] = replace(line, above=(last.op,))
        elif last.op == "auipc" and last.above and line.op == "addi":
            joined[-1] = Line(last.key, "la", (last.operands[0], last.operands[1].partition("(")[2][:-1]))
        elif (last.op, line.op) == ("lui", "addi") and is_li:
            value = ((int(last.operands[1]) << 12) + int(line.operands[2])) % 2**32
            joined[-1] = Line(last.key, "li", (last.operands[0], hex(value)))
        else:
            joined.append(line)
    return joined


def _spelled(source: SourceLine, lines: list[Line], target: Target) -> list[Line]:
    """Gives a lone instruction the user's text, unless that asks for a literal or for a narrow encoding."""
    text = " ".join(_LABELS.sub("", source.text).split())
    *labels, last = lines
    if (
        not last.is_instruction
        or not all(line.role is Role.LABEL or line.op == ".thumb_func" for line in labels)
        or re.search(r"[\\;*=]|\.[nN]\b", text)
    ):
        return lines
    known = {*target.instruction_set.registers, *WORD.findall(" ".join(last.operands))}
    words = WORD.findall(text)[1:]
    fits = text and all(it in known or re.fullmatch(r"\d+|0x[0-9a-fA-F]+", it) for it in words)
    return [*labels, replace(last, spelling=text)] if fits else lines
