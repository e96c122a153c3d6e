"""The commands, options and Python names that the manual uses exist."""

import re
import shlex
import subprocess
import sys

import click
import pytest

import coco
from coco.cli.commands import coco as command_line

from helpers import PROJECT

WRITTEN_PAGES = [PROJECT / "README.md", *sorted((PROJECT / "docs").rglob("*.md"))]
COMMAND_REFERENCE = PROJECT / "docs" / "reference" / "commands.md"
WRITTEN_PAGES.remove(COMMAND_REFERENCE)

CODE_BLOCK = re.compile(r"^```(?:sh|console)?\n(.*?)^```$|^```.*?^```$", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"^(?:\$ )?coco (.*)", re.MULTILINE)
CALLED_NAME = re.compile(r"`(?:coco\.)?(\w+)\(")


def commands_in(page):
    """Returns the arguments of each `coco` command in the page's shell blocks."""
    blocks = "\n".join(CODE_BLOCK.findall(page.read_text()))
    return [shlex.split(line, comments=True) for line in COMMAND.findall(blocks)]


def unknown_options(arguments):
    top = click.Context(command_line, **command_line.context_settings)
    command = command_line.get_command(top, arguments[0])
    assert command, f"coco has no command {arguments[0]}"
    known = {name for parameter in command.get_params(top) for name in parameter.opts}
    return [word for word in arguments if word.startswith("--") and word not in known]


def test_the_commands_shown_have_their_options():
    shown = [arguments for page in WRITTEN_PAGES for arguments in commands_in(page)]
    assert len(shown) > 30
    assert [arguments for arguments in shown if unknown_options(arguments)] == []


def test_an_unknown_option_or_command_is_noticed():
    assert unknown_options(["verify", "a.S", "--core", "ibex", "--quick"]) == ["--quick"]
    with pytest.raises(AssertionError, match="no command prove"):
        unknown_options(["prove"])


def test_the_command_reference_is_up_to_date():
    # A new process is needed, since click remembers a command's help option from its first use.
    expected = subprocess.check_output([sys.executable, PROJECT / "docs" / "generate_commands.py"], text=True)
    assert COMMAND_REFERENCE.read_text() == expected, "The command reference is stale. Run `make docs`."


def test_the_page_on_the_api_calls_only_what_coco_exports():
    called = set(CALLED_NAME.findall((PROJECT / "docs" / "reference" / "api.md").read_text()))
    assert "verify" in called
    assert called - {"dir"} - set(dir(coco)) - set(dir(coco.SuiteResult)) == set()
