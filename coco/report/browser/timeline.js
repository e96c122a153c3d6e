// Cycle by cycle: which instruction is in which stage, and which shares sit where.

import { byId, classes, count, h, number, replace } from "./dom.js";
import { describe, isLabelled, toneOf } from "./labels.js";
import { CYCLE, GATE, instructionIn, lastCycle, report, timeline, valueAt } from "./report.js";
import { scrubber } from "./scrubber.js";
import { goToCycle, rememberCycle, selectedFinding, state, watch } from "./state.js";

const [NAME_WIDTH, CYCLE_WIDTH, MOST_ROWS] = [170, 124, 80];
const ROW_KINDS = {
  stage: "stages",
  register: "registers",
  memory: "memory",
  input: "inputs",
  state: "other flops",
};

const shownKinds = new Set(timeline.stages.length ? ["stage", "register"] : ["input", "state"]);
const grid = h("div", { class: "grid" });

function visit(cycle, place) {
  goToCycle(cycle, place);
  rememberCycle();
}

function visibleCycles() {
  const width = Math.min(
    timeline.cycles,
    Math.max(3, Math.floor((grid.clientWidth - NAME_WIDTH) / CYCLE_WIDTH)),
  );
  const first = Math.max(timeline.first, Math.min(state.cycle - (width >> 1), lastCycle + 1 - width));
  return Array.from({ length: width }, (_, offset) => first + offset);
}

function cycleHead(cycle) {
  const gates = valueAt(selectedFinding()?.activity ?? report.activity, cycle);
  return h(
    "th",
    { class: classes({ now: cycle === state.cycle }), onclick: () => visit(cycle), scope: "col" },
    number(cycle),
    gates && h("span", { class: "leaking" }, count(gates, GATE)),
  );
}

function stageRow(stage, cycles) {
  const blamed = new Set(selectedFinding()?.instructions.map((it) => it.pc));
  const cell = (cycle) => {
    const it = instructionIn(stage, cycle);
    const marks = classes({
      now: cycle === state.cycle,
      blamed: blamed.has(it?.pc),
      idle: it?.text === "nop",
    });
    return h("td", { class: marks, title: it?.text, onclick: () => visit(cycle, it) }, it?.text);
  };
  return h("tr", { class: "stage-row" }, h("th", { scope: "row" }, stage.name), cycles.map(cell));
}

function holderRow({ holder, contents }, cycles, isWitnessed) {
  const cell = (content, at) => {
    const text = isLabelled(content) && describe(content);
    const chip = classes({
      chip: true,
      [toneOf(content)]: true,
      kept: content === valueAt(holder.changes, cycles[at] - 1),
    });
    return h(
      "td",
      { class: classes({ now: cycles[at] === state.cycle }), title: text, onclick: () => visit(cycles[at]) },
      text && h("span", { class: chip }, text),
    );
  };
  const name = h("th", { scope: "row", title: holder.name }, h("bdi", {}, holder.name));
  return h(
    "tr",
    { class: classes({ "holder-row": true, witnessed: isWitnessed }) },
    name,
    contents.map(cell),
  );
}

/** The places whose values meet in the finding come first. */
function drawTimeline() {
  const [cycles, witnessed] = [visibleCycles(), new Set(selectedFinding()?.holders)];
  const held = timeline.holders
    .filter((holder) => shownKinds.has(holder.kind) || witnessed.has(holder.name))
    .map((holder) => ({ holder, contents: cycles.map((cycle) => valueAt(holder.changes, cycle)) }))
    .filter((it) => it.contents.some(isLabelled));
  const rows = (isWitnessed) =>
    held
      .filter((it) => witnessed.has(it.holder.name) === isWitnessed)
      .slice(0, MOST_ROWS)
      .map((it) => holderRow(it, cycles, isWitnessed));
  const [first, others] = [rows(true), rows(false)];
  const hidden = held.length - first.length - others.length;
  replace(
    grid,
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, h("th", {}, CYCLE), cycles.map(cycleHead))),
      h(
        "tbody",
        {},
        first,
        shownKinds.has("stage") && timeline.stages.map((stage) => stageRow(stage, cycles)),
        others,
      ),
    ),
    hidden && h("p", { class: "quiet" }, `${number(hidden)} more are not shown.`),
  );
}

function kindSwitch(kind) {
  const toggle = (event) => {
    shownKinds[event.target.checked ? "add" : "delete"](kind);
    drawTimeline();
  };
  const box = h("input", { type: "checkbox", checked: shownKinds.has(kind), onchange: toggle });
  return h("label", {}, box, ROW_KINDS[kind]);
}

export function startTimeline() {
  if (!timeline.cycles) return;
  const present = new Set([...timeline.holders.map((it) => it.kind), timeline.stages.length && "stage"]);
  const kinds = Object.keys(ROW_KINDS).filter((kind) => present.has(kind));
  const isPart = timeline.cycles < report.cycles;
  const title = isPart ? `Cycles ${number(timeline.first)} to ${number(lastCycle)} only` : "Timeline";
  replace(
    byId("timeline"),
    h("div", { class: "bar" }, h("h3", {}, title), scrubber(), kinds.map(kindSwitch)),
    grid,
  );
  watch(["finding", "cycle"], drawTimeline);
  addEventListener("resize", drawTimeline);
}
