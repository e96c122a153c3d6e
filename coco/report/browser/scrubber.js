// A slider over the whole run, on a map of the cycles that leak.

import { h, svg } from "./dom.js";
import { CYCLE, lastCycle, report, timeline } from "./report.js";
import { goToCycle, rememberCycle, selectedFinding, state, watch } from "./state.js";

const MAP_COLUMNS = 600;

/** A column is marked if any of its cycles leaks, so that a short leak in a long run still shows. */
function leakMarks(activity) {
  const column = (cycle) => ((cycle - timeline.first) / timeline.cycles) * MAP_COLUMNS;
  const marked = new Uint8Array(MAP_COLUMNS);
  activity.forEach(([cycle, gates], at) => {
    if (!gates) return;
    const [from, to] = [Math.floor(column(cycle)), Math.ceil(column(activity[at + 1][0]))];
    marked.fill(1, Math.max(0, from), Math.max(0, to));
  });
  return [...marked].map((isMarked, x) => (isMarked ? `M${x} 0h1v1h-1z` : "")).join("");
}

/** Goes to where the selected finding, or any, starts to leak next or last. */
export function stepLeak(step) {
  const activity = selectedFinding()?.activity ?? report.activity;
  const starts = activity.filter(([, gates], at) => gates && !activity[at - 1]?.[1]).map(([cycle]) => cycle);
  const cycle = step > 0 ? starts.find((it) => it > state.cycle) : starts.findLast((it) => it < state.cycle);
  goToCycle(cycle ?? state.cycle);
}

export function scrubber() {
  const range = { min: timeline.first, max: lastCycle, "aria-label": CYCLE };
  const move = (event) => event.target.value && goToCycle(Math.round(Number(event.target.value)));
  const slider = h("input", { type: "range", ...range, oninput: move, onchange: rememberCycle });
  const field = h("input", { type: "number", ...range, onchange: move });
  field.addEventListener("change", rememberCycle);
  const own = svg("path", { class: "own" });
  const map = svg(
    "svg",
    { viewBox: `0 0 ${MAP_COLUMNS} 1`, preserveAspectRatio: "none", "aria-hidden": "true" },
    svg("path", { d: leakMarks(report.activity) }),
    own,
  );
  watch(["finding"], () => own.setAttribute("d", leakMarks(selectedFinding()?.activity ?? report.activity)));
  watch(["finding", "cycle"], () => {
    slider.value = state.cycle;
    field.value = state.cycle;
  });
  return [h("div", { class: "scrubber" }, map, slider), field];
}
