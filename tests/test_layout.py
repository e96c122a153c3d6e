"""What import-linter does not hold: folders import one way, and start-up stays light."""

import subprocess
import sys

import grimp
import networkx

from helpers import PROJECT


def package_of(module):
    is_package = (PROJECT / module.replace(".", "/")).is_dir()
    return module if is_package else module.rpartition(".")[0]


def test_no_package_imports_one_that_imports_it():
    """A subpackage builds on the modules of its parent, so those must not import it."""
    imports = grimp.build_graph("coco", cache_dir=None)
    packages = networkx.DiGraph()
    for importer in imports.modules - {"coco.__main__"}:
        for imported in imports.find_modules_directly_imported_by(importer):
            packages.add_edge(package_of(importer), package_of(imported))
    packages.remove_edges_from(list(networkx.selfloop_edges(packages)))
    assert packages.has_edge("coco.cpu", "coco.netlist")
    assert list(networkx.simple_cycles(packages)) == []


def test_a_verification_does_not_load_networkx():
    script = (
        "import coco, coco.cli.commands, sys;"
        "coco.verify('programs/dom_and.S', 'ibex_secured', simulator='builtin');"
        "sys.exit('networkx' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=PROJECT, check=True)
