// What is shown. Every pane follows it, and the address holds all of it.

import { addressOf, completed, viewAt } from "./address.js";
import { findings } from "./report.js";
import { lineAt, withinRun } from "./run.js";

/** Browsers refuse a page that rewrites its address too often. */
const MILLISECONDS_PER_ADDRESS = 80;

export const state = {};
export const selectedFinding = () => findings[state.finding];
export const narrowWindow = matchMedia("(max-width: 1279px)");

const watchers = [];
let addressTimer = null;

/** Calls back whenever one of these parts of the state changes. */
export function watch(names, callback) {
  watchers.push([names, callback]);
}

function show(view) {
  const changed = Object.keys(view).filter((name) => state[name] !== view[name]);
  Object.assign(state, view);
  for (const [names, callback] of watchers) {
    if (names.some((name) => changed.includes(name))) callback();
  }
}

function rewriteAddress() {
  clearTimeout(addressTimer);
  addressTimer = null;
  if (addressOf(viewAt(location.hash)) === addressOf(state)) return;
  history.replaceState(null, "", addressOf(state));
  addressTimer = setTimeout(rewriteAddress, MILLISECONDS_PER_ADDRESS);
}

export const addressWith = (changes) => addressOf(completed({ ...state, ...changes }));

/** Changes the view so that Back returns to the present one. A part that is undefined gets its default. */
export function go(changes) {
  rewriteAddress();
  if (addressWith(changes) !== addressOf(state)) history.pushState(null, "", addressWith(changes));
  show(completed({ ...state, ...changes }));
}

/** Changes the view by a step too small for Back to stop at. */
export function adjust(changes) {
  show(completed({ ...state, ...changes }));
  if (addressTimer === null) rewriteAddress();
}

export function followAddress() {
  show(viewAt(location.hash));
}

const AFRESH = { cycle: undefined, line: undefined, open: "", gate: "", via: "", step: "" };

export const toView = (view) => ({ ...AFRESH, view, finding: null });
export const toFinding = (index) => ({ ...AFRESH, view: "finding", finding: index });

/** The source follows, to the line that is given or that enters the pipeline then. */
export function toCycle(wanted, line) {
  const cycle = withinRun(wanted);
  return { cycle, line: line ?? lineAt(cycle) ?? state.line, step: "" };
}

/** A narrow window has room for one of the source and the timeline, so a link must bring up its own. */
export const toPane = (pane) => (narrowWindow.matches ? { pane } : {});
