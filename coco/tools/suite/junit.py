"""Writes a suite's results as JUnit XML, with one test case for each job."""

from __future__ import annotations

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from coco.report.terminal import printable, printable_lines
from coco.tools.suite.model import JobResult, SuiteResult
from coco.tools.suite.text import details


def junit(outcome: SuiteResult) -> str:
    statuses = [result.status for result in outcome.results]
    totals = {
        "tests": str(len(statuses)),
        "failures": str(statuses.count("failed")),
        "errors": str(statuses.count("error")),
        "time": f"{outcome.seconds:.3f}",
    }
    root = Element("testsuites", totals, name="coco")
    suite = SubElement(root, "testsuite", totals, name=printable(str(outcome.suite.path)), skipped="0")
    suite.extend(map(_case, outcome.results))
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(result: JobResult) -> Element:
    """Returns a job's test case. All text is made printable, since XML lacks most control characters."""
    job = result.job
    text = printable_lines(details(result))
    case = Element(
        "testcase",
        name=printable(job.name),
        classname=printable(job.suite.stem),
        file=printable(str(job.suite)),
        time=f"{result.seconds:.3f}",
    )
    if job.line:
        case.set("line", str(job.line))
    properties = SubElement(case, "properties")
    facts = [("expect", job.expect), ("outcome", result.outcome), ("cached", str(result.cached).lower())]
    waivers = result.report.waivers if result.report else ()
    for waiver in waivers:
        facts.append(("waiver", f"{waiver.place} ({waiver.standing}): {waiver.reason}"))
    for name, value in facts:
        SubElement(properties, "property", name=name, value=printable(value))
    if result.problem is None:
        SubElement(case, "system-out").text = text
    else:
        tag = "failure" if result.report else "error"
        first_line = result.problem.partition("\n")[0]
        SubElement(case, tag, message=printable(first_line), type=result.outcome).text = text
    return case
