// A witness in plain words.

import { cycleLink, someOf } from "./controls.js";
import { code, count, h, number } from "./dom.js";
import { CYCLE, isInstructionLevel } from "./report.js";

const MOST_NAMED = 12;
const percent = (probability) => `${Number((100 * probability).toPrecision(3))}%`;

function observed(bit) {
  const preposition = isInstructionLevel ? "after" : "in";
  const when = bit.cycle < 0 ? `before ${CYCLE} 0` : `${preposition} ${CYCLE} ${number(bit.cycle)}`;
  return [
    bit.holder && !isInstructionLevel
      ? ["a bit of ", h("code", { title: bit.net }, bit.holder)]
      : code(bit.net),
    " ",
    cycleLink(bit.cycle, when),
    bit.phase && ` (clock ${bit.phase})`,
    bit.captured && ", as it was before it was reset or opened",
  ];
}

function chance(condition, probability) {
  const bar = h("meter", { min: 0, max: 1, value: probability, "aria-label": "probability" });
  return h("tr", {}, h("td", {}, "if ", condition), h("td", {}, bar), h("td", {}, percent(probability)));
}

export function witnessInWords({ witness, probes, secret_names }) {
  const names = new Map(secret_names);
  const assignment = (id, pairs) =>
    someOf(id, pairs, MOST_NAMED, ([name, value]) => code(`${names.get(name) ?? name} = ${value}`));
  const differs = ([name]) => witness.secrets[0][name] !== witness.secrets[1][name];
  const sides = witness.secrets.map(Object.entries);
  const fixed = [...sides[0].filter((pair) => !differs(pair)), ...Object.entries(witness.public)];
  const given = fixed.filter(([, value]) => value);
  const effort =
    witness.bias === 1
      ? "One observation without noise tells the two apart."
      : `Telling the two apart takes on the order of ${count(Math.ceil(witness.bias ** -2), "observation")} without noise.`;
  const method =
    witness.method === "exact" ? "exact" : `from ${number(witness.samples ?? 0)} samples each, at p < 1e-12`;
  return [
    h(
      "p",
      {},
      probes.length > 1 ? "Together the probes see " : "The probe sees ",
      someOf("bits", witness.bits, MOST_NAMED, observed),
      witness.bits.length > 1
        ? ". Their XOR is 1 with this probability:"
        : ". It is 1 with this probability:",
    ),
    h(
      "table",
      { class: "chances" },
      sides.map((pairs, side) =>
        chance(assignment("cases", pairs.filter(differs)), witness.probabilities[side]),
      ),
    ),
    given.length && h("p", {}, "That is given ", assignment("given", given), ", and all else 0."),
    h("p", {}, `The bias is ${Number(witness.bias.toPrecision(3))} (${method}). ${effort}`),
  ];
}
