// The source, with the lines that leak, the annotations, and the lines that are in the pipeline.

import { markText } from "./annotations.js";
import { byId, h, number, replace, reveal } from "./dom.js";
import {
  baseName,
  blamedLinesOf,
  context,
  findings,
  gravestOf,
  joinPlace,
  sources,
  splitPlace,
} from "./report.js";
import { instructionsIn, nextRunOf, partAt, stageNames } from "./run.js";
import { go, selectedFinding, state, toCycle, toFinding, watch } from "./state.js";

/** A longer file is shown in parts of this many lines. */
const PART_LINES = 1000;

const marksByLine = Map.groupBy(context.marks, joinPlace);
const findingsByLine = new Map();
findings.forEach((finding, index) => {
  for (const line of new Set(blamedLinesOf(finding).map(joinPlace))) {
    if (!findingsByLine.has(line)) findingsByLine.set(line, []);
    findingsByLine.get(line).push(index);
  }
});

/** The name comes first, since a long path would hide it. */
const fileTitle = (file) => (file === baseName(file) ? file : `${baseName(file)} (${file})`);

const sourceLines = h("div", { class: "lines", tabindex: 0, role: "group", "aria-label": "Lines" });
const sourceNotice = h("p", { class: "notice", "aria-live": "polite" });
const fileMenu = h(
  "select",
  { "aria-label": "file", onchange: () => go({ line: joinPlace({ file: fileMenu.value, line: 1 }) }) },
  [...sources.keys()].map((file) => h("option", { value: file }, fileTitle(file))),
);
let shownPart = { file: null, first: 0, rows: [] };

const focusedPlace = () => (state.line ? splitPlace(state.line) : { file: fileMenu.value, line: 1 });

export function goToNextRun(place = focusedPlace()) {
  if (!sources.size) return;
  const [cycle, before] = [nextRunOf(place, state.cycle), state.cycle];
  go(toCycle(cycle ?? before, joinPlace(place)));
  let notice = "";
  if (cycle === null) notice = `Line ${place.line} does not run in the timeline.`;
  else if (cycle <= before)
    notice = `Line ${place.line} has no later run in the timeline. This is its first.`;
  else if (partAt(cycle) !== partAt(before)) notice = "The line may also run in the gap before this part.";
  replace(sourceNotice, stageNames.length && notice);
}

function findingDot(indices) {
  const next = () => go(toFinding(indices[(indices.indexOf(state.finding) + 1) % indices.length]));
  const title = `Finding ${indices.map((index) => index + 1).join(", ")}`;
  return h("button", { class: gravestOf(indices), onclick: next, title, "aria-label": title });
}

function sourceRow(place, text) {
  const [found, marks] = [findingsByLine.get(joinPlace(place)), marksByLine.get(joinPlace(place))];
  const title = stageNames.length > 0 && "Go to where this line runs next";
  return h(
    "div",
    { class: "line" },
    h("span", { class: "gutter", onclick: () => goToNextRun(place), title }, String(place.line)),
    h("span", { class: "flag" }, found && findingDot(found)),
    h("span", { class: "text" }, text),
    marks?.map((mark) => h("span", { class: "mark" }, markText({ ...mark, name: "" }))),
  );
}

function showPart(file, first) {
  const lines = sources.get(file);
  const rows = lines
    .slice(first - 1, first - 1 + PART_LINES)
    .map((text, at) => sourceRow({ file, line: first + at }, text));
  const turn = (line) =>
    h(
      "button",
      { class: "link more", onclick: () => go({ line: joinPlace({ file, line }) }) },
      `Line ${number(line)}…`,
    );
  replace(
    sourceLines,
    first > 1 && turn(first - 1),
    rows,
    first + PART_LINES <= lines.length && turn(first + PART_LINES),
  );
  fileMenu.value = file;
  shownPart = { file, first, rows };
}

const rowAt = (place) =>
  place?.file === shownPart.file ? shownPart.rows[place.line - shownPart.first] : null;

function tagStages() {
  for (const tag of sourceLines.querySelectorAll(".stage")) tag.remove();
  instructionsIn(state.cycle).forEach((instruction, slot) => {
    const [row, name] = [rowAt(instruction), stageNames[slot]];
    const tag = row?.querySelector(".stage");
    if (tag) tag.title += `, ${name}`;
    else row?.append(h("span", { class: "stage", title: name }, name));
  });
}

export function drawSource() {
  if (!sources.size) return;
  const [place, finding] = [focusedPlace(), selectedFinding()];
  const first = place.line - ((place.line - 1) % PART_LINES);
  if (place.file !== shownPart.file || first !== shownPart.first) showPart(place.file, first);
  replace(sourceNotice);
  for (const row of sourceLines.querySelectorAll(".blamed, .focused")) row.className = "line";
  for (const blamed of finding ? blamedLinesOf(finding) : [])
    rowAt(blamed)?.classList.add("blamed", finding.status);
  tagStages();
  const focused = rowAt(place);
  focused?.classList.add("focused");
  if (focused) reveal(focused, sourceLines);
}

export function startSource() {
  if (!sources.size) return;
  const nextRun = stageNames.length && h("button", { onclick: () => goToNextRun() }, "Next run");
  const bar = h("div", { class: "bar" }, h("h2", {}, "Source"), fileMenu, nextRun);
  replace(byId("source"), bar, sourceNotice, sourceLines);
  watch(["finding", "cycle", "line"], drawSource);
}
