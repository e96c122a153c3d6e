// Cycle by cycle: which instruction is in which stage, which shares sit where, and when they are written.

import { markText } from "./annotations.js";
import { cycleLink, firstOf, lineIfShown, wordsOf } from "./controls.js";
import { changesIn, valueAt } from "./data.js";
import { byId, classes, count, h, joined, number, quiet, replace } from "./dom.js";
import { describe, isLabelled, toneOf } from "./labels.js";
import { CYCLE, context, GATE } from "./report.js";
import { endOf, instructionsIn, partAt, parts, stageNames } from "./run.js";
import { scrubber, shownActivity } from "./scrubber.js";
import { adjust, go, selectedFinding, state, toCycle, watch } from "./state.js";

const [NAME_WIDTH, CYCLE_WIDTH, FEWEST_ROWS] = [150, 124, 40];
const ROW_KINDS = {
  stage: "stages",
  register: "registers",
  memory: "memory",
  input: "inputs",
  state: "other flops",
};

const grid = h("div", { class: "grid", tabindex: 0, role: "group", "aria-label": "Columns" });

function visibleCycles(part) {
  const fitting = Math.max(3, Math.floor((grid.clientWidth - NAME_WIDTH) / CYCLE_WIDTH));
  const width = Math.min(part.cycles, fitting);
  const first = Math.max(part.first, Math.min(state.cycle - (width >> 1), endOf(part) - width));
  return Array.from({ length: width }, (_, offset) => first + offset);
}

function timelineCell(tag, cycle, { marks = {}, line, ...attributes }, ...children) {
  const names = classes({ now: cycle === state.cycle, ...marks });
  return h(tag, { class: names, onclick: () => go(toCycle(cycle, line)), ...attributes }, children);
}

function cycleHead(cycle) {
  const gates = valueAt(shownActivity(), cycle);
  const marks = context.marks.filter((mark) => mark.cycles.includes(cycle));
  return timelineCell(
    "th",
    cycle,
    { scope: "col", title: marks.map(markText).join(", ") || null },
    number(cycle),
    gates && h("span", { class: `leaking ${selectedFinding()?.status ?? "leak"}` }, count(gates, GATE)),
    marks.map((mark) => h("span", { class: "mark" }, markText(mark))),
  );
}

function stageRows(cycles) {
  const blamed = new Set(selectedFinding()?.instructions.map((culprit) => culprit.pc));
  const columns = cycles.map(instructionsIn);
  const cell = (instruction, cycle) => {
    const marks = { blamed: blamed.has(instruction?.pc), idle: instruction?.text === "nop" };
    const attributes = { marks, line: lineIfShown(instruction), title: instruction?.text };
    return timelineCell("td", cycle, attributes, instruction?.text);
  };
  return stageNames.map((name, slot) => {
    const cells = cycles.map((cycle, at) => cell(columns[at][slot], cycle));
    return h("tr", { class: "stage-row" }, h("th", { scope: "row" }, name), cells);
  });
}

/** What a holder has in the first cycle of a part may have been there long before. */
const isWritten = (holder, cycle) => changesIn(holder.changes, cycle) && cycle > partAt(cycle).first;

function holderRow(holder, cycles, isPinned) {
  const cell = (cycle) => {
    const [content, written] = [valueAt(holder.changes, cycle), isWritten(holder, cycle)];
    if (!isLabelled(content) && !written) return timelineCell("td", cycle, {});
    const text = isLabelled(content) ? describe(content) : "no label";
    const shown = h("span", { class: classes({ chip: true, [toneOf(content)]: true, written }) }, text);
    return timelineCell("td", cycle, { title: written ? `written: ${text}` : text }, shown);
  };
  const name = h("th", { scope: "row", title: holder.name }, h("bdi", {}, holder.name));
  return h("tr", { class: classes({ "holder-row": true, pinned: isPinned }) }, name, cycles.map(cell));
}

/** The places whose values meet in the finding stand first. On a trail, the one that is written does. */
function pinnedHolders(part) {
  const isWord = (holder) => holder.kind === "register" || holder.kind === "memory";
  const moments = [state.cycle, state.cycle + 1].filter((cycle) => cycle < endOf(part));
  const isStep = (holder) => isWord(holder) && moments.some((cycle) => isWritten(holder, cycle));
  const witnessed = new Set(selectedFinding()?.holders);
  return new Set(part.holders.filter(state.step ? isStep : (holder) => witnessed.has(holder.name)));
}

function partTable(part) {
  const [cycles, kinds, pinned] = [visibleCycles(part), wordsOf(state.rows), pinnedHolders(part)];
  const isHeld = (holder) => cycles.some((cycle) => isLabelled(valueAt(holder.changes, cycle)));
  const isBusy = (holder) => cycles.some((cycle) => isWritten(holder, cycle));
  let others = part.holders.filter(
    (holder) => kinds.includes(holder.kind) && !pinned.has(holder) && isHeld(holder),
  );
  if (others.length > FEWEST_ROWS) others = [...new Set([...others.filter(isBusy), ...others])];
  const [shown, more] = firstOf("holders", others, FEWEST_ROWS);
  const rows = [
    [...pinned].filter(isHeld).map((holder) => holderRow(holder, cycles, true)),
    kinds.includes("stage") && stageRows(cycles),
    shown.map((holder) => holderRow(holder, cycles, false)),
  ];
  const head = h("thead", {}, h("tr", {}, h("th", {}, CYCLE), cycles.map(cycleHead)));
  return [h("table", {}, head, h("tbody", {}, rows)), more && quiet(more)];
}

function outsideParts() {
  const before = parts.findLast((part) => part.first < state.cycle);
  const after = parts.find((part) => part.first > state.cycle);
  const nearest = [before && cycleLink(endOf(before) - 1), after && cycleLink(after.first)].filter(Boolean);
  const missing = `The report keeps only parts of this long run, and ${CYCLE} ${number(state.cycle)} is in none.`;
  return quiet(missing, " Go to the nearest that it has: ", joined(nearest, " or "), ".");
}

export function drawTimeline() {
  const part = partAt(state.cycle);
  if (parts.length) replace(grid, part ? partTable(part) : outsideParts());
}

function kindSwitch(kind) {
  const onchange = (event) => {
    const isShown = (other) => (other === kind ? event.target.checked : wordsOf(state.rows).includes(other));
    adjust({ rows: Object.keys(ROW_KINDS).filter(isShown).join(" ") });
  };
  const box = h("input", { type: "checkbox", onchange });
  watch(["rows"], () => {
    box.checked = wordsOf(state.rows).includes(kind);
  });
  return h("label", {}, box, ROW_KINDS[kind]);
}

export function startTimeline() {
  if (!parts.length) return;
  const present = new Set(parts.flatMap((part) => part.holders.map((holder) => holder.kind)));
  if (stageNames.length) present.add("stage");
  const switches = Object.keys(ROW_KINDS)
    .filter((kind) => present.has(kind))
    .map(kindSwitch);
  replace(byId("timeline"), h("div", { class: "bar" }, h("h2", {}, "Timeline"), scrubber(), switches), grid);
  watch(["finding", "cycle", "rows", "step", "open"], drawTimeline);
}
