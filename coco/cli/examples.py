"""The command that copies the shipped programs, examples and core descriptions out of the package."""

from __future__ import annotations

import shlex
from pathlib import Path

import click

from coco.report.terminal import printable
from coco.support.errors import CocoError
from coco.support.overwriting import refuse_losing_content
from coco.support.resources import SHIPPED_FOLDERS


@click.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def examples(folder: Path) -> int:
    """Copy the shipped programs, examples and core descriptions into a folder.

    FOLDER gets the subfolders `programs`, `examples` and `cores`, and is made if it is missing. If a file
    there differs from the shipped one, nothing is written.
    """
    contents = {folder / name: content for name, content in _shipped_files().items()}
    advice = "it differs from the shipped file, so move it away or name another folder"
    for path, content in contents.items():
        refuse_losing_content(path, advice, harmless=content)
    missing = [path for path in contents if not path.is_file()]
    for path in missing:
        _create(path, contents[path])

    program = shlex.quote(str(folder / "programs" / "dom_and.S"))
    mark = click.style("COPIED", fg="green", bold=True)
    click.echo(f"{mark}  {len(missing)} of {len(contents)} files were new in {printable(str(folder))}")
    click.echo(f"  next     coco verify {printable(program)} --core ibex_secured")
    return 0


def _shipped_files() -> dict[Path, bytes]:
    """Returns the content of each shipped file, by its path in the copy."""
    contents = {}
    for name, source in SHIPPED_FOLDERS.items():
        for path in sorted(source.rglob("*")):
            inner_path = path.relative_to(source)
            is_litter = any(part == "__pycache__" or part.startswith(".") for part in inner_path.parts)
            if path.is_file() and not is_litter:
                contents[name / inner_path] = path.read_bytes()
    return contents


def _create(path: Path, content: bytes) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise CocoError(f"cannot write the copy: {error.strerror}", path) from error
