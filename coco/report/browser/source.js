// The source, with the lines that leak and those that are in the pipeline.

import { byId, h, number, replace, reveal } from "./dom.js";
import { cycleOfLine, findings, instructionIn, linesOf, sources, timeline } from "./report.js";
import { goToCycle, rememberCycle, select, selectedFinding, state, update, watch } from "./state.js";

/** A longer file is shown in parts of this many lines. */
const PART_LINES = 2000;

const blame = new Map([...sources.keys()].map((file) => [file, new Map()]));
findings.forEach((finding, index) => {
  for (const { file, line } of linesOf(finding)) {
    const lines = blame.get(file);
    if (!lines.has(line)) lines.set(line, new Set());
    lines.get(line).add(index);
  }
});

const listing = h("div", { class: "lines", tabindex: 0 });
const fileMenu = h(
  "select",
  { "aria-label": "file", onchange: () => update({ place: { file: fileMenu.value, line: 1 } }) },
  [...sources.keys()].map((file) => h("option", { value: file }, file)),
);
let shownPart = { file: null, first: 0, rows: [] };

function sourceRow(file, line, text) {
  const blamed = [...(blame.get(file).get(line) ?? [])];
  const next = () => select(blamed[(blamed.indexOf(state.finding) + 1) % blamed.length]);
  const run = () => {
    goToCycle(cycleOfLine(file, line, state.cycle) ?? state.cycle, { file, line });
    rememberCycle();
  };
  const title = `Finding ${blamed.map((index) => index + 1).join(", ")}`;
  return h(
    "div",
    { class: "line" },
    h("span", { class: "gutter", onclick: run, title: "Go to where this line runs next" }, String(line)),
    h("span", { class: "flag" }, blamed.length && h("button", { onclick: next, title, "aria-label": title })),
    h("span", { class: "text" }, text),
  );
}

function showPart(file, first) {
  const lines = sources.get(file);
  const rows = lines
    .slice(first - 1, first - 1 + PART_LINES)
    .map((text, at) => sourceRow(file, first + at, text));
  const turn = (line) =>
    h(
      "button",
      { class: "link more", onclick: () => update({ place: { file, line } }) },
      `Line ${number(line)}…`,
    );
  replace(
    listing,
    first > 1 && turn(first - 1),
    rows,
    first + PART_LINES <= lines.length && turn(first + PART_LINES),
  );
  fileMenu.value = file;
  shownPart = { file, first, rows };
}

const rowAt = (place) =>
  place?.file === shownPart.file ? shownPart.rows[place.line - shownPart.first] : null;

function drawSource() {
  const place = sources.has(state.place?.file) ? state.place : { file: fileMenu.value, line: 1 };
  const first = place.line - ((place.line - 1) % PART_LINES);
  if (place.file !== shownPart.file || first !== shownPart.first) showPart(place.file, first);
  for (const row of listing.querySelectorAll(".blamed, .focused")) row.className = "line";
  for (const tag of listing.querySelectorAll(".stage")) tag.remove();
  for (const blamed of selectedFinding() ? linesOf(selectedFinding()) : [])
    rowAt(blamed)?.classList.add("blamed");
  for (const stage of timeline.stages) {
    const row = rowAt(instructionIn(stage, state.cycle));
    const tag = row?.querySelector(".stage");
    if (tag) tag.title += `, ${stage.name}`;
    else row?.append(h("span", { class: "stage", title: stage.name }, stage.name));
  }
  const focused = rowAt(place);
  focused?.classList.add("focused");
  if (focused) reveal(focused, listing);
}

export function startSource() {
  if (!sources.size) return;
  replace(byId("source"), h("div", { class: "bar" }, h("h3", {}, "Source"), fileMenu), listing);
  watch(["finding", "cycle", "place"], drawSource);
}
