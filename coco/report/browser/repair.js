// What a repair cost, and the code before and after it.

import { firstOf, someOf, whenUnpacked } from "./controls.js";
import { report } from "./data.js";
import { callout, code, h, listing, listingRow, number, quiet, section } from "./dom.js";
import { baseName, CYCLE } from "./report.js";

const [FEWEST_COSTS, FEWEST_STRETCHES, FEWEST_CHANGED_ROWS, CONTEXT_ROWS] = [5, 60, 100, 3];

const reasonsText = (reasons) =>
  Object.entries(reasons).map(([reason, times]) => `${number(times)} × ${reason}`);
const isChanged = (row) => row.before !== row.after;

function costsSection() {
  const [shown, more] = firstOf("costs", report.repair.lines, FEWEST_COSTS);
  const rows = shown.map(({ origin, instructions, reasons }) =>
    listingRow({}, code(baseName(origin)), `+${number(instructions)}`, reasonsText(reasons).join(", ")),
  );
  return (
    rows.length && section("What each line cost", listing("costs", ["Line", "Executed", "Why"], rows), more)
  );
}

/** Parts the rows into stretches that are all changed, or all as they were. */
function stretchesOf(rows) {
  const stretches = [];
  rows.forEach((row, index) => {
    if (!index || isChanged(row) !== isChanged(rows[index - 1])) stretches.push([]);
    stretches.at(-1).push(row);
  });
  return stretches;
}

function codeRow(row) {
  const side = (tag, text) => text !== null && h(isChanged(row) ? tag : "span", {}, code(text));
  const why = isChanged(row) && row.reason;
  return listingRow({}, baseName(row.origin), side("del", row.before), side("ins", row.after), why);
}

function stretchRows(rows, index) {
  const fewest = isChanged(rows[0]) ? FEWEST_CHANGED_ROWS : CONTEXT_ROWS;
  const [first, more] = firstOf(`rows${index}`, rows.slice(0, -CONTEXT_ROWS), fewest);
  const gap = more && h("tr", {}, h("td", { colspan: 4 }, more));
  return [first.map(codeRow), gap, rows.slice(-CONTEXT_ROWS).map(codeRow)];
}

function sideBySide(rows) {
  if (!rows.length) return quiet("The version of coco that made this report did not record the code.");
  const [shown, more] = firstOf("stretches", stretchesOf(rows), FEWEST_STRETCHES);
  return [listing("code", ["Line", "Before", "After", "Why"], shown.map(stretchRows)), more];
}

export function repairView() {
  const { repair } = report;
  const growth = Math.round(100 * (report.cycles / repair.cycles_before - 1));
  const cost = `${number(repair.cycles_before)} → ${number(report.cycles)} ${CYCLE}s (${growth < 0 ? "" : "+"}${growth}%)`;
  const changes = reasonsText(repair.changes);
  return [
    h("h2", {}, "The repair"),
    callout(report.verdict, `The repaired program is ${report.verdict}. It takes ${cost}.`),
    repair.notes.map((note) => callout("unproven", h("b", {}, "Note: "), note)),
    h("p", {}, changes.length ? ["Changes: ", someOf("reasons", changes, 6), "."] : "No change was needed."),
    costsSection(),
    section("The code before and after", whenUnpacked(repair.code, sideBySide)),
  ];
}
