"""The command that lists cores, tests a description, and measures a core's rules."""

from __future__ import annotations

from typing import Any

import click

import coco as api
from coco.cli.options import param_option, ram_option, simulator_option
from coco.cli.progress import progress_bar
from coco.report.terminal import printable, printable_lines


@click.command()
@click.option("--check", "checked", metavar="CORE", help="Run the self-tests on this core's description.")
@click.option("--rules", "measured", metavar="CORE", help="Measure what masked code must obey on this core.")
@param_option
@ram_option
@simulator_option
@click.option(
    "--timeout",
    type=float,
    metavar="SECONDS",
    help="With --rules, give up if one probe takes longer than this.",
)
def cores(checked: str | None, measured: str | None, ram: str | None, **given: Any) -> int:
    """List the cores and the instruction-level models, test a description, or measure a core's rules.

    With --check, the exit code is 0 if every self-test passes, and 2 otherwise.
    """
    if ram is not None:
        given["ram"] = ram
    if checked is not None:
        if measured is not None or given.pop("timeout") is not None:
            raise click.UsageError("--check takes neither --rules nor --timeout")
        return _print_self_tests(checked, given)
    if measured is not None:
        return _print_rules(measured, given)
    if any(value not in (None, {}) for value in given.values()):
        raise click.UsageError("--ram, --param, --simulator and --timeout need --rules CORE or --check CORE")
    return _list_cores()


def _print_self_tests(core: str, given: dict[str, Any]) -> int:
    with progress_bar() as monitor:
        tests = api.check_core(core, **given, monitor=monitor)
    for test in tests:
        if test.problem:
            click.echo(f"{click.style('FAILED', fg='red', bold=True)} {test.title}")
            click.echo(f"       {printable(test.problem)}\n       {test.advice}")
        else:
            click.echo(f"{click.style('ok    ', fg='green')} {test.title}")
    failed = [test for test in tests if test.problem is not None]
    if failed:
        raise api.CocoError(
            f"{len(failed)} of {len(tests)} self-tests failed; do not trust a verdict on this core"
        )
    click.echo(f"All {len(tests)} self-tests passed.")
    return 0


def _print_rules(core: str, given: dict[str, Any]) -> int:
    from coco.tools.core_checks.rule_wording import describe

    with progress_bar() as monitor:
        rules = api.measure_rules(core, **given, monitor=monitor)
    click.echo(printable_lines(describe(rules)))
    return 0


def _list_cores() -> int:
    for core in api.shipped_cores():
        click.echo(f"{click.style(core.name, bold=True)} ({core.isa}): {core.summary}")
        for parameter in core.parameters:
            assignment = f"{parameter.name}={parameter.default}".lower()
            click.echo(f"  {assignment:<22}{parameter.doc}")
    for model in api.shipped_models():
        click.echo(
            f"{click.style(model.name, bold=True)} (instruction-level model, no netlist): {model.summary}"
        )
    return 0
