// The view as the page's address, and back. The address leaves out what is as the rest of it implies.

import { report } from "./data.js";
import { context, findings, joinPlace, linesOf, sources, splitPlace } from "./report.js";
import { lineAt, parts, stageNames, withinRun } from "./run.js";

/** The views that this report has, beside those of its findings. */
export const VIEWS = new Map(
  [
    ["overview", "Overview"],
    report.changes && ["changes", "Changes"],
    report.repair && ["repair", "Repair"],
    findings.some((finding) => finding.status === "unproven") && ["unproven", "Unproven lines"],
  ].filter(Boolean),
);

const TEXT_DEFAULTS = {
  search: "",
  secret: "",
  unit: "",
  kind: "",
  rows: stageNames.length ? "stage register" : "input state",
  pane: sources.size ? "source" : "timeline",
  open: "",
  gate: "",
  via: "",
  step: "",
  theme: "",
};

function firstView() {
  if (report.changes) return "changes";
  if (report.repair) return "repair";
  return context.calls.length || !findings.length ? "overview" : "finding";
}

const defaultCycle = ({ finding }) => findings[finding]?.cycle ?? parts[0]?.first ?? 0;

function defaultLine({ finding, cycle }) {
  const lines = findings[finding]?.cycle === cycle ? linesOf(findings[finding]) : [];
  const blamed = lines.findLast((place) => sources.has(place.file));
  return blamed ? joinPlace(blamed) : (lineAt(cycle) ?? "");
}

/** Fills in what is undefined. */
export function completed(view) {
  const whole = { ...view, cycle: withinRun(view.cycle ?? defaultCycle(view)) };
  whole.line ??= defaultLine(whole);
  for (const [name, text] of Object.entries(TEXT_DEFAULTS)) whole[name] ??= text;
  return whole;
}

function isLine(text) {
  const { file, line } = splitPlace(text);
  return Number.isInteger(line) && line >= 1 && line <= sources.get(file)?.length;
}

export function viewAt(address) {
  const given = new URLSearchParams(address.slice(1));
  const named = [...VIEWS.keys(), "finding"].find((name) => given.has(name)) ?? firstView();
  const index = Number(given.get("finding") ?? 1) - 1;
  const isFinding = named === "finding" && index in findings;
  return completed({
    ...Object.fromEntries(Object.keys(TEXT_DEFAULTS).map((name) => [name, given.get(name)])),
    view: named === "finding" && !isFinding ? "overview" : named,
    finding: isFinding ? index : null,
    cycle: /^\d+$/.test(given.get("cycle")) ? Number(given.get("cycle")) : undefined,
    line: isLine(given.get("line") ?? "") ? given.get("line") : undefined,
  });
}

export function addressOf(view) {
  const defaults = { cycle: defaultCycle(view), line: defaultLine(view), ...TEXT_DEFAULTS };
  const differing = Object.keys(defaults).filter((name) => view[name] !== defaults[name]);
  const query = new URLSearchParams(differing.map((name) => [name, view[name]])).toString();
  const head = view.view === "finding" ? `#finding=${view.finding + 1}` : `#${view.view}`;
  return query ? `${head}&${query.replace(/%2F|%3A/g, decodeURIComponent)}` : head;
}
