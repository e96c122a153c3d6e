// The findings, one for each cause, under their unit; with search and filters.

import { viewLink } from "./controls.js";
import { report } from "./data.js";
import { byId, count, h, number, replace, reveal } from "./dom.js";
import {
  baseName,
  blamedLinesOf,
  CYCLE,
  context,
  findings,
  inlinedCallsOf,
  joinPlace,
  kindOf,
  standingOf,
} from "./report.js";
import { adjust, go, state, toFinding, toView, watch } from "./state.js";

const MOST_LISTED = 300;
const FILTERS = {
  secret: (finding) => finding.families,
  unit: (finding) => (finding.unit ? [finding.unit] : []),
  kind: (finding) => [kindOf(finding), ...(finding.waiver ? ["waived"] : [])],
};

const newNumbers = new Set(report.changes?.new);
const searchBox = h("input", { type: "search", id: "search", placeholder: "Search", "aria-label": "Search" });
const menus = new Map(Object.keys(FILTERS).map((name) => [name, filterMenu(name)]));
const entries = h("div", { class: "entries" });
const matchCount = h("p", { class: "tally", role: "status" });
let matching = [];
let haystacks = null;

function filterMenu(name) {
  const values = [...new Set(findings.flatMap(FILTERS[name]))].sort();
  const options = values.map((value) => h("option", { value }, value));
  const onchange = (event) => go({ [name]: event.target.value });
  return h("select", { "aria-label": name, onchange }, h("option", { value: "" }, `Any ${name}`), options);
}

function haystack(finding) {
  const texts = [
    ...finding.headline,
    ...finding.secrets,
    ...finding.revealed,
    ...finding.families,
    ...finding.secrets.flatMap((secret) => context.signals[secret] ?? []),
    ...finding.probes.flatMap((probe) => [probe.net, probe.rtl]),
    ...finding.instructions.flatMap((culprit) => [joinPlace(culprit), culprit.source, culprit.text]),
    ...inlinedCallsOf(finding).flatMap((call) => [joinPlace(call), call.source, call.function]),
    ...finding.calls.map((call) => context.calls[call].name),
  ];
  return texts.join(" ").toLowerCase();
}

/** A number alone, or after "line", is that of a line. A digit at the end of a word ends its number too. */
function wordTests(search) {
  const words = search.toLowerCase().match(/line\s+\d+(?!\S)|secret\s+\d+(?!\S)|\S+/g) ?? [];
  return words.map((word) => {
    const [, line] = word.match(/^(?:line\s+|:)?(\d+)$/) ?? [];
    if (line) return (index) => blamedLinesOf(findings[index]).some((place) => place.line === Number(line));
    const literal = word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    const pattern = new RegExp(/\d$/.test(word) ? `${literal}(?!\\d)` : literal);
    haystacks ??= findings.map(haystack);
    return (index) => pattern.test(haystacks[index]);
  });
}

function applyFilters() {
  const tests = wordTests(state.search);
  for (const [name, menu] of menus) {
    menu.value = state[name];
    if (state[name]) tests.push((index) => FILTERS[name](findings[index]).includes(state[name]));
  }
  if (searchBox.value !== state.search) searchBox.value = state.search;
  const passing = [...findings.keys()].filter((index) => tests.every((test) => test(index)));
  matching = [...Map.groupBy(passing, (index) => findings[index].unit).values()].flat();
  drawEntries();
}

function entry(index) {
  const finding = findings[index];
  const last = finding.instructions.at(-1);
  const place = last?.file ? `${baseName(last.file)}:${last.line}` : finding.probes[0].net;
  const [what, kind] = [finding.revealed.join(", "), finding.waiver ? "waived" : kindOf(finding)];
  return viewLink(
    toFinding(index),
    { class: `entry ${standingOf(finding)}`, "data-finding": index },
    h("span", { class: "number" }, String(index + 1)),
    h("span", { class: "what", title: what }, what || finding.violation || "control flow"),
    h("span", { class: "kind" }, newNumbers.has(index + 1) && h("b", {}, "new "), kind),
    h("span", { class: "where" }, `${place} · ${CYCLE} ${number(finding.cycle)}`),
  );
}

function drawEntries() {
  const position = Math.max(0, matching.indexOf(state.finding));
  const start = position - (position % MOST_LISTED);
  const listed = matching.slice(start, start + MOST_LISTED);
  const [before, after] = [matching[start - 1], matching[start + MOST_LISTED]];
  replace(
    entries,
    before !== undefined && viewLink(toFinding(before), { class: "more" }, "Earlier causes"),
    listed.map((index, at) => {
      const { unit } = findings[index];
      return [unit && unit !== findings[listed[at - 1]]?.unit && h("h2", {}, unit), entry(index)];
    }),
    after !== undefined && viewLink(toFinding(after), { class: "more" }, "Further causes"),
  );
  const whole = count(findings.length, "cause");
  replace(matchCount, matching.length === findings.length ? whole : `${number(matching.length)} of ${whole}`);
  markEntry();
}

const currentEntry = () => entries.querySelector(`[data-finding="${state.finding}"]`);

function markEntry() {
  entries.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = currentEntry();
  current?.setAttribute("aria-current", "true");
  if (current) reveal(current, entries);
}

/** Moves through the findings that match, with the overview above the first. */
export function stepFinding(step) {
  const position = matching.indexOf(state.finding) + step;
  if (position < matching.length) go(position < 0 ? toView("overview") : toFinding(matching[position]));
}

export function startList() {
  if (!findings.length) return;
  searchBox.addEventListener("input", () => {
    const move = state.search ? adjust : go;
    move({ search: searchBox.value });
  });
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && matching.length) go(toFinding(matching[0]));
  });
  replace(byId("list"), h("div", { class: "controls" }, searchBox, [...menus.values()], matchCount), entries);
  watch(["search", ...menus.keys()], applyFilters);
  watch(["finding"], () => (currentEntry() ? markEntry() : drawEntries()));
}
