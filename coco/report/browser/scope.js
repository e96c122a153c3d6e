// What a report claims, what that rests on, and what it leaves out.

import { lineLink, someOf } from "./controls.js";
import { report } from "./data.js";
import { code, count, number } from "./dom.js";
import { CYCLE, context, findings, isInstructionLevel } from "./report.js";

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

const marksOf = (kind) => context.marks.filter((mark) => mark.kind === kind);

function proved(extent) {
  if (report.notion === "uniform")
    return "All shares but one of each output are uniform, whatever the secrets.";
  if (report.notion !== "probing") {
    return `The gadget is ${report.order}-${report.notion.toUpperCase()}, on ${extent}.`;
  }
  const probes = report.order === 1 ? "single probe" : `set of up to ${report.order} probes`;
  const beyond = marksOf("declassify").length ? " beyond what is declassified" : "";
  return `No ${probes} learns anything about the secrets${beyond}, on any of ${extent}.`;
}

export function claim() {
  const extent = isInstructionLevel
    ? `${count(report.cycles, "step")} of an instruction-level model. No netlist was checked`
    : `${count(report.gates, "gate")} in ${count(report.cycles, "cycle")}`;
  if (report.verdict === "secure") return proved(extent);
  if (!report.cycles && !report.gates) return "The run ended before its first cycle was checked.";
  const leaks = findings.filter((finding) => finding.status === "leak").length;
  return `${count(leaks, "confirmed leak")}, ${number(findings.length - leaks)} unproven, among ${extent}.`;
}

export function assumptions() {
  const watched = `${report.probing === "classic" ? "every" : "one"} ${CYCLE}`;
  const tied = report.tied_nets.length && [
    "These nets are x or undriven, and count as 0 and never steady: ",
    someOf("tied", report.tied_nets, 6, code),
    ".",
  ];
  return [
    `A probe watches ${watched}, and sees ${PROBES_SEE.get(report.model) ?? report.model}.`,
    "Shares and masks are uniform and independent.",
    ...report.assumptions,
    tied,
  ].filter(Boolean);
}

function uncheckedCycles() {
  const window = report.provenance?.window;
  if (!window) return [];
  const later = window.total - window.last - 1;
  return [
    window.first > 0 && `The first ${count(window.first, CYCLE)} of the run.`,
    later > 0 && `The last ${count(later, CYCLE)} of the run.`,
  ];
}

function uncheckedCode() {
  if (!report.subject.core) return ["Other values of the unlabelled inputs than those of this run."];
  const functions = marksOf("random").filter((mark) => mark.count !== null);
  return [
    ...marksOf("start").map((mark) => ["The code before the start in ", lineLink(mark), "."]),
    ...marksOf("stop").map((mark) => ["The code from the stop in ", lineLink(mark), " on."]),
    ...functions.map((mark) => ["The code of ", code(mark.name), ", and the quality of its randomness."]),
    ...marksOf("declassify").map((mark) => ["Whether ", code(mark.name), " is safe to reveal."]),
    "Code that this run does not reach, and other values of its unlabelled data.",
  ];
}

function uncheckedAttacks() {
  if (report.notion === "uniform") return ["What any probe learns. Only the outputs' shares were examined."];
  const effects = report.model.split("+");
  return [
    !effects.includes("glitch") && "Glitches.",
    !effects.includes("transition") && "Transitions from one value to the next.",
    `Attacks with more than ${count(report.order, "probe")}.`,
    isInstructionLevel && "The netlist of any real core.",
    "Effects outside the model, such as coupling between wires, and faults.",
  ];
}

export const notChecked = () =>
  [...uncheckedCycles(), ...uncheckedCode(), ...uncheckedAttacks()].filter(Boolean);
