// The verdict, and the switch between light and dark.

import { byId, count, h, replace } from "./dom.js";
import { CYCLE, isInstructionLevel, report } from "./report.js";
import { linkTo } from "./state.js";

export function switchTheme() {
  const { dataset } = document.documentElement;
  const isDark = dataset.theme
    ? dataset.theme === "dark"
    : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = isDark ? "light" : "dark";
}

export function startHeader() {
  const size = [count(report.cycles, CYCLE), ...(isInstructionLevel ? [] : [count(report.gates, "gate")])];
  const facts = [...report.question, ...(report.cycles || report.gates ? size : [])];
  const flag = (kind, text) => h("a", { class: `badge ${kind}`, href: linkTo(null) }, text);
  replace(
    byId("header"),
    flag(report.verdict, report.verdict.toUpperCase()),
    h("h1", { title: report.title }, report.title),
    isInstructionLevel && flag("unproven", "no netlist checked"),
    report.waived && flag("waived", "waived"),
    report.incomplete && flag("unproven", "stopped early"),
    report.notes.length && flag("unproven", count(report.notes.length, "note")),
    report.waivers.some((it) => it.stale) && flag("unproven", "stale waiver"),
    h("p", { class: "quiet" }, facts.join(" · ")),
    h("button", { onclick: switchTheme }, "Theme"),
    h("button", { onclick: () => byId("help").showModal() }, "Keys"),
  );
}
