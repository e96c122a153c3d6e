"""What a netlist is made from: the recipe, and the files that the front end really reads.

Only the front end knows where an `include or a $readmem leads. So it reads the design once, and the cache
remembers each path that it tried, with what was there. While all of them stay the same, so does the netlist.

That reading is a run of its own, before the one that builds the netlist. It finds the entry of an equal
design in another place. It also gives each file's hash from before the build, so an edit meanwhile shows.
"""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from coco.netlist.design import Design
from coco.support import watching
from coco.support.cache import content_key, is_cached, read_record, write_record
from coco.support.errors import CocoError
from coco.support.monitor import Monitor
from coco.support.reads import note_read
from coco.support.watching import Lookup


def current_lookups(design: Design, origin: Path, monitor: Monitor) -> list[Lookup]:
    """Returns what the front end would find if it read the design now."""
    remembered = [Lookup(*fields) for fields in read_record("lookups", _key(design)) or ()]
    if remembered and watching.still_hold(remembered):
        return remembered

    from coco.netlist.yosys.front_end import Yosys

    _require_files(design)
    with TemporaryDirectory(prefix="coco-") as scratch:
        yosys = Yosys(design, origin, Path(scratch), monitor)
        yosys.read()
        lookups = yosys.lookups()
    remember_lookups(design, lookups)
    return lookups


def remember_lookups(design: Design, lookups: Sequence[Lookup]) -> None:
    write_record("lookups", _key(design), lookups)


def contents(lookups: Iterable[Lookup]) -> list[str]:
    """Lists the files that were read, in order and without folders, so that a copy gives the same list."""
    return [f"{os.path.basename(lookup.path)} {lookup.sha256}" for lookup in lookups if lookup.sha256]


def note_inputs(lookups: Iterable[Lookup]) -> None:
    """Enters the files into the run's ledger, apart from those that coco generated."""
    found = {lookup.path: lookup.sha256 for lookup in lookups if lookup.sha256}
    for path, sha256 in found.items():
        if not is_cached(path):
            note_read(path, sha256)


def recipe(design: Design) -> str:
    """Returns a hash of all that a netlist depends on, apart from its files."""
    counts = len(design.files), len(design.netlists), len(design.liberty)
    options = design.top, design.clock, design.defines, sorted(design.parameters.items()), counts
    return content_key([repr(options), _tools()])


def _key(design: Design) -> list[str]:
    """Returns the key under which a design's look-ups are remembered.

    Look-ups belong to one place, so the paths count. So does whether a folder exists: slang looks for no file
    in a missing one.
    """
    paths = (*design.named_files, *design.include_dirs)
    places = [f"{path.absolute()} {os.path.realpath(path)} {os.path.isdir(path)}" for path in paths]
    return [recipe(design), *places]


def _require_files(design: Design) -> None:
    for path in design.named_files:
        try:
            path.open("rb").close()
        except OSError as error:
            raise CocoError(f"cannot read the RTL: {error.strerror}", path) from error


@cache
def _tools() -> str:
    """Returns a hash of Yosys's version and of our own code that drives it."""
    netlist_package = Path(__file__).parents[1]
    code = [*sorted(netlist_package.rglob("*.py")), Path(watching.__file__), watching.SOURCE]
    return content_key([_yosys_version(), *(path.read_bytes() for path in code)])


def _yosys_version() -> str:
    """Returns pyosys's version, from the name of its metadata folder if possible: importlib takes 30 ms."""
    spec = find_spec("pyosys")
    if spec is None or spec.origin is None:
        raise CocoError("the Python package 'pyosys' is not installed")
    found = list(Path(spec.origin).parent.parent.glob("pyosys-*.dist-info"))
    if len(found) == 1:
        return found[0].stem.removeprefix("pyosys-")
    from importlib.metadata import version

    return version("pyosys")
