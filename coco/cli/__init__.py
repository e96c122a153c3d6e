"""The `coco` command, a thin layer over the Python API.

`entry` starts the process and, with `exit_status`, makes sure that a crash never looks like a verdict.
`commands` gathers the commands, which have a file each or share one with a close relative. They share
`options` (the flags), `programs` (what the flags say about a program), `outputs` (where a result goes) and
`progress` (the bar).

A flag has the name of the API's argument, so most commands collect their flags in a dictionary, `given`,
remove the ones that concern only the command line, and pass on the rest.

The docstrings of the commands and the help of their flags are the manual's command reference.
"""

from coco.cli.entry import main

__all__ = ["main"]
