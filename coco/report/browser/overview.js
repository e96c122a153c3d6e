// The run as a whole, with all that someone needs to sign it off.

import { labelsSection, marksSection } from "./annotations.js";
import { callsSection } from "./calls.js";
import { report } from "./data.js";
import { bullets, callout, code, h, section, sentence } from "./dom.js";
import { filesSection, runSection } from "./provenance.js";
import { assumptions, claim, notChecked } from "./scope.js";

function waiverItem(waiver) {
  const standing = h("span", { class: waiver.stale ? "stale" : "quiet" }, waiver.standing);
  return [waiver.reason, " (", code(waiver.place), ", ", standing, ")"];
}

function waiversSection() {
  const outcome = report.waived ? "The run is waived." : `The run is not waived: ${report.why_not_waived}.`;
  return (
    report.waivers.length && section("Waivers", bullets(report.waivers.map(waiverItem)), h("p", {}, outcome))
  );
}

export function overviewView() {
  const unfinished = report.why_findings_may_be_left;
  return [
    h("h2", {}, report.verdict === "secure" ? "What was proved" : "Not proved secure"),
    callout(report.verdict, claim()),
    unfinished && callout("unproven", h("b", {}, "The search is not complete. "), `${sentence(unfinished)}.`),
    report.notes.map((note) => callout("unproven", h("b", {}, "Note: "), note)),
    callsSection(),
    section("Not checked", bullets(notChecked())),
    section("Assumptions", bullets(assumptions())),
    filesSection(),
    labelsSection(),
    marksSection(),
    waiversSection(),
    runSection(),
  ];
}
