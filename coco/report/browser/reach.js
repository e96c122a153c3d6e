// The gates and the cycles that a finding reaches.

import { cycleLink, disclosure, firstOf, someOf, whenUnpacked } from "./controls.js";
import { code, count, h, number, quiet } from "./dom.js";
import { CYCLE, GATE } from "./report.js";

const [FEWEST_NETS, FEWEST_SPANS] = [500, 8];

const spanLink = ([first, last]) => cycleLink(first, first === last ? `${first}` : `${first}–${last}`);
const inJsonOnly = (rest) => rest > 0 && quiet(`The JSON report lists ${number(rest)} more.`);

function netRow([net, spans, total], index) {
  const cycles = someOf(`net${index}`, spans, FEWEST_SPANS, spanLink);
  return h("tr", {}, h("td", {}, code(net)), h("td", {}, cycles, inJsonOnly(total - spans.length)));
}

export function reachOf(finding) {
  const table = (nets) => {
    const [shown, more] = firstOf("nets", nets, FEWEST_NETS);
    return [h("table", {}, shown.map(netRow)), more || inJsonOnly(finding.gate_count - nets.length)];
  };
  const pairs = count(finding.pair_count, `${GATE}/${CYCLE} pair`);
  const title = `It reaches ${count(finding.gate_count, GATE)}, in ${pairs}`;
  return finding.gate_count && disclosure("reach", title, () => whenUnpacked(finding.pairs, table));
}
