"""Follows the tutorial, the guide to libraries and the README's example as a reader would.

A code block after a paragraph that ends in "as `NAME`:" is saved under that name. In a `console` block, each
line that starts with `$ ` is run. It must exit 0, or N if it ends in `# exits N`, and must print the lines
below it. Spacing does not matter there, and `...` stands for any text.
"""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

from markdown_it import MarkdownIt

from helpers import PROJECT

FILE_NAME = re.compile(r"\bas\s`([\w.]+)`:$")
EXIT_CODE = re.compile(r"# exits (\d)$")


def follow(page, folder):
    """Saves the page's files in the folder and runs its commands there. Returns their exit codes."""
    exit_codes = []
    paragraph = ""
    for token in MarkdownIt().parse(page.read_text()):
        if token.type == "inline":
            paragraph = token.content
        elif token.type == "fence" and token.info == "console":
            for step in re.split(r"^\$ ", token.content, flags=re.MULTILINE)[1:]:
                command, _, shown = step.partition("\n")
                exit_codes.append(run_as_shown(command, shown, folder))
        elif token.type == "fence":
            name = FILE_NAME.search(paragraph)
            if name:
                (folder / name[1]).write_text(token.content)
    return exit_codes


def run_as_shown(command, shown, folder):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    done = subprocess.run(command, shell=True, cwd=folder, env=environment, capture_output=True, text=True)
    transcript = f"$ {command}\n{done.stdout}{done.stderr}"

    stated = EXIT_CODE.search(command)
    assert done.returncode == (int(stated[1]) if stated else 0), transcript

    unread = single_spaced(done.stdout)
    for passage in map(single_spaced, shown.split("...")):
        assert passage in unread, transcript
        unread = unread[unread.index(passage) + len(passage) :]
    return done.returncode


def single_spaced(text):
    return " ".join(text.split())


def test_the_tutorial_works_as_shown(tmp_path):
    exit_codes = follow(PROJECT / "docs" / "tutorial.md", tmp_path)
    assert set(exit_codes) == {0, 1}
    for written in ("leak.html", "fixed.S", "junit.xml", "coco.sarif"):
        assert (tmp_path / written).stat().st_size > 0


def test_the_example_in_the_readme_works_as_shown():
    assert follow(PROJECT / "README.md", PROJECT) == [1]


def test_the_guide_to_libraries_works_as_shown(tmp_path):
    folder = shutil.copytree(PROJECT / "examples" / "library", tmp_path / "library")
    labels = (folder / "labels.txt").read_text()
    assert follow(PROJECT / "docs" / "guides" / "library.md", folder) == [0, 0, 1, 0]
    assert (folder / "labels.txt").read_text() == labels
