// Questions about the run. Of a long one, the report keeps only some parts.

import { numbersOf, report } from "./data.js";
import { findings, joinPlace, sources } from "./report.js";

export const parts = report.timelines;
export const endOf = (part) => part.first + part.cycles;
export const partAt = (cycle) => parts.find((part) => part.first <= cycle && cycle < endOf(part));
export const stageNames = (parts[0]?.stages ?? []).map((stage) => stage.name);

const ends = [report.cycles, ...parts.map(endOf)];
export const lastCycle = findings.reduce(
  (last, { cycle }) => Math.max(last, cycle),
  Math.max(1, ...ends) - 1,
);
export const withinRun = (cycle) => Math.max(0, Math.min(lastCycle, cycle));

/** The instruction in each stage, or undefined where there is none. */
export function instructionsIn(cycle) {
  const part = partAt(cycle);
  return part?.stages.map((stage) => part.code[numbersOf(stage.code)[cycle - part.first]]) ?? [];
}

/** The source line that enters the pipeline in a cycle. */
export function lineAt(cycle) {
  const running = instructionsIn(cycle).find((instruction) => sources.has(instruction?.file));
  return running && joinPlace(running);
}

/** A second pipe has a name such as "commit, pipe 1". */
const stageOf = (name) => name.split(",")[0];

/**
 * The slots of the last stage that all instructions pass. Later ones may take only loads and stores.
 * If a report does not say which instructions those are, the first stage serves.
 */
function finalSlots() {
  const takesOthers = (part, slot) => {
    const isOther = part.code.map(({ is_access }) => is_access === false);
    return numbersOf(part.stages[slot].code).some((index) => isOther[index]);
  };
  const last = stageNames.findLast((_, slot) => parts.some((part) => takesOthers(part, slot)));
  const finalStage = stageOf(last ?? stageNames[0] ?? "");
  return [...stageNames.keys()].filter((slot) => stageOf(stageNames[slot]) === finalStage);
}

/** Only what reaches the final slots is executed. */
function* executed(part, slots) {
  const columns = slots.map((slot) => numbersOf(part.stages[slot].code));
  for (let offset = 0; offset < part.cycles; offset++) {
    for (const column of columns) {
      const isStalled = offset > 0 && column[offset] === column[offset - 1];
      if (column[offset] >= 0 && !isStalled) yield [part.first + offset, part.code[column[offset]]];
    }
  }
}

const isOf = (instruction, { file, line }) => instruction?.line === line && instruction.file === file;

/** A line runs anew when it follows another line, or when a loop goes back within it. */
function* runsOf(place, slots) {
  for (const part of parts) {
    let previousPc = null;
    for (const [cycle, instruction] of executed(part, slots)) {
      const isOwn = isOf(instruction, place);
      if (isOwn && (previousPc === null || instruction.pc <= previousPc)) yield cycle;
      previousPc = isOwn ? instruction.pc : null;
    }
  }
}

/** Whether a line is in the pipeline from `first` on, and comes to the final slots no sooner than `last`. */
function isUnderWay(place, slots, first, last) {
  for (let cycle = first; cycle < last; cycle++) {
    const isThere = instructionsIn(cycle).map((instruction) => isOf(instruction, place));
    if (!isThere.includes(true) || slots.some((slot) => isThere[slot])) return false;
  }
  return true;
}

/** The cycle of a line's next run that is not under way in `after`, or else of its first, or else null. */
export function nextRunOf(place, after) {
  const slots = finalSlots();
  let first = null;
  for (const cycle of runsOf(place, slots)) {
    if (cycle > after && !isUnderWay(place, slots, after, cycle)) return cycle;
    first ??= cycle;
  }
  return first;
}
