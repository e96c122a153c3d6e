// A slider over the whole run, on a map of the cycles that leak.

import { lastChange, numbersOf, report, valueAt } from "./data.js";
import { h, svg } from "./dom.js";
import { CYCLE, context, findings } from "./report.js";
import { endOf, lastCycle, parts } from "./run.js";
import { adjust, go, selectedFinding, state, toCycle, watch } from "./state.js";

const MAP_COLUMNS = 600;
const allActivity = report.activity ?? findings[0].activity;

/** How many gates leak from each cycle on: those of the selected finding, or else of all. */
export const shownActivity = () => selectedFinding()?.activity ?? allActivity;

const columnOf = (cycle) => (cycle / (lastCycle + 1)) * MAP_COLUMNS;
const bar = (from, to) => `M${from} 0H${Math.max(to, from + 1)}v1H${from}z`;

/** A column is marked if any of its cycles leaks, so that a short leak in a long run still shows. */
function leakMarks(activity) {
  const cycleOf = (column) => (column * (lastCycle + 1)) / MAP_COLUMNS;
  const leaksIn = (column) => {
    const [first, last] = [Math.floor(cycleOf(column)), Math.ceil(cycleOf(column + 1)) - 1];
    return valueAt(activity, first) > 0 || lastChange(activity, last) > lastChange(activity, first);
  };
  return Array.from({ length: MAP_COLUMNS }, (_, column) =>
    leaksIn(column) ? bar(column, column) : "",
  ).join("");
}

/** Goes to where the selected finding, or any, starts to leak next or last. */
export function stepLeak(step) {
  const [cycles, gates] = shownActivity().map(numbersOf);
  const starts = cycles.filter((_, at) => gates[at] && !gates[at - 1]);
  const isAhead = (cycle) => (cycle - state.cycle) * step > 0;
  adjust(toCycle((step > 0 ? starts.find(isAhead) : starts.findLast(isAhead)) ?? state.cycle));
}

function runMap() {
  const keptParts = parts.map((part) => bar(columnOf(part.first), columnOf(endOf(part))));
  const markedColumns = new Set(context.marks.flatMap((mark) => mark.cycles.map(columnOf).map(Math.floor)));
  const own = svg("path", { class: "own" });
  watch(["finding"], () => {
    own.setAttribute("d", leakMarks(shownActivity()));
    own.setAttribute("class", `own ${selectedFinding()?.status ?? report.verdict}`);
  });
  return svg(
    "svg",
    { viewBox: `0 0 ${MAP_COLUMNS} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { class: "kept", d: keptParts.join("") }),
    svg("path", { class: `others ${report.verdict}`, d: leakMarks(allActivity) }),
    own,
    svg("path", { class: "marks", d: [...markedColumns].map((column) => `M${column} 0h2v.3h-2z`).join("") }),
  );
}

export function scrubber() {
  const range = { min: 0, max: lastCycle, "aria-label": CYCLE };
  const moveBy = (move) => (event) =>
    event.target.value && move(toCycle(Math.round(Number(event.target.value))));
  const slider = h("input", { type: "range", ...range, oninput: moveBy(adjust) });
  const field = h("input", { type: "number", ...range, onchange: moveBy(go) });
  watch(["cycle"], () => {
    slider.value = state.cycle;
    field.value = state.cycle;
  });
  return [h("div", { class: "scrubber" }, runMap(), slider), field];
}
