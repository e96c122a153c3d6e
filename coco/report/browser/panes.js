// In a narrow window, the source and the timeline take turns in one place.

import { byId, h, replace } from "./dom.js";
import { sources } from "./report.js";
import { parts } from "./run.js";
import { drawSource } from "./source.js";
import { adjust, state, watch } from "./state.js";
import { drawTimeline } from "./timeline.js";

function paneButton([pane, title]) {
  const button = h("button", { class: "tab", onclick: () => adjust({ pane }) }, title);
  watch(["pane"], () => button.setAttribute("aria-pressed", String(state.pane === pane)));
  return button;
}

/** A hidden pane has no size, so it is drawn again once it shows. */
function drawPanes() {
  drawSource();
  drawTimeline();
}

export function startPanes() {
  addEventListener("resize", drawPanes);
  if (!sources.size || !parts.length) return;
  replace(byId("panes"), Object.entries({ source: "Source", timeline: "Timeline" }).map(paneButton));
  watch(["pane"], () => {
    const wasDrawn = "pane" in document.body.dataset;
    document.body.dataset.pane = state.pane === "timeline" ? "timeline" : "source";
    if (wasDrawn) drawPanes();
  });
}
