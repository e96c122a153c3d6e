"""Finds procedures that wait for several events, in slang's syntax tree.

slang can ignore delays only together with every event control inside a procedure. It would then squeeze
a state machine that is written as a sequence of waits into one cycle.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

Node = Mapping[str, Any]

_WAITS = ("Wait", "WaitFork", "WaitOrder")
_DELAYS = ("Delay", "Delay3")


def module_with_inner_wait(root: Node) -> str | None:
    """The name of a module in which an `always` waits for more than the event that starts it."""
    tasks = {str(node.get("addr")): node for node in _nodes(root) if node.get("kind") == "Subroutine"}
    for module in _nodes(root):
        if module.get("kind") != "InstanceBody":
            continue
        for node in _nodes(module.get("members"), stop_at="InstanceBody"):
            is_always = str(node.get("procedureKind")).startswith("Always")
            if is_always and _count_waits(node, tasks) > 1:
                return str(module.get("name"))
    return None


def _count_waits(procedure: Node, tasks: Mapping[str, Node]) -> int:
    count, pending, called = 0, [procedure], set[str]()
    while pending:
        for node in _nodes(pending.pop()):
            if _is_wait(node):
                count += 1
            address = str(node.get("subroutine")).partition(" ")[0]
            if address in tasks and address not in called:
                called.add(address)
                pending.append(tasks[address])
    return count


def _is_wait(node: Node) -> bool:
    timing = node.get("timing") or node.get("timingControl")
    if isinstance(timing, dict):
        return timing.get("kind") not in _DELAYS
    return node.get("kind") in _WAITS


def _nodes(start: Any, stop_at: str = "") -> Iterator[Node]:
    """Every node from `start` down, apart from those of the kind `stop_at` and what lies in them."""
    pending = [start]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict) and item.get("kind") != stop_at:
            yield item
            pending += item.values()
