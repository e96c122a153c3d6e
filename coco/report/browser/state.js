// What is selected. Every view follows it, and the address holds it, so that it can be linked to.

import { findings, instructionIn, lastCycle, linesOf, sources, timeline } from "./report.js";

export const state = { finding: undefined, cycle: 0, place: null };
const watchers = [];

export const selectedFinding = () => findings[state.finding];
export const linkTo = (index) => (index == null ? "#overview" : `#finding=${index + 1}`);

/** Calls back whenever one of these parts of the state changes. */
export function watch(parts, callback) {
  watchers.push([parts, callback]);
}

export function update(changes) {
  const changed = Object.keys(changes).filter((part) => state[part] !== changes[part]);
  Object.assign(state, changes);
  for (const [parts, callback] of watchers) {
    if (parts.some((part) => changed.includes(part))) callback();
  }
}

const withinTimeline = (cycle) => Math.max(timeline.first, Math.min(lastCycle, cycle));

function placeAt(cycle) {
  const running = timeline.stages.map((stage) => instructionIn(stage, cycle));
  return running.find((it) => sources.has(it?.file));
}

/** Shows a cycle, and in the source the line that is given or that enters the pipeline then. */
export function goToCycle(wanted, place) {
  const cycle = withinTimeline(wanted);
  update({ cycle, place: place ?? placeAt(cycle) ?? state.place });
}

export function rememberCycle() {
  history.replaceState(null, "", `${linkTo(state.finding)}&cycle=${state.cycle}`);
}

export function select(index) {
  if (location.hash !== linkTo(index)) history.pushState(null, "", linkTo(index));
  followAddress();
}

export function followAddress() {
  const given = new URLSearchParams(location.hash.slice(1));
  const wanted = Number(given.get("finding") ?? 1) - 1;
  const index = given.has("overview") || !findings[wanted] ? null : wanted;
  const asked = /^\d+$/.test(given.get("cycle")) ? Number(given.get("cycle")) : null;
  const cycle = withinTimeline(asked ?? findings[index]?.cycle ?? 0);
  const blamed = index === null || asked !== null ? null : linesOf(findings[index]).at(-1);
  update({ finding: index, cycle, place: { ...(blamed ?? placeAt(cycle)) } });
}
