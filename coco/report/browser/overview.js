// The run as a whole: what was proved, and under which assumptions.

import { code, count, h, joined, number, section } from "./dom.js";
import { shareName } from "./labels.js";
import { CYCLE, context, findings, isInstructionLevel, report } from "./report.js";

const MOST_LABELS = 200;
const PROBES_SEE_OF_WORDS = new Map([
  ["value", "one whole word that the step reads, computes or writes"],
  ["transition", "one whole word, and the one that it replaces in a register, in memory or on a bus"],
  ["glitch", "all words of the step"],
  ["glitch+transition", "all words of the step and of the one before, with those that they replace"],
]);
const PROBES_SEE_OF_GATES = new Map([
  ["value", "the settled value of its net"],
  ["transition", "the settled value of its net, and the one before"],
  ["glitch", "every flop and input that can glitch through to its net"],
  [
    "glitch+transition",
    "the present and previous value of every flop and input that can glitch through to its net",
  ],
]);
const PROBES_SEE = isInstructionLevel ? PROBES_SEE_OF_WORDS : PROBES_SEE_OF_GATES;

const bullets = (items) =>
  h(
    "ul",
    {},
    items.map((it) => h("li", {}, it)),
  );
const factRow = (name, value) => value && h("tr", {}, h("th", {}, name), h("td", {}, value));

function claim() {
  const probes = report.order === 1 ? "single probe" : `set of up to ${report.order} probes`;
  const scope = isInstructionLevel
    ? `${count(report.cycles, "step")} of an instruction-level model. No netlist was checked`
    : `${count(report.gates, "gate")} in ${count(report.cycles, "cycle")}`;
  if (report.verdict === "secure" && report.notion === "uniform") {
    return ["What was proved", "All shares but one of each output are uniform, whatever the secrets."];
  }
  if (report.verdict === "secure" && report.notion !== "probing") {
    return ["What was proved", `The gadget is ${report.order}-${report.notion.toUpperCase()}, on ${scope}.`];
  }
  if (report.verdict === "secure") {
    return ["What was proved", `No ${probes} learns anything about the secrets, on any of ${scope}.`];
  }
  if (!report.cycles && !report.gates) {
    return ["Not proved secure", "The run ended before its first cycle was checked."];
  }
  const leaks = findings.filter((it) => it.status === "leak").length;
  const counts = `${count(leaks, "confirmed leak")}, ${number(findings.length - leaks)} unproven`;
  return ["Not proved secure", `${counts}, among ${scope}.`];
}

function labelRow(label, index) {
  const share = (place, at) => [
    h("span", { class: `chip tone-${at % 4}` }, shareName([index, at])),
    " in ",
    code(place),
  ];
  const places = label.places.map(label.kind === "secret" ? share : (place) => code(place));
  const sharing = label.modulus > 2 ? `, arithmetic modulo ${number(label.modulus)}` : "";
  return factRow(label.kind === "random" ? "mask" : `${label.kind} ${label.name}`, [joined(places), sharing]);
}

function runFacts() {
  const { params = {}, ...subject } = report.subject;
  const steps = Object.entries(report.settled).filter(([, settled]) => settled);
  const seconds = `${report.seconds.verify.toFixed(2)} s verifying, ${report.seconds.total.toFixed(2)} s in all`;
  return h(
    "table",
    { class: "facts" },
    Object.entries(subject).map(([name, value]) => factRow(name, [value].flat().join(", "))),
    factRow(
      "parameters",
      Object.entries(params)
        .map((it) => it.join("="))
        .join(", "),
    ),
    factRow("solver", steps.map(([step, settled]) => `${number(settled)} ${step}`).join(", ")),
    factRow("time", seconds),
  );
}

function optionText(value) {
  if (Array.isArray(value)) return value.join(" ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.entries(value)
    .map((entry) => entry.join("="))
    .join(" ");
}

function provenanceView({ coco, options, inputs, netlist, window }) {
  const cycles =
    window &&
    `${CYCLE}s ${number(window.first)} to ${number(window.last)}, of ${number(window.total)} in the run`;
  const inputRow = ({ path, sha256 }) => h("tr", {}, h("td", {}, code(path)), h("td", {}, code(sha256)));
  return [
    h(
      "table",
      { class: "facts" },
      factRow("coco", coco),
      factRow("checked", cycles ?? "no cycle"),
      factRow("netlist", netlist && code(netlist)),
      Object.entries(options).map(([name, value]) => factRow(name, optionText(value))),
    ),
    h(
      "details",
      {},
      h("summary", {}, `${count(inputs.length, "input file")}, with their SHA-256`),
      h("table", { class: "facts" }, inputs.map(inputRow)),
    ),
  ];
}

function waiverItem(waiver) {
  const standing = h("span", { class: waiver.stale ? "stale" : "quiet" }, waiver.standing);
  return [waiver.reason, " (", code(waiver.place), ", ", standing, ")"];
}

export function overviewView() {
  const [title, text] = claim();
  const tied =
    report.tied_nets && `These nets are x or undriven, and count as 0 and never steady: ${report.tied_nets}.`;
  const assumptions = [
    `A probe watches ${report.probing === "classic" ? "every" : "one"} ${CYCLE}, and sees ${PROBES_SEE.get(report.model) ?? report.model}.`,
    "Shares and masks are uniform and independent.",
    ...report.assumptions,
    ...(tied ? [tied] : []),
  ];
  const unlisted = context.labels.length - MOST_LABELS;
  return [
    h("h2", {}, title),
    h("p", { class: `callout ${report.verdict}` }, text),
    report.incomplete && h("p", { class: "callout unproven" }, h("b", {}, "Stopped: "), report.incomplete),
    report.notes.map((note) => h("p", { class: "callout unproven" }, h("b", {}, "Note: "), note)),
    context.labels.length &&
      section(
        "Labels",
        h("table", { class: "facts" }, context.labels.slice(0, MOST_LABELS).map(labelRow)),
        unlisted > 0 && h("p", { class: "quiet" }, `The JSON report lists ${number(unlisted)} more.`),
      ),
    section("Assumptions", bullets(assumptions)),
    report.waivers.length &&
      section(
        "Waivers",
        bullets(report.waivers.map(waiverItem)),
        h("p", {}, report.waived ? "The run is waived." : `The run is not waived: ${report.why_not_waived}.`),
      ),
    section("The run", runFacts()),
    report.provenance && section("Provenance", provenanceView(report.provenance)),
  ];
}
