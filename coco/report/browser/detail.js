// The main pane, which shows one view at a time.

import { changesView } from "./changes.js";
import { byId, replace, reveal } from "./dom.js";
import { findingView } from "./finding.js";
import { overviewView } from "./overview.js";
import { repairView } from "./repair.js";
import { selectedFinding, state, watch } from "./state.js";
import { unprovenView } from "./unproven.js";

const VIEW_MAKERS = {
  finding: () => findingView(selectedFinding(), state.finding),
  overview: overviewView,
  changes: changesView,
  repair: repairView,
  unproven: unprovenView,
};

let drawnView = null;

/** When only a part of the view opens or moves, the reader's place and focus stay. */
function drawDetail() {
  const [pane, view] = [byId("detail"), `${state.view} ${state.finding}`];
  const canvases = () => [...pane.querySelectorAll(".canvas")];
  const isSame = view === drawnView;
  const [top, lefts] = isSame ? [pane.scrollTop, canvases().map((canvas) => canvas.scrollLeft)] : [0, []];
  const focused = pane.contains(document.activeElement) ? document.activeElement : null;
  drawnView = view;
  replace(pane, VIEW_MAKERS[state.view]()).scrollTop = top;
  canvases().forEach((canvas, index) => {
    canvas.scrollLeft = lefts[index] ?? canvas.scrollWidth;
  });
  const keyed = [...pane.querySelectorAll("[data-key]:not(:disabled)")];
  const successor = isSame && keyed.find((element) => element.dataset.key === focused?.dataset.key);
  if (focused) (successor || pane).focus({ preventScroll: true });
}

function revealStep() {
  const step = byId("detail").querySelector("[aria-current=step]");
  if (step) reveal(step, byId("detail"));
}

export function startDetail() {
  watch(["view", "finding", "open", "gate", "via", "step"], drawDetail);
  watch(["step"], revealStep);
}
