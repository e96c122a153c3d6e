"""Finds procedures that wait for several events, in slang's syntax tree.

slang can ignore delays only together with every event control inside a procedure. It would then squeeze
a state machine that is written as a sequence of waits into one cycle.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from coco.support.errors import CocoError

Node = Mapping[str, Any]

_WAITS = ("Wait", "WaitFork", "WaitOrder")
_DELAYS = ("Delay", "Delay3")


def refuse_inner_waits(tree: Node | None, origin: Path) -> None:
    """Raises an error unless the tree shows that delays are all the timing that slang ignored."""
    if tree is None:
        raise CocoError("cannot tell the design's delays from its waits; remove the delays", origin)
    if module := _module_with_inner_wait(tree):
        cause = f"an `always` in module '{module}' waits for a second event; give its states a register"
        raise CocoError(cause, origin)


def _module_with_inner_wait(root: Node) -> str | None:
    """Returns the name of a module in which an `always` waits for more than the event that starts it."""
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
    """Returns how many waits there are in a procedure and in the tasks that it calls."""
    count = 0
    pending = [procedure]
    called: set[str] = set()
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
    """Yields every node from `start` down, apart from those of the kind `stop_at` and what lies in them."""
    pending = [start]
    while pending:
        item = pending.pop()
        if isinstance(item, list):
            pending += item
        elif isinstance(item, dict) and item.get("kind") != stop_at:
            yield item
            pending += item.values()
