"""Keeps the netlists of shipped cores in memory, so that a test need not check and load the cache's again."""

import os
from functools import lru_cache

from coco.netlist.yosys.lower import lower
from coco.support.reads import note_read, recording_reads
from coco.support.resources import CORES, EXAMPLES

MOST_NETLISTS = 8


class KeptNetlists:
    """Stands in for `lower`. No test edits a shipped core, and a netlist is frozen.

    A test with a description or a cache of its own gets the real `lower`, and so does a child process.
    """

    def __init__(self):
        self._usual_cache = os.environ.get("COCO_CACHE")
        self._entry_for = lru_cache(MOST_NETLISTS)(lambda design_text: {})

    def __call__(self, design, origin, monitor):
        is_shipped = origin.is_relative_to(CORES) or origin.is_relative_to(EXAMPLES)
        if not is_shipped or os.environ.get("COCO_CACHE") != self._usual_cache:
            return lower(design, origin, monitor)
        entry = self._entry_for(repr(design))
        if not entry:
            with recording_reads() as reads:
                lowered = lower(design, origin, monitor)
            entry.update(lowered=lowered, reads={os.path.abspath(path): reads[path] for path in reads})
        for path, sha256 in entry["reads"].items():
            note_read(path, sha256)
        return entry["lowered"]
