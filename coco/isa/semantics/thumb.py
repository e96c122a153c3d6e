"""Arranges what a Thumb-2 instruction computes in steps, with the words that a probe sees in each."""

from __future__ import annotations

import operator

from coco.isa import thumb_decoder
from coco.isa.semantics import thumb_flags as flags
from coco.isa.semantics import thumb_support as support
from coco.isa.semantics.builder import Action, Assignment, UnsupportedError, build_effect
from coco.isa.semantics.effect import Effect
from coco.isa.semantics.thumb_corrections import corrected_outcome
from coco.isa.semantics.thumb_pcode import Outcome, Sleigh
from coco.isa.semantics.thumb_shifter import last_operand, shifted
from coco.isa.semantics.thumb_syntax import Syntax
from coco.isa.semantics.words import REGISTERS, Word, constant, depends_on
from coco.isa.thumb_blocks import block_opened_by, instruction_size, state_after
from coco.isa.thumb_registers import PC
from coco.support.errors import CocoError

_COMPARED = {"cmp": operator.sub, "cmn": operator.add, "tst": operator.and_, "teq": operator.xor}


class Thumb2Semantics:
    """These semantics keep the effect of each encoding that means the same at every address."""

    def __init__(self) -> None:
        self._sleigh = Sleigh()
        self._effects: dict[tuple[bytes, int], Effect] = {}

    def effect(self, code: bytes, pc: int, state: int) -> Effect:
        if pc % 2:
            raise CocoError(
                f"the jump to {pc - 1:#x} switches to the ARM state, which a Cortex-M lacks: "
                "the address of Thumb code must have its lowest bit set, as `.thumb_func` does for a label"
            )
        encoding = code[: instruction_size(int.from_bytes(code[:2], "little"))]
        effect = self._effects.get((encoding, state))
        if effect is not None:
            return effect
        try:
            return self._lifted(encoding, pc, state)
        except UnsupportedError as reason:
            raise reason.naming(thumb_decoder.decode(encoding, pc, b"").text) from None

    def _lifted(self, encoding: bytes, pc: int, state: int) -> Effect:
        if block := block_opened_by(int.from_bytes(encoding[:2], "little")):
            if state:
                raise UnsupportedError("the architecture does not allow it in an IT block")
            return build_effect(len(encoding), [Action()], next_state=block)
        syntax = support.supported_syntax(encoding, pc)
        if syntax.name in support.WITHOUT_WORDS:
            outcome = Outcome()
        else:
            outcome = corrected_outcome(self._sleigh, syntax)
        effect = _arranged(syntax, outcome, state)
        may_use_pc = outcome.jump is not None or syntax.name == "adr" or PC in syntax.roles.sources
        if not may_use_pc:
            self._effects[encoding, state] = effect
        return effect


def _arranged(syntax: Syntax, outcome: Outcome, state: int) -> Effect:
    if outcome.registers.keys() != {*syntax.roles.destinations, *syntax.roles.written_back} - {PC}:
        raise UnsupportedError("capstone and SLEIGH disagree on the registers that it writes")
    next_state = state_after(state)
    condition = outcome.condition
    if state:
        support.check_place_in_block(syntax, jumps=outcome.jump is not None, is_last=next_state == 0)
        if syntax.name not in support.WITHOUT_WORDS:
            condition = flags.block_condition(state)
        if syntax.is_narrow and syntax.name not in support.COMPARES:
            outcome.flags.clear()
    if syntax.name in support.TRANSFERS:
        actions = _transfers(syntax, outcome)
    else:
        actions = [_computation(syntax, outcome)]
    if _reads_flags(actions, condition):
        actions[0] = actions[0]._replace(operands=[*actions[0].operands, flags.FLAGS])
    return build_effect(len(syntax.encoding), actions, condition, outcome.jump, next_state)


def _operands(syntax: Syntax, registers: list[int]) -> list[Word]:
    operands = [syntax.read(register) for register in registers]
    if syntax.shift is not None:
        operands.append(shifted(syntax.shift))
    return operands


def _computation(syntax: Syntax, outcome: Outcome) -> Action:
    """Returns the one step of an instruction that moves no register to or from memory."""
    operands = _operands(syntax, syntax.roles.sources)
    written = [number for number in syntax.roles.destinations if number != PC]
    assignments = [Assignment(number, outcome.registers[number]) for number in written]
    results = [assignment.word for assignment in assignments]
    if syntax.name in _COMPARED:
        second = constant(syntax.immediates[0]) if syntax.immediates else last_operand(syntax)
        results.append(_COMPARED[syntax.name](operands[0], second))
    if PC in syntax.roles.destinations and outcome.jump is not None:
        results.append(outcome.jump)
    access = None
    if outcome.accesses:
        (access,) = outcome.accesses  # the entry of a table branch
        results.append(access.data.resized(32))
    return Action(operands, results, assignments + flags.flag_assignments(outcome.flags), access)


def _transfers(syntax: Syntax, outcome: Outcome) -> list[Action]:
    """Returns a step for each word that an instruction loads or stores. The last one writes back the base."""
    roles = syntax.roles
    listed = roles.destinations or roles.stored
    if len(listed) != len(outcome.accesses) or not listed:
        raise UnsupportedError("capstone and SLEIGH disagree on the words that it moves")
    actions = []
    for register, access in zip(listed, outcome.accesses, strict=True):
        access = access._replace(must_align=syntax.name in support.ALIGNED)
        if access.is_store:
            assert depends_on([access.data], REGISTERS[register])
            actions.append(Action(_operands(syntax, [*roles.sources, register]), access=access))
        elif register == PC:
            actions.append(Action(_operands(syntax, roles.sources), [access.data], access=access))
        else:
            word = outcome.registers[register]
            actions.append(
                Action(_operands(syntax, roles.sources), [word], [Assignment(register, word)], access)
            )
    for base in roles.written_back:
        last, word = actions[-1], outcome.registers[base]
        actions[-1] = last._replace(
            results=[*last.results, word], assignments=[*last.assignments, Assignment(base, word)]
        )
    return actions


def _reads_flags(actions: list[Action], condition: Word | None) -> bool:
    words = [] if condition is None else [condition]
    for action in actions:
        words += action.results
        words += [assignment.word for assignment in action.assignments]
    return depends_on(words, flags.FLAGS)
