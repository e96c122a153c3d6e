// The report that the page holds, and questions about it.

import { byId } from "./dom.js";

async function readReport() {
  const { textContent, dataset } = byId("data");
  if (dataset.encoding === "json") return JSON.parse(textContent);
  const text = atob(textContent);
  const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

export const report = await readReport();
export const { findings, context } = report;
export const { timeline } = context;
export const sources = new Map(Object.entries(context.sources));
export const excerpts = new Map(Object.entries(context.rtl));
export const lastCycle = timeline.first + timeline.cycles - 1;

/** An instruction-level model has probes in place of gates, and steps in place of cycles. */
export const isInstructionLevel = report.subject.level === "instruction";
export const [GATE, CYCLE] = isInstructionLevel ? ["probe", "step"] : ["gate", "cycle"];

export const familyOf = (secret) => secret.replace(/\[\d+\]$/, "");
export const kindOf = (finding) => (finding.status === "leak" ? (finding.mechanism ?? "leak") : "unproven");
export const standingOf = (finding) => (finding.waiver ? "waived" : finding.status);
export const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);

/** In a list of [cycle, value] by cycle, the value that holds in a cycle. Before the first it is 0. */
export function valueAt(changes, cycle) {
  let [low, high] = [0, changes.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (changes[middle][0] <= cycle) low = middle + 1;
    else high = middle;
  }
  return low ? changes[low - 1][1] : 0;
}

export const instructionIn = (stage, cycle) => timeline.code[stage.code[cycle - timeline.first]];

export function splitPlace(place) {
  const colon = place.lastIndexOf(":");
  return { file: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
}

/** The source lines of a finding. Those of a circuit are its RTL's. */
export function linesOf(finding) {
  const lines = finding.instructions.filter((it) => it.file);
  const probed = finding.probes.filter((it) => it.rtl).map((it) => splitPlace(it.rtl));
  return (lines.length ? lines : probed).filter((it) => sources.has(it.file));
}

/** The first cycle after `after` in which a line enters the pipeline, or else the first of all. */
export function cycleOfLine(file, line, after) {
  const [stage] = timeline.stages;
  for (let step = 1; stage && step <= timeline.cycles; step++) {
    const cycle = timeline.first + ((Math.max(0, after - timeline.first) + step) % timeline.cycles);
    const instruction = instructionIn(stage, cycle);
    if (instruction?.file === file && instruction.line === line) return cycle;
  }
  return null;
}
