// The causes that are new, gone or unchanged since an earlier report.

import { findingLink, firstOf, lineLink } from "./controls.js";
import { report } from "./data.js";
import { callout, code, h, joined, listing, listingRow, number, quiet, section } from "./dom.js";
import { headlineOf } from "./finding.js";
import { baseName, sources, splitPlace } from "./report.js";

const FEWEST_CAUSES = 50;

function changedRow(cause, isOld) {
  const isToday = (place) => !isOld && sources.has(splitPlace(place).file);
  const places = cause.places.map((place) =>
    isToday(place) ? lineLink(splitPlace(place)) : code(baseName(place)),
  );
  return listingRow(
    {},
    isOld ? `old ${cause.status} ${cause.number}` : findingLink(cause.number - 1),
    headlineOf(cause, `${isOld ? "old" : "cause"}${cause.number}`),
    joined(places),
  );
}

function groupSection({ title, is_old, causes }, index) {
  const [shown, more] = firstOf(`group${index}`, causes, FEWEST_CAUSES);
  const rows = shown.map((cause) => changedRow(cause, is_old));
  const columns = ["Cause", "What", is_old ? "Where it was" : "Where"];
  return section(`${title}: ${number(causes.length)}`, listing("changed", columns, rows), more);
}

export function changesView() {
  const { changes } = report;
  return [
    h("h2", {}, "Changes since the earlier report"),
    quiet(`That was of ${changes.title}, and its verdict was ${changes.verdict}.`),
    callout(changes.new.length ? "leak" : report.verdict, `Causes: ${changes.tally}.`),
    changes.caveats.map((caveat) => callout("unproven", caveat)),
    changes.groups.map(groupSection),
  ];
}
