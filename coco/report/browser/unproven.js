// The causes that have neither a proof nor a witness, by their source line.

import { findingLink, firstOf, lineLink, someOf } from "./controls.js";
import { code, h, listing, listingRow, number, quiet } from "./dom.js";
import { CYCLE, findings, GATE, joinPlace, linesOf, sources } from "./report.js";

const FEWEST_LINES = 100;

/** A cause counts for the line of its last instruction, or else for its probe. */
function unprovenByLine() {
  const indices = [...findings.keys()].filter((index) => findings[index].status === "unproven");
  const placeOf = (index) => linesOf(findings[index]).at(-1);
  const keyOf = (index) => (placeOf(index) ? joinPlace(placeOf(index)) : findings[index].probes[0].net);
  const lines = [...Map.groupBy(indices, keyOf)].map(([key, own]) => ({ key, own, place: placeOf(own[0]) }));
  return lines.sort((one, other) => one.key.localeCompare(other.key, "en", { numeric: true }));
}

function unprovenRow({ key, own, place }, row) {
  const text = place && (sources.get(place.file)?.[place.line - 1] ?? place.text);
  const pairs = own.reduce((sum, index) => sum + Math.max(1, findings[index].pair_count), 0);
  return listingRow(
    {},
    place ? lineLink(place) : code(key),
    text && code(text.trim()),
    someOf(`causes${row}`, own, 4, findingLink),
    number(pairs),
  );
}

export function unprovenView() {
  const [shown, more] = firstOf("lines", unprovenByLine(), FEWEST_LINES);
  return [
    h("h2", {}, "Unproven, by source line"),
    quiet("coco found neither a proof nor a witness for these lines. They may well be secure."),
    listing("doubts", ["Line", "Source", "Causes", `${GATE}/${CYCLE} pairs`], shown.map(unprovenRow)),
    more,
  ];
}
