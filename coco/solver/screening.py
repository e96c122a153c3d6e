"""Picks out the deep views that plainly leak, by one sample of the whole run. It settles nothing.

The ladder takes seconds for a view that rests on a whole cipher, and a run may have thousands that it can
neither prove nor confirm. One sample serves all the views of a batch, and picks out the suspects.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from coco import _kernel
from coco.solver.judgement import Judgement
from coco.solver.ladder import Ladder

DEEP = 5000
"""A view is deep if its cone has this many nodes."""
TRIALS, WORDS = 6, 16
"""This many values of the secrets get this many words of 64 samples each."""
LEAST_BIAS = 0.14
"""Two trials differ by this much by chance about once in a billion times."""
MOST_PAIRED = 128
SCREENED = (
    "Many probes stayed unproven, so the later ones on deep logic got only sweeps, and a short search for a "
    "leak. --exhaustive tries every step on each."
)


def judge_or_screen(
    engine: _kernel.Engine, ladder: Ladder, views: list[list[int]], is_screening: Callable[[], bool]
) -> Iterator[Judgement]:
    """Gives the views to the ladder, until it is time to screen the rest."""
    judgements = ladder.judge(views)
    for position in range(len(views)):
        if is_screening():
            yield from _judge_by_screening(engine, ladder, views[position:])
            return
        yield next(judgements)


def _judge_by_screening(
    engine: _kernel.Engine, ladder: Ladder, views: list[list[int]]
) -> Iterator[Judgement]:
    """Judges views as the ladder does, but leaves each deep one unproven unless it seems to leak."""
    deep = {position for position, view in enumerate(views) if engine.cone_size(view, DEEP) == DEEP}
    nodes = sorted(set(chain.from_iterable(views[position] for position in deep)))
    samples = _samples_of(engine, ladder, nodes)
    passed_over = set()
    for position in deep:
        if not _seems_to_leak(samples[:, np.searchsorted(nodes, views[position])]):
            passed_over.add(position)

    unproven = Judgement("unproven", tuple(engine.support(nodes)))
    judgements = ladder.judge([view for position, view in enumerate(views) if position not in passed_over])
    for position in range(len(views)):
        if position in passed_over:
            ladder.settled["unproven"] += 1
            yield unproven
        else:
            yield next(judgements)


def _samples_of(engine: _kernel.Engine, ladder: Ladder, nodes: list[int]) -> NDArray[np.uint64]:
    """Returns words of samples, by trial and by node."""
    samples = np.empty((TRIALS, len(nodes), WORDS), np.uint64)
    if nodes:
        for trial in range(TRIALS):
            ladder.workers.checkpoint()
            samples[trial] = engine.sample(nodes, trial, WORDS)
    return samples


def _seems_to_leak(samples: NDArray[np.uint64]) -> bool:
    """Says whether one node, or the XOR of two, is 1 far more often in one trial than in another."""
    paired = samples[:, :MOST_PAIRED]
    pairs = (paired[:, :, None] ^ paired[:, None, :]).reshape(TRIALS, -1, WORDS)
    ones = np.bitwise_count(np.concatenate([samples, pairs], axis=1)).sum(axis=-1)
    return bool(np.ptp(ones, axis=0).max() > LEAST_BIAS * 64 * WORDS)
