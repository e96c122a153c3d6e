// The labels, and the annotations that act in the course of the run.

import { cycleLink, firstOf, lineLink, someOf } from "./controls.js";
import { code, count, factRow, facts, h, joined, number, section } from "./dom.js";
import { SHARE_COLOURS, shareName } from "./labels.js";
import { CYCLE, context } from "./report.js";

const FEWEST_LABELS = 20;
const MARK_WORDS = {
  start: "start",
  stop: "stop",
  declassify: "declassified",
  random: "randomness",
  device: "device",
};

export const markText = (mark) => `${MARK_WORDS[mark.kind]} ${mark.name}`.trim();

function labelRow(label, index) {
  const share = (place, at) => [
    h("span", { class: `chip tone-${at % SHARE_COLOURS}` }, shareName([index, at])),
    !label.has_only_numbers && [" in ", code(place)],
  ];
  const places = label.places.map(label.kind === "secret" ? share : (place) => code(place));
  const range = label.kind === "secret" ? "arithmetic modulo" : "below";
  const sharing = label.modulus > 2 && `, ${range} ${number(label.modulus)}`;
  const name = label.has_only_numbers ? label.name : `${label.kind} ${label.name}`;
  return factRow(label.kind === "random" ? "mask" : name, [joined(places), sharing]);
}

export function labelsSection() {
  const [shown, more] = firstOf("labels", context.labels, FEWEST_LABELS);
  return shown.length && section("Labels", facts(shown.map(labelRow)), more);
}

function markRow(mark, index) {
  const cycles = someOf(`mark${index}`, mark.cycles, 5, (cycle) => cycleLink(cycle, number(cycle)));
  const times = mark.count === 0 ? "never reached" : count(mark.count ?? 1, "time");
  const parts = [
    lineLink(mark),
    mark.count !== null && mark.count !== 1 && times,
    mark.cycles.length && [`in ${CYCLE} `, cycles],
  ];
  return factRow(markText(mark), joined(parts.filter(Boolean)));
}

export function marksSection() {
  return context.marks.length && section("Annotations in the run", facts(context.marks.map(markRow)));
}
