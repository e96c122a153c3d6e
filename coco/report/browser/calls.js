// The run by function and path of calls: its cycles, and what was found or proved there.

import { cycleLink, findingLink, lineLink, someOf, timesOpened, toggle } from "./controls.js";
import { report } from "./data.js";
import { code, h, listing, listingRow, number, quiet, section, sentence } from "./dom.js";
import { CYCLE, context, findings, gravestOf } from "./report.js";

/** Levels of the tree start open for as long as it has no more rows than this. */
const ROWS_AT_FIRST = 16;

/** The figures of a node include those of the functions that it calls. */
function callTree() {
  const nodes = context.calls.map((call, index) => ({ ...call, index, own: call.cycles, callees: [] }));
  for (const node of nodes) {
    node.found = new Set();
    node.depth = node.caller === null ? 0 : nodes[node.caller].depth + 1;
    nodes[node.caller]?.callees.push(node);
  }
  findings.forEach((finding, index) => {
    for (const call of finding.calls) nodes[call].found.add(index);
  });
  for (const node of nodes.toReversed().filter(({ caller }) => caller !== null)) {
    const caller = nodes[node.caller];
    caller.cycles += node.cycles;
    caller.decided += node.decided;
    caller.is_cut ||= node.is_cut;
    for (const index of node.found) caller.found.add(index);
  }
  return nodes;
}

function openDepth(nodes) {
  const rowsDownTo = (depth) => nodes.filter((node) => node.depth <= depth).length;
  let depth = 1;
  while (rowsDownTo(depth) < nodes.length && rowsDownTo(depth + 1) <= ROWS_AT_FIRST) depth++;
  return depth;
}

function callStanding({ name, found, cycles, decided, is_cut, index }) {
  const word = (tone, text) => h("span", { class: `badge ${tone}` }, text);
  const indices = [...found].sort((one, other) => one - other);
  if (indices.length) {
    return [
      word(gravestOf(indices), gravestOf(indices)),
      " ",
      someOf(`found${index}`, indices, 3, findingLink),
    ];
  }
  const isReplaced = context.marks.some((mark) => mark.kind === "random" && mark.name === name);
  if (isReplaced) return h("span", { class: "quiet" }, "taken as random");
  if (!cycles) return h("span", { class: "quiet" }, "not checked");
  if (decided === cycles) return [word("secure", "proved"), is_cut && " where checked"];
  return h("span", { class: "quiet" }, decided ? "proved only in part" : "no verdict");
}

function callRows(node, depth) {
  const id = `call${node.index}`;
  const startsOpen = node.depth < depth;
  const isToggled = timesOpened(id) > 0;
  const isOpen = isToggled ? !startsOpen : startsOpen;
  const marks = { "aria-expanded": String(isOpen), "aria-label": `Calls of ${node.name}`, "data-key": id };
  const opener = node.callees.length && h("button", { ...marks, onclick: () => toggle(id) });
  const name = h("span", { class: "callee" }, h("span", { class: "opener" }, opener), code(node.name));
  name.style.marginLeft = `${Math.min(node.depth, 12) * 12}px`;
  const row = listingRow(
    {},
    name,
    number(node.count),
    node.first === null ? number(node.cycles) : cycleLink(node.first, number(node.cycles)),
    number(node.own),
    callStanding(node),
    lineLink(node),
  );
  return [row, isOpen && node.callees.map((callee) => callRows(callee, depth))];
}

export function callsSection() {
  if (!context.calls.length) return null;
  const nodes = callTree();
  const columns = ["Function", "Calls", sentence(`${CYCLE}s`), "Own", "Result", "Source"];
  const caution = `“Proved” holds for those ${CYCLE}s of this run, and may not hold once the rest is repaired.`;
  return section(
    "Functions, by their path of calls",
    listing("calls", columns, callRows(nodes[0], openDepth(nodes))),
    report.verdict !== "secure" && quiet(caution),
  );
}
