// The verdict, the views, and the switch between light and dark.

import { VIEWS } from "./address.js";
import { viewLink } from "./controls.js";
import { report } from "./data.js";
import { byId, count, h, replace } from "./dom.js";
import { CYCLE, isInstructionLevel } from "./report.js";
import { adjust, state, toView, watch } from "./state.js";

export function switchTheme() {
  const isDark = state.theme ? state.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  adjust({ theme: isDark ? "light" : "dark" });
}

function verdictLine() {
  const flag = (kind, text) => viewLink(toView("overview"), { class: `badge ${kind}` }, text);
  const unfinished = report.incomplete ? "stopped early" : "ended at the first findings";
  return h(
    "div",
    {},
    flag(report.verdict, report.verdict.toUpperCase()),
    h("h1", { title: report.title }, report.title),
    isInstructionLevel && flag("unproven", "no netlist checked"),
    report.waived && flag("waived", "waived"),
    report.why_findings_may_be_left && flag("unproven", unfinished),
    report.notes.length && flag("unproven", count(report.notes.length, "note")),
    report.waivers.some((waiver) => waiver.stale) && flag("unproven", "stale waiver"),
  );
}

function viewTab([view, title]) {
  const tab = viewLink(toView(view), { class: "tab" }, title);
  watch(["view"], () => tab.setAttribute("aria-current", state.view === view ? "page" : "false"));
  return tab;
}

function viewLine() {
  const size = [count(report.cycles, CYCLE), ...(isInstructionLevel ? [] : [count(report.gates, "gate")])];
  const asked = [...report.question, ...(report.cycles || report.gates ? size : [])].join(" · ");
  return h(
    "div",
    {},
    report.index && h("a", { class: "tab", href: encodeURIComponent(report.index) }, "All jobs"),
    [...VIEWS].map(viewTab),
    h("p", { class: "quiet", title: asked }, asked),
    h("button", { onclick: switchTheme }, "Theme"),
    h("button", { onclick: () => byId("help").showModal() }, "Keys"),
  );
}

export function startHeader() {
  replace(byId("header"), verdictLine(), viewLine());
  watch(["theme"], () => {
    document.documentElement.dataset.theme = state.theme;
  });
}
