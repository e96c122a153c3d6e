// A witness in plain words.

import { code, count, h, joined, number } from "./dom.js";
import { CYCLE, isInstructionLevel } from "./report.js";
import { goToCycle } from "./state.js";

const MOST_NAMED = 12;
const percent = (probability) => `${Number((100 * probability).toPrecision(3))}%`;

function some(items) {
  const rest = items.length - MOST_NAMED;
  return joined([...items.slice(0, MOST_NAMED), ...(rest > 0 ? [`and ${number(rest)} more`] : [])]);
}

const assignment = (pairs) => some(pairs.map(([name, value]) => code(`${name} = ${value}`)));

function observed(bit) {
  const preposition = isInstructionLevel ? "after" : "in";
  const when = bit.cycle < 0 ? `before ${CYCLE} 0` : `${preposition} ${CYCLE} ${number(bit.cycle)}`;
  return [
    bit.holder && !isInstructionLevel
      ? ["a bit of ", h("code", { title: bit.net }, bit.holder)]
      : code(bit.net),
    " ",
    h("button", { class: "link", onclick: () => goToCycle(bit.cycle) }, when),
    bit.phase && ` (clock ${bit.phase})`,
    bit.captured && ", as it was before it was reset or opened",
  ];
}

function chance(pairs, probability) {
  const bar = h("meter", { min: 0, max: 1, value: probability });
  return h(
    "tr",
    {},
    h("td", {}, "if ", assignment(pairs)),
    h("td", {}, bar),
    h("td", {}, percent(probability)),
  );
}

export function witnessInWords(witness, probes) {
  const differs = ([name]) => witness.secrets[0][name] !== witness.secrets[1][name];
  const sides = witness.secrets.map((it) => Object.entries(it));
  const given = [...sides[0].filter((it) => !differs(it)), ...Object.entries(witness.public)].filter(
    (it) => it[1],
  );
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
      probes > 1 ? "Together the probes see " : "The probe sees ",
      some(witness.bits.map(observed)),
      witness.bits.length > 1
        ? ". Their XOR is 1 with this probability:"
        : ". It is 1 with this probability:",
    ),
    h(
      "table",
      { class: "chances" },
      sides.map((pairs, side) => chance(pairs.filter(differs), witness.probabilities[side])),
    ),
    given.length && h("p", {}, "That is given ", assignment(given), ", and all else 0."),
    h("p", {}, `The bias is ${Number(witness.bias.toPrecision(3))} (${method}). ${effort}`),
  ];
}
