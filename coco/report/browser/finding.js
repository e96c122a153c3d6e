// One finding: which lines, why it leaks, what to try, and where.

import { code, count, h, number, replace, section } from "./dom.js";
import { gateDrawing } from "./gates.js";
import { baseName, CYCLE, GATE, isInstructionLevel, standingOf } from "./report.js";
import { rtlExcerpt } from "./rtl.js";
import { goToCycle, linkTo, update } from "./state.js";
import { witnessInWords } from "./witness.js";

const MOST_NETS = 500;
const MOST_SPANS = 8;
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

const sentence = (text) => text.charAt(0).toUpperCase() + text.slice(1);

function cycleButton(cycle, text) {
  return h("button", { class: "link", onclick: () => goToCycle(cycle) }, text);
}

function culpritRow(culprit) {
  const source = (culprit.source ?? "").replace(/\s+/g, " ");
  const show = () => update({ place: { ...culprit } });
  const place = culprit.file
    ? h("button", { class: "link", onclick: show }, `${baseName(culprit.file)}:${culprit.line}`)
    : `0x${culprit.pc.toString(16)}`;
  const isExpanded = !source.split(/[ :]/).includes(culprit.text.split(" ")[0]);
  const text = h("td", { title: source }, code(isExpanded ? culprit.text : source));
  return h(
    "tr",
    {},
    h("td", {}, place),
    text,
    h("td", { class: "quiet", title: culprit.role }, culprit.role),
  );
}

function probeSection(finding, probe, index) {
  const title = finding.probes.length > 1 ? `Probe ${index + 1}` : "Where the shares meet";
  const gates = finding.drawings[index];
  const when = cycleButton(probe.cycle, `${CYCLE} ${number(probe.cycle)}`);
  return section(
    [title, h("span", { class: "quiet" }, " in ", when)],
    gates ? gateDrawing(gates) : [h("p", {}, code(probe.net)), rtlExcerpt(probe.rtl)],
  );
}

function reach(finding) {
  const span = ([first, last]) => [cycleButton(first, first === last ? `${first}` : `${first}–${last}`), " "];
  const row = ([net, spans]) => {
    const cycles = [spans.slice(0, MOST_SPANS).map(span), spans.length > MOST_SPANS && "…"];
    return h("tr", {}, h("td", {}, code(net)), h("td", {}, cycles));
  };
  const listed = finding.pairs.slice(0, MOST_NETS);
  const rest = finding.gate_count - listed.length;
  const body = h("div");
  const table = () => [
    h("table", {}, listed.map(row)),
    rest && h("p", { class: "quiet" }, `The JSON report lists ${number(rest)} more.`),
  ];
  const title = `It reaches ${count(finding.gate_count, GATE)}, in ${count(finding.pair_count, `${GATE}/${CYCLE} pair`)}`;
  return h("details", { ontoggle: () => replace(body, table()) }, h("summary", {}, title), body);
}

export function findingView(finding, index) {
  const { waiver, witness } = finding;
  const badge = `${sentence(finding.status)} ${index + 1}`;
  const why = finding.status === "leak" || finding.mechanism === "control";
  return [
    h(
      "h2",
      {},
      h(
        "a",
        { class: `badge ${standingOf(finding)}`, href: linkTo(index), title: "Link to this finding" },
        badge,
      ),
      sentence(finding.headline),
    ),
    why && h("p", { class: "quiet" }, MECHANISMS.get(finding.mechanism)),
    waiver &&
      h("p", { class: "callout waived" }, h("b", {}, "Waived: "), `${waiver.reason} (${waiver.file})`),
    finding.instructions.length && h("table", { class: "culprits" }, finding.instructions.map(culpritRow)),
    finding.advice && h("p", { class: "callout" }, h("b", {}, "Try: "), finding.advice),
    witness && section("Witness", witnessInWords(witness, finding.probes.length)),
    finding.probes.map((probe, at) => probeSection(finding, probe, at)),
    finding.gate_count && reach(finding),
  ];
}
