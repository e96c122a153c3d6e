// Questions about the report's findings and sources.

import { report } from "./data.js";

export const { findings, context } = report;
export const sources = new Map(Object.entries(context.sources));
export const excerpts = new Map(Object.entries(context.rtl));

/** An instruction-level model has probes in place of gates, and steps in place of cycles. */
export const isInstructionLevel = report.subject.level === "instruction";
export const [GATE, CYCLE] = isInstructionLevel ? ["probe", "step"] : ["gate", "cycle"];

export const kindOf = (finding) => (finding.status === "leak" ? (finding.mechanism ?? "leak") : "unproven");
export const standingOf = (finding) => (finding.waiver ? "waived" : finding.status);
export const baseName = (file) => file.slice(file.lastIndexOf("/") + 1);

/** The standing of the gravest of some findings. */
export function gravestOf(indices) {
  const standings = new Set(indices.map((index) => standingOf(findings[index])));
  return ["leak", "unproven", "waived"].find((standing) => standings.has(standing));
}

export const joinPlace = ({ file, line }) => `${file}:${line}`;

export function splitPlace(place) {
  const colon = place.lastIndexOf(":");
  return { file: place.slice(0, colon), line: Number(place.slice(colon + 1)) };
}

/** The source lines of a finding. Those of a circuit are its RTL's. */
export function linesOf(finding) {
  const lines = finding.instructions.filter((culprit) => culprit.file);
  const probed = finding.probes.filter((probe) => probe.rtl).map((probe) => splitPlace(probe.rtl));
  return lines.length ? lines : probed;
}

export const inlinedCallsOf = (finding) => finding.instructions.flatMap((culprit) => culprit.inlined);

/** The lines that lead to a finding: its own, and those of the calls that were inlined around them. */
export const blamedLinesOf = (finding) => [...linesOf(finding), ...inlinedCallsOf(finding)];
