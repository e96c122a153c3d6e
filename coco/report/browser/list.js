// The findings, one for each cause, under their unit; with search and filters.

import { byId, count, h, number, replace, reveal } from "./dom.js";
import { baseName, CYCLE, familyOf, findings, kindOf, standingOf } from "./report.js";
import { linkTo, select, state, watch } from "./state.js";

const MOST_LISTED = 300;
const FILTERS = {
  secret: (finding) => [...new Set(finding.secrets.map(familyOf))],
  unit: (finding) => (finding.unit ? [finding.unit] : []),
  kind: (finding) => [kindOf(finding), ...(finding.waiver ? ["waived"] : [])],
};

const facets = findings.map((finding) => Object.values(FILTERS).map((valuesOf) => valuesOf(finding)));
const searchBox = h("input", { type: "search", id: "search", placeholder: "Search", "aria-label": "Search" });
const menus = Object.keys(FILTERS).map(filterMenu);
const entries = h("div", { class: "entries" });
const matchCount = h("p", { class: "tally", role: "status" });
let matching = [];
let haystacks = null;

function filterMenu(name, position) {
  const values = [...new Set(facets.flatMap((it) => it[position]))].sort();
  const options = values.map((value) => h("option", { value }, value));
  return h("select", { "aria-label": name }, h("option", { value: "" }, `Any ${name}`), options);
}

function haystack(finding) {
  const probes = finding.probes.map((it) => `${it.net} ${it.rtl ?? ""}`);
  const lines = finding.instructions.map((it) => `${it.file}:${it.line} ${it.source ?? ""} ${it.text}`);
  return [finding.headline, ...finding.secrets, ...probes, ...lines].join(" ").toLowerCase();
}

function applyFilters() {
  const words = searchBox.value.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length) haystacks ??= findings.map(haystack);
  const groups = new Map();
  findings.forEach((finding, index) => {
    if (!words.every((word) => haystacks[index].includes(word))) return;
    if (!menus.every((menu, at) => !menu.value || facets[index][at].includes(menu.value))) return;
    if (!groups.has(finding.unit)) groups.set(finding.unit, []);
    groups.get(finding.unit).push(index);
  });
  matching = [...groups.values()].flat();
  drawEntries();
}

function entry(index) {
  const finding = findings[index];
  const last = finding.instructions.at(-1);
  const place = last?.file ? `${baseName(last.file)}:${last.line}` : finding.probes[0].net;
  return h(
    "a",
    { class: `entry ${standingOf(finding)}`, href: linkTo(index) },
    h("span", { class: "number" }, String(index + 1)),
    h("span", { class: "what" }, finding.revealed || "control flow"),
    h("span", { class: "kind" }, finding.waiver ? "waived" : kindOf(finding)),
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
    h("a", { class: "entry overview", href: linkTo(null) }, "Overview"),
    before !== undefined && h("a", { class: "more", href: linkTo(before) }, "Earlier causes"),
    listed.map((index, at) => {
      const { unit } = findings[index];
      return [unit && unit !== findings[listed[at - 1]]?.unit && h("h3", {}, unit), entry(index)];
    }),
    after !== undefined && h("a", { class: "more", href: linkTo(after) }, "Further causes"),
  );
  const whole = count(findings.length, "cause");
  replace(matchCount, matching.length === findings.length ? whole : `${number(matching.length)} of ${whole}`);
  markEntry();
}

const currentEntry = () => entries.querySelector(`.entry[href="${linkTo(state.finding)}"]`);

function markEntry() {
  entries.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = currentEntry();
  current?.setAttribute("aria-current", "true");
  if (current) reveal(current, entries);
}

/** Moves through the findings that match, with the overview above the first. */
export function stepFinding(step) {
  const position = matching.indexOf(state.finding) + step;
  if (position < matching.length) select(matching[position] ?? null);
}

export function startList() {
  if (!findings.length) return;
  searchBox.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && matching.length) select(matching[0]);
    if (event.key === "Enter" || event.key === "Escape") searchBox.blur();
  });
  const controls = h("div", { class: "controls", oninput: applyFilters }, searchBox, menus, matchCount);
  replace(byId("list"), controls, entries);
  applyFilters();
  watch(["finding"], () => (currentEntry() ? markEntry() : drawEntries()));
}
