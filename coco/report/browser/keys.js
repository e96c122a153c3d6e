// The keyboard.

import { byId, facts, h, joined, replace } from "./dom.js";
import { switchTheme } from "./header.js";
import { stepFinding } from "./list.js";
import { stepLeak } from "./scrubber.js";
import { goToNextRun } from "./source.js";
import { adjust, go, state, toCycle, toView } from "./state.js";

const stepCycle = (step) => () => adjust(toCycle(state.cycle + step));

const BINDINGS = [
  ["Next finding", { j: () => stepFinding(1) }],
  ["Previous finding", { k: () => stepFinding(-1) }],
  ["Overview", { o: () => go(toView("overview")) }],
  ["Search; Enter or Esc leaves it", { "/": () => byId("search")?.focus() }],
  ["A cycle back, or on", { ArrowLeft: stepCycle(-1), ArrowRight: stepCycle(1) }],
  ["Where it leaks before, or next", { p: () => stepLeak(-1), n: () => stepLeak(1) }],
  ["The next run of the selected line", { r: () => goToNextRun() }],
  ["Light or dark", { t: switchTheme }],
  ["These keys", { "?": () => byId("help").showModal() }],
];
const ACTIONS = new Map(BINDINGS.flatMap(([, actions]) => Object.entries(actions)));

/** The search takes every key, and a number its arrows. Menus and switches take none of ours. */
function isTyping({ target, key }) {
  return target.type === "search" || (target.type === "number" && key.startsWith("Arrow"));
}

function onKey(event) {
  const isInField = event.target.type === "search" || event.target.type === "number";
  if (isInField && (event.key === "Enter" || event.key === "Escape")) {
    event.preventDefault();
    event.target.blur();
  }
  if (isTyping(event) || event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
  if (!ACTIONS.has(event.key)) return;
  event.preventDefault();
  ACTIONS.get(event.key)();
}

export function startKeys() {
  const cap = (key) => h("kbd", {}, { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key);
  const rows = BINDINGS.map(([meaning, actions]) =>
    h("tr", {}, h("th", { scope: "row" }, joined(Object.keys(actions).map(cap), " ")), h("td", {}, meaning)),
  );
  const close = h("button", { onclick: () => byId("help").close() }, "Close");
  replace(byId("help"), h("h2", {}, "Keys"), facts(rows), close);
  addEventListener("keydown", onKey);
}
