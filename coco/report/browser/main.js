import { startDetail } from "./detail.js";
import { startHeader } from "./header.js";
import { startKeys } from "./keys.js";
import { startLegend } from "./legend.js";
import { startList } from "./list.js";
import { startPanes } from "./panes.js";
import { startSource } from "./source.js";
import { followAddress } from "./state.js";
import { startTimeline } from "./timeline.js";

// The panes come first, so that the others are drawn at their final size.
const starts = [
  startPanes,
  startHeader,
  startLegend,
  startList,
  startDetail,
  startSource,
  startTimeline,
  startKeys,
];
for (const start of starts) start();
addEventListener("popstate", followAddress);
followAddress();
