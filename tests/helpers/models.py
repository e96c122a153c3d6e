"""Writes and verifies small programs for the instruction-level models."""

import coco

HALTS = {"rv32": "ebreak", "thumb2": "bkpt"}


def write_program(folder, core, labels, code, data=""):
    """Writes a program whose line N + 1 has instruction N. Labels and instructions are parted by `;`."""
    lines = [".text; .globl _start; _start:", *code.split(";"), HALTS[core], ".data; .balign 4", data]
    lines += [f"// coco: {label.strip()}" for label in labels.split(";")]
    path = folder / "test.S"
    path.write_text("\n".join(lines) + "\n")
    return path


def verify_code(folder, core, labels, code, data="", **options):
    return coco.verify(write_program(folder, core, labels, code, data), core, jobs=1, **options)


def blamed(finding):
    """Returns the number of each instruction that a finding names, counted from 1."""
    return [culprit.line - 1 for culprit in finding.instructions]
