import { byId, replace } from "./dom.js";
import { findingView } from "./finding.js";
import { startHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { startList } from "./list.js";
import { overviewView } from "./overview.js";
import { startSource } from "./source.js";
import { followAddress, selectedFinding, state, watch } from "./state.js";
import { startTimeline } from "./timeline.js";

watch(["finding"], () => {
  const finding = selectedFinding();
  replace(byId("detail"), finding ? findingView(finding, state.finding) : overviewView()).scrollTop = 0;
  for (const canvas of document.querySelectorAll(".canvas")) canvas.scrollLeft = canvas.scrollWidth;
});

for (const start of [startHeader, startList, startSource, startTimeline, startKeys]) start();
addEventListener("hashchange", followAddress);
followAddress();
