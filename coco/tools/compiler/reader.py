"""The reader turns LLVM's function into the compiler's own form, block by block.

Inlining leaves many blocks that merely continue the one before them. Each such *chain* becomes one block.
"""

from __future__ import annotations

import re

import networkx

from coco.tools.compiler.bits import low_ones
from coco.tools.compiler.builder import Builder
from coco.tools.compiler.frontend import Source
from coco.tools.compiler.ir import Block, Function, NoRule, Variable, error_at
from coco.tools.compiler.llvm_text import Locations
from coco.tools.compiler.operations import Operations, Ref, bits_in
from coco.tools.compiler.variables import Variables
from coco.tools.compiler.wide import Words, split_into_words

_ENDS = ("br", "ret", "unreachable")
_END_BY_SUCCESSOR_COUNT = {0: "return", 1: "jump", 2: "branch"}


def read(source: Source) -> tuple[Builder, list[Variable]]:
    """Returns the builder of the entry function, and the variables that are used or annotated."""
    module_text = str(source.module)
    variables = Variables(module_text)
    variables.annotate(source.notes)
    build = Builder(Function(source.entry))
    try:
        _Reader(source, module_text, build, variables).read()
    except NoRule as error:
        raise error_at(build.origin, f"there is no rule for {error}") from None
    build.function.prune()
    return build, list(variables.used.values())


def _function_text(module_text: str, name: str) -> tuple[str, list[str]]:
    """The first line of a function's definition, and the line of each of its operations."""
    pattern = rf"^(define [^@]*@{re.escape(name)}\(.*?)\n\}}"
    definition = re.search(pattern, module_text, re.MULTILINE | re.DOTALL)
    assert definition
    head, *body = definition[1].split("\n")
    return head, [line for line in body if re.match(r"  [%\w]", line)]


def _incoming(phi: Ref) -> dict[Ref, Ref]:
    """The operand that a phi takes from each block."""
    return dict(zip(phi.incoming_blocks, phi.operands, strict=True))


class _Reader:
    """LLVM's blocks are of type `Ref` here, and ours are of type `Block`."""

    def __init__(self, source: Source, module_text: str, build: Builder, variables: Variables) -> None:
        self.build = build
        self.operations = Operations(build, variables)
        self.locations = Locations(module_text)

        # A block that the API gives as an operand cannot be walked, but it can be looked up here.
        function = source.module.get_function(source.entry)
        self.bodies = {block: list(block.instructions) for block in function.blocks}
        head, lines = _function_text(module_text, source.entry)
        all_operations = [operation for body in self.bodies.values() for operation in body]
        self.lines = dict(zip(all_operations, lines, strict=True))
        build.origin = self.locations.of(head)

        self.block_starting = {block: Block() for block in self.bodies}
        self.last_of_chain: dict[Block, Ref] = {}  # by the block of ours in which the chain ends
        self.open_phis: list[tuple[Ref, Block]] = []  # They get their operands once all blocks are read.

    def read(self) -> None:
        for chain in self._chains():
            self._read_chain(chain)
        for phi, block in self.open_phis:
            self._close_phi(phi, block)

    def _successors(self, block: Ref) -> list[Ref]:
        """The blocks that follow this one. A branch's target for 1 comes first, though LLVM holds it last."""
        end = self.bodies[block][-1]
        targets = [operand for operand in end.operands if operand in self.bodies]
        return targets[::-1]

    def _chains(self) -> list[list[Ref]]:
        """The blocks that can be reached, as chains in reverse postorder."""
        entry = next(iter(self.bodies))
        flow: networkx.MultiDiGraph[Ref] = networkx.MultiDiGraph()
        flow.add_nodes_from(self.bodies)
        for block in self.bodies:
            # The search takes the target for 0 first, which puts the target for 1 right after its branch.
            flow.add_edges_from((block, successor) for successor in reversed(self._successors(block)))
        postorder = list(networkx.dfs_postorder_nodes(flow, entry))
        flow.remove_nodes_from(self.bodies.keys() - postorder)

        chains: list[list[Ref]] = []
        for block in reversed(postorder):
            sources = [source for source, _ in flow.in_edges(block)]
            if len(sources) == 1 and flow.out_degree(sources[0]) == 1:
                # In reverse postorder, such a block comes right after its only source.
                chains[-1].append(block)
            else:
                chains.append([block])
        return chains

    def _read_chain(self, chain: list[Ref]) -> None:
        self.build.start(self.block_starting[chain[0]])
        previous = None
        for block in chain:
            for operation in self.bodies[block]:
                line = self.lines[operation]
                self.build.origin = self.locations.of(line) or self.build.origin
                if operation.opcode == "phi":
                    self.operations.results[operation] = self._phi(operation, previous)
                elif operation.opcode not in _ENDS:
                    self.operations.translate(operation, line)
            previous = block
        self._end_chain(chain[-1])

    def _end_chain(self, last: Ref) -> None:
        self.last_of_chain[self.build.block] = last
        args: Words = []
        for operand in self.bodies[last][-1].operands:
            if operand not in self.bodies:
                args += self.operations.words_of(operand)
        successors = [self.block_starting[block] for block in self._successors(last)]
        self.build.end(_END_BY_SUCCESSOR_COUNT[len(successors)], tuple(args), *successors)

    def _phi(self, phi: Ref, previous: Ref | None) -> Words:
        """The words of a phi. Inside a chain it has no choice, and takes its operand from `previous`."""
        if previous is not None:
            return self.operations.words_of(_incoming(phi)[previous])
        self.open_phis.append((phi, self.build.block))
        bits = bits_in(phi)
        return [self.build.phi(possible_ones) for possible_ones in split_into_words(low_ones(bits), bits)]

    def _close_phi(self, phi: Ref, block: Block) -> None:
        incoming = _incoming(phi)
        operands = [incoming[self.last_of_chain[predecessor]] for predecessor in block.predecessors]
        choices = [self.operations.words_of(operand) for operand in operands]
        for place, word in enumerate(self.operations.results[phi]):
            word.args = tuple(choice[place] for choice in choices)
