"""The kinds of result in a SARIF file, as code scanning explains them beside each alert."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Rule:
    id: str
    level: str
    summary: str
    description: str
    help: str

    def to_dict(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "name": self.id.title().replace("-", ""),
            "shortDescription": {"text": self.summary},
            "fullDescription": {"text": self.description},
            "help": {"text": self.help},
            "defaultConfiguration": {"level": self.level},
        }


RULES = (
    Rule(
        "leak",
        "error",
        summary="A probe reveals a masked secret.",
        description="What a set of probes sees depends on a secret, and a witness confirms it.",
        help="Keep the shares apart as the message advises, or let `coco fix` repair the program. "
        "To accept the leak, write a waiver with `coco waive`.",
    ),
    Rule(
        "unproven",
        "error",
        summary="Neither a proof nor a leak was found.",
        description="A set of probes was neither proved independent of the secrets nor confirmed to leak, "
        "or the control flow depends on a labelled value.",
        help="Treat it as a possible leak. Keep the shares apart as the message advises, or refresh them.",
    ),
    Rule(
        "unexpected-verdict",
        "error",
        summary="A job's verdict is not the one that its suite expects.",
        description="The job ended with a verdict other than its `expect`, and no finding accounts for that.",
        help="If checking ended early, raise the limit that the message names. "
        "If the new verdict is the right one, change the job's `expect`.",
    ),
    Rule(
        "no-verdict",
        "error",
        summary="A job ended without a verdict.",
        description="The job's input was refused, or its run was cut short. Nothing was proved about it.",
        help="Remove the cause that the message names, and run the suite again.",
    ),
    Rule(
        "stale-waiver",
        "warning",
        summary="A waiver no longer describes the findings.",
        description="No finding fits the waiver, or more or fewer than its count.",
        help="Delete the waiver if its leak is gone. Otherwise review the finding, and waive it anew.",
    ),
    Rule(
        "unused-waiver",
        "note",
        summary="A waiver has no bearing on the jobs that ran.",
        description="The waiver is for another core or model, or checking ended before its finding.",
        help="Keep the waiver if a job that did not run needs it. Otherwise delete it.",
    ),
)
