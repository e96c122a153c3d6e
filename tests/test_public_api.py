"""coco/__init__.pyi is the one list of the public names, and it is complete."""

import ast
import inspect
import subprocess
import sys
import tomllib
import typing

import coco

from helpers import PROJECT


def test_the_stub_lists_what_the_package_exports():
    stub = ast.parse((PROJECT / "coco" / "__init__.pyi").read_text())
    imports = [statement for statement in stub.body if isinstance(statement, ast.ImportFrom)]
    aliases = [alias for statement in imports for alias in statement.names]
    # Only `name as name` tells a type checker that a name is exported.
    assert [alias.name for alias in aliases if alias.asname != alias.name] == []
    assert sorted(alias.name for alias in aliases) == sorted(coco.__all__) == dir(coco)


def test_no_submodule_hides_a_public_name():
    for name in set(coco.__all__) - {"__version__"}:
        assert getattr(coco, name).__name__ == name
        assert not (PROJECT / "coco" / name).exists()
        assert not (PROJECT / "coco" / f"{name}.py").exists()


def test_the_version_is_the_distribution_s():
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    assert coco.__version__ == project["version"]


def own_classes_in(annotation):
    """Yields coco's classes within an annotation such as `Callable[[JobResult], None] | None`."""
    if isinstance(annotation, type) and annotation.__module__.startswith("coco."):
        yield annotation
    parts = annotation if isinstance(annotation, list) else typing.get_args(annotation)
    for part in parts:
        yield from own_classes_in(part)


def test_every_type_that_a_public_function_takes_or_returns_is_public():
    exported = [getattr(coco, name) for name in coco.__all__]
    used = set()
    for function in filter(inspect.isfunction, exported):
        annotations = typing.get_type_hints(function)
        assert annotations.keys() == {*inspect.signature(function).parameters, "return"}, function
        used.update(own_classes_in(list(annotations.values())))
    assert {coco.Report, coco.JobResult, coco.Pattern} <= used
    assert used - set(exported) == set()


def test_importing_coco_loads_none_of_its_modules():
    script = "import sys, coco; dir(coco); print([name for name in sys.modules if name.startswith('coco.')])"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=PROJECT, text=True) == "[]\n"
