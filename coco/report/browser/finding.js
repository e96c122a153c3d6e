// One finding: which lines, why it leaks, what to try, and where.

import { cycleLink, lineIfShown, lineLink, someOf, viewLink } from "./controls.js";
import { callout, code, h, joined, quiet, section, sentence } from "./dom.js";
import { gateDrawing } from "./gates.js";
import { reachOf } from "./reach.js";
import { isInstructionLevel, standingOf } from "./report.js";
import { rtlExcerpt } from "./rtl.js";
import { toFinding } from "./state.js";
import { trailsOf } from "./trails.js";
import { witnessInWords } from "./witness.js";

const FEWEST_SECRETS = 6;
const CONTROL = "A labelled value steers the run, so one run no longer stands for all. Checking ends here.";
const ON_WORDS = new Map([
  ["value", "One word depends on the secret. A probe sees all of its bits together."],
  ["transition", "A word depends on the secret together with the one that it replaces."],
  ["glitch", "The words of one step depend on the secret together."],
  ["glitch+transition", "The words of two neighbouring steps, and those they replace, depend on the secret."],
  ["control", CONTROL],
]);
const ON_GATES = new Map([
  ["value", "The gate's settled value depends on the secret, so the masking is wrong on any hardware."],
  ["transition", "The gate's value depends on the secret together with the value before it."],
  ["glitch", "Values that can glitch through to the gate depend on the secret together."],
  [
    "glitch+transition",
    "Values that can glitch through to the gate, and those before them, depend on the secret.",
  ],
  ["control", CONTROL],
]);
const MECHANISMS = isInstructionLevel ? ON_WORDS : ON_GATES;

/** `id` tells this list of secrets from others in the same view. */
export function headlineOf({ headline, revealed }, id) {
  const [first, ...rest] = headline;
  return joined([sentence(first), ...rest], someOf(id, revealed, FEWEST_SECRETS));
}

function inlinedCallItem(call) {
  return h(
    "li",
    {},
    h("span", {}, `in ${call.function}, inlined at `, lineLink(call)),
    call.source && code(call.source.replace(/\s+/g, " ")),
  );
}

function culpritItem(culprit) {
  const source = (culprit.source ?? "").replace(/\s+/g, " ");
  const isExpanded = !source.split(/[ :]/).includes(culprit.text.split(" ")[0]);
  const when =
    culprit.cycle >= 0 && culprit.cycle !== null && cycleLink(culprit.cycle, undefined, lineIfShown(culprit));
  return h(
    "li",
    {},
    h("span", {}, lineLink(culprit)),
    h("code", { title: source }, isExpanded ? culprit.text : source),
    h("span", { class: "quiet" }, joined([culprit.role, when].filter(Boolean))),
    culprit.inlined.length && h("ol", { class: "inlined" }, culprit.inlined.map(inlinedCallItem)),
  );
}

function probeSection(finding, probe, index) {
  const title = finding.probes.length > 1 ? `Probe ${index + 1}` : "Where the shares meet";
  const gates = finding.drawings[index];
  const isLast = index === finding.probes.length - 1;
  const watched = isLast && finding.place ? `The probe watches ${finding.place}.` : code(probe.net);
  return section(
    [title, " in ", cycleLink(probe.cycle)],
    gates ? gateDrawing(gates, index) : [h("p", {}, watched), rtlExcerpt(probe.rtl)],
  );
}

export function findingView(finding, index) {
  const { waiver, suspected } = finding;
  const marks = { class: `badge ${standingOf(finding)}`, title: "Link to this finding" };
  const badge = viewLink(toFinding(index), marks, `${sentence(finding.status)} ${index + 1}`);
  const why = finding.status === "leak" || finding.mechanism === "control";
  return [
    h("h2", {}, badge, headlineOf(finding, "secrets")),
    why && quiet(MECHANISMS.get(finding.mechanism)),
    suspected.length && quiet("These may leak too: ", someOf("suspects", suspected, FEWEST_SECRETS), "."),
    waiver && callout("waived", h("b", {}, "Waived: "), `${waiver.reason} (${waiver.file})`),
    finding.instructions.length && h("ol", { class: "culprits" }, finding.instructions.map(culpritItem)),
    finding.advice && callout("advice", h("b", {}, "Try: "), finding.advice),
    finding.witness && section("Witness", witnessInWords(finding)),
    trailsOf(finding),
    finding.probes.map((probe, at) => probeSection(finding, probe, at)),
    reachOf(finding),
  ];
}
