"""The memory that the lookup routines bring with them."""

from __future__ import annotations

from coco.tools.compiler.ir import Variable


class RoutineMemory:
    """Holds the routines' tables and buffers. Routines that need the same table share it."""

    def __init__(self) -> None:
        self.variables: list[Variable] = []
        self._constants: dict[tuple[str, bytes], Variable] = {}

    def constant(self, name: str, content: bytes, alignment: int | None = None) -> Variable:
        """A table with this content.

        By default it is aligned so that any index can be ORed into its address, with no carry into the
        upper bits.
        """
        if (name, content) not in self._constants:
            index_bits = (len(content) - 1).bit_length()
            variable = self.buffer(name, len(content), alignment or (1 << index_bits))
            variable.content = bytearray(content)
            self._constants[name, content] = variable
        return self._constants[name, content]

    def buffer(self, name: str, size: int, alignment: int) -> Variable:
        """A new variable that starts as zeros."""
        variable = Variable(f"lookup.{name}.{len(self.variables)}", size, alignment)
        self.variables.append(variable)
        return variable
