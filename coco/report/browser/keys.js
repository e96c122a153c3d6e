// The keyboard.

import { byId, h, joined, replace } from "./dom.js";
import { switchTheme } from "./header.js";
import { stepFinding } from "./list.js";
import { stepLeak } from "./scrubber.js";
import { goToCycle, rememberCycle, select, state } from "./state.js";

const remembered = (move) => () => {
  move();
  rememberCycle();
};

const BINDINGS = [
  ["Next finding", { j: () => stepFinding(1) }],
  ["Previous finding", { k: () => stepFinding(-1) }],
  ["Overview", { o: () => select(null) }],
  ["Search", { "/": () => byId("search")?.focus() }],
  [
    "A cycle back, or on",
    {
      ArrowLeft: remembered(() => goToCycle(state.cycle - 1)),
      ArrowRight: remembered(() => goToCycle(state.cycle + 1)),
    },
  ],
  ["Where it leaks before, or next", { p: remembered(() => stepLeak(-1)), n: remembered(() => stepLeak(1)) }],
  ["Light or dark", { t: switchTheme }],
  ["These keys", { "?": () => byId("help").showModal() }],
];
const ACTIONS = new Map(BINDINGS.flatMap(([, actions]) => Object.entries(actions)));

function onKey(event) {
  const isTyping = event.target.matches?.("select, input[type=search], input[type=number]");
  if (isTyping || event.ctrlKey || event.metaKey || event.altKey || byId("help").open) return;
  if (!ACTIONS.has(event.key)) return;
  event.preventDefault();
  ACTIONS.get(event.key)();
}

export function startKeys() {
  const cap = (key) => h("kbd", {}, { ArrowLeft: "←", ArrowRight: "→" }[key] ?? key);
  const rows = BINDINGS.map(([meaning, actions]) =>
    h("tr", {}, h("th", {}, joined(Object.keys(actions).map(cap), " ")), h("td", {}, meaning)),
  );
  const close = h("button", { onclick: () => byId("help").close() }, "Close");
  replace(byId("help"), h("h2", {}, "Keys"), h("table", { class: "facts" }, rows), close);
  addEventListener("keydown", onKey);
}
