"""The manual's command reference is generated from the help texts, so they must read as sentences."""

import re

import click
import pytest

from coco.cli.commands import COMMANDS

from helpers.command_line import run_coco


def is_sentence(text):
    return re.fullmatch(r"[A-Z]\S*( \S+){2,}\.", " ".join(text.split())) is not None


def test_help_lists_every_command():
    result = run_coco("--help")
    listed = re.findall(r"^  (\S+)", result.stdout.partition("Commands:")[2], re.MULTILINE)
    assert result.returncode == 0
    assert {"cores", "run", "verify", "verify-circuit"} <= set(listed)
    assert listed == sorted(command.name for command in COMMANDS)


@pytest.mark.parametrize("command", COMMANDS, ids=lambda command: command.name)
def test_a_command_and_its_flags_are_explained_in_sentences(command):
    assert is_sentence(command.help)
    for parameter in command.params:
        if isinstance(parameter, click.Option) and not parameter.hidden:
            assert is_sentence(parameter.help or ""), parameter.opts
