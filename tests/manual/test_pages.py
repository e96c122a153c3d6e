"""The manual says what is true of the repository. MkDocs checks its links, in `make lint`."""

import re

import pytest

from helpers import PROJECT

MANUAL = sorted((PROJECT / "docs").rglob("*.md"))
PAGES = [PROJECT / "README.md", PROJECT / "ARCHITECTURE.md", PROJECT / "CONTRIBUTING.md", *MANUAL]

TOP_FOLDERS = r"(?:\.ci|bench|coco|cores|docs|examples|kernel|programs|tests)"
PATH = re.compile(rf"(?<![\w/.-]){TOP_FOLDERS}/[\w./-]*[\w/]")
MENTION_OF_A_PAGE = re.compile(r"\bdocs/[\w/]+\.md")
SOURCE_FOLDERS = ["bench", "coco", "cores", "examples", "kernel/src", "programs", "tests"]
SOURCE_SUFFIXES = {".S", ".c", ".h", ".inc", ".js", ".py", ".pyi", ".rs", ".sv", ".toml", ".v", ".yml"}


def missing(paths):
    return sorted({path for path in paths if not (PROJECT / path).exists()})


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_paths_that_a_page_names_exist(page):
    assert missing(PATH.findall(page.read_text())) == []


def test_paths_are_found_in_prose_and_in_commands():
    text = "See `coco/cli/` and tests/none.py. Run `coco verify programs/a.S`, not .venv/bin/coco/x."
    assert PATH.findall(text) == ["coco/cli/", "tests/none.py", "programs/a.S"]


def test_the_pages_that_the_sources_name_exist():
    mentions = []
    for folder in SOURCE_FOLDERS:
        for path in (PROJECT / folder).rglob("*"):
            if path.suffix in SOURCE_SUFFIXES:
                mentions += MENTION_OF_A_PAGE.findall(path.read_text())
    assert mentions
    assert missing(mentions) == []


def test_the_readme_links_to_every_page():
    linked = MENTION_OF_A_PAGE.findall((PROJECT / "README.md").read_text())
    assert {PROJECT / path for path in linked} == set(MANUAL)


def test_the_readme_shows_the_shipped_example():
    example = (PROJECT / "examples" / "refresh.S").read_text()
    assert f"```asm\n{example}```" in (PROJECT / "README.md").read_text()
