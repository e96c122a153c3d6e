// What the colours mean. It names only those that this report uses.

import { byId, h, replace } from "./dom.js";
import { SHARE_COLOURS, toneOf } from "./labels.js";
import { context, findings, standingOf } from "./report.js";
import { endOf, lastCycle, parts } from "./run.js";

const legendItem = (swatch, text) => h("span", {}, h("span", { class: `swatch ${swatch}` }), text);

function toneItems() {
  const mostShares = context.labels.reduce((most, label) => Math.max(most, label.places.length), 0);
  const shareText = (share) =>
    share + SHARE_COLOURS < mostShares ? `share ${share}, ${share + SHARE_COLOURS}, …` : `share ${share}`;
  const tones = [
    ...Array.from({ length: SHARE_COLOURS }, (_, share) => [`tone-${share}`, shareText(share)]),
    ["tone-mixed", "several share numbers"],
    ["tone-mask", "mask, public or other shares"],
    ["tone-none", "no label"],
  ];
  const used = new Set([...context.contents.keys()].map((content) => toneOf(content)));
  if (findings.length && used.has("tone-1")) used.add("tone-mixed");
  return tones.filter(([tone]) => used.has(tone)).map(([tone, text]) => legendItem(tone, text));
}

export function startLegend() {
  const standings = [...new Set(findings.map(standingOf))];
  const hasGaps = parts.length > 1 || parts.some((part) => part.first > 0 || endOf(part) <= lastCycle);
  replace(
    byId("legend"),
    toneItems(),
    parts.length && h("span", {}, h("span", { class: "written" }), "written"),
    standings.map((standing) => legendItem(`round ${standing}`, standing)),
    context.marks.length && legendItem("annotated", "annotation"),
    hasGaps && legendItem("missing", "no timeline kept"),
  );
}
