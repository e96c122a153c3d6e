"""Finds the statements in the `asm` strings of C, and has `gnu_thumb.py` respell them.

A statement that is split over several string literals stays as it is.
"""

from __future__ import annotations

import re

from coco.program.annotations.comments import STRING
from coco.program.loading.gnu_thumb import Speller

_ASM_TEMPLATE = re.compile(
    rf"{STRING}|(?P<head>\b(?:asm|__asm|__asm__)\b[\w\s]*\(\s*)(?P<template>(?:{STRING}\s*)+)"
)
_ENDS_STATEMENT = re.compile(r'(?:\\n|;)(?:\\t| )*"\s*$')
# In a string of C, this matches an escape, a comment, or else what lies between those and semicolons.
_INLINE_STATEMENT = re.compile(r"\\.|(?:@|//)[^\\]*|(?:(?!//)[^;@\\])+(?=$|[;@/]|\\n)|[^;\\]+")


def with_respelled_assembly(preprocessed: str) -> str:
    """Returns C whose `asm` statements have the spelling that clang takes."""
    speller = Speller("")

    def respelled_literal(literal: re.Match[str]) -> str:
        before, after = literal.string[: literal.start()], literal.string[literal.end() :]
        starts_statement = not before or _ENDS_STATEMENT.search(before)
        ends_statement = not after.strip() or _ENDS_STATEMENT.search(literal[0])
        if not starts_statement or not ends_statement:
            return literal[0]
        return f'"{_INLINE_STATEMENT.sub(speller.statement, literal[0][1:-1])}"'

    def respelled_template(match: re.Match[str]) -> str:
        if match["template"] is None:
            return match[0]
        return match["head"] + re.sub(STRING, respelled_literal, match["template"])

    return _ASM_TEMPLATE.sub(respelled_template, preprocessed)
