"""Prints the rows of Markdown tables."""

from __future__ import annotations


def print_row(*cells: str | int) -> None:
    """Prints a row at once, since the next may take minutes. Integers get commas between thousands."""
    texts = [f"{cell:,}" if isinstance(cell, int) else cell for cell in cells]
    print(f"| {' | '.join(texts)} |", flush=True)
