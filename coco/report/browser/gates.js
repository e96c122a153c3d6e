// Draws the gates through which the shares meet: the flops on the left, the probe on the right.

import { code, h, replace, svg } from "./dom.js";
import { describeChange, toneOf } from "./labels.js";
import { rtlExcerpt } from "./rtl.js";

const [COLUMN, ROW, BOX, MARGIN] = [62, 62, 140, 12];
const AND = "M-14 -14H0A14 14 0 0 1 0 14H-14Z";
const OR = "M-16 -14Q4 -14 14 0Q4 14 -16 14Q-8 0 -16 -14Z";
const XOR = `${OR}M-20 -14Q-12 0 -20 14Q-12 0 -20 -14`;
const BUFFER = "M-14 -11L14 0L-14 11Z";
const BUBBLE = "M14 0a3 3 0 1 0 6 0a3 3 0 1 0 -6 0";
const SHAPES = new Map([
  ["and", AND],
  ["nand", AND + BUBBLE],
  ["or", OR],
  ["nor", OR + BUBBLE],
  ["xor", XOR],
  ["xnor", XOR + BUBBLE],
  ["buf", BUFFER],
  ["not", BUFFER + BUBBLE],
  ["mux", "M-14 -17L14 -9V9L-14 17Z"],
]);

const clipped = (text, length) => (text.length > length ? `${text.slice(0, length - 1)}…` : text);
const tail = (text, length) => (text.length > length ? `…${text.slice(1 - length)}` : text);

/** Each followed cell gets a position, and all that reaches it. A side input takes no room. */
function layOut(gates) {
  const spots = [];
  let rows = 0;
  const visit = (index, depth) => {
    const gate = gates[index];
    const inputs = gate.inputs.filter((it) => !gates[it].aside).map((it) => visit(it, depth + 1));
    const row = inputs.length ? (inputs[0].row + inputs.at(-1).row) / 2 : rows++;
    const carried = new Set(
      inputs.length ? inputs.flatMap((it) => [...it.carried]) : [gate.before, gate.now],
    );
    spots[index] = { depth, row, carried };
    return spots[index];
  };
  visit(0, 0);
  const deepest = Math.max(...spots.filter(Boolean).map((it) => it.depth));
  for (const spot of spots.filter(Boolean)) {
    Object.assign(spot, { x: MARGIN + BOX + (deepest - spot.depth) * COLUMN, y: (spot.row + 0.5) * ROW + 8 });
  }
  return { spots, width: spots[0].x + 84, height: rows * ROW + 16 };
}

/** Followed inputs enter in the order of their rows, so that no wires cross. */
function wires(gates, spots, index) {
  const { x, y } = spots[index];
  const { inputs } = gates[index];
  return inputs.map((input, pin) => {
    const at = y + (inputs.length > 1 ? (pin / (inputs.length - 1) - 0.5) * 18 : 0);
    const [gate, from] = [gates[input], spots[input]];
    if (from) {
      const d = `M${from.x} ${from.y}H${x - 36}V${at}H${x - 8}`;
      return svg("path", { class: `wire ${toneOf(...from.carried)}`, d });
    }
    const isAbove = at < y;
    const end = y + (isAbove ? -20 : 20);
    return svg(
      "g",
      { class: `aside ${toneOf(gate.before, gate.now)}` },
      svg("title", {}, `${gate.net}: ${describeChange(gate)}`),
      svg("path", { d: `M${x - 8} ${at}H${x - 26}V${end}` }),
      svg("text", { x: x - 30, y: end + (isAbove ? -2 : 9) }, clipped(describeChange(gate), 9)),
    );
  });
}

function symbol(gate) {
  if (SHAPES.has(gate.kind)) return svg("path", { class: "body", d: SHAPES.get(gate.kind) });
  return [
    svg("rect", { class: "body", x: -BOX, y: -20, width: BOX, height: 40, rx: 5 }),
    svg("text", { class: "name", x: 8 - BOX, y: -4 }, tail(gate.holder ?? gate.net, 18)),
    svg("text", { x: 8 - BOX, y: 12 }, clipped(describeChange(gate), 19)),
  ];
}

function caption(gate) {
  const kind = SHAPES.has(gate.kind) ? gate.kind.toUpperCase() : gate.kind;
  return [h("p", {}, `${kind} `, code(gate.net), ` holds ${describeChange(gate)}`), rtlExcerpt(gate.rtl)];
}

/** Choosing a gate shows its net and its RTL line below the drawing. */
export function gateDrawing(gates) {
  const { spots, width, height } = layOut(gates);
  const below = h("figcaption");
  const cells = spots.map(({ x, y, carried }, index) =>
    svg(
      "g",
      {
        class: `gate ${toneOf(...carried)}`,
        transform: `translate(${x} ${y})`,
        tabindex: 0,
        onfocus: () => choose(index),
      },
      svg("title", {}, gates[index].net),
      symbol(gates[index]),
    ),
  );
  function choose(index) {
    cells.forEach((cell, at) => {
      cell.classList.toggle("chosen", at === index);
    });
    replace(below, caption(gates[index]));
  }
  choose(0);
  const { x, y } = spots[0];
  const picture = svg(
    "svg",
    { width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": "Gates" },
    spots.map((_, index) => wires(gates, spots, index)),
    svg("path", { class: "probe", d: `M${x} ${y}h30a4 4 0 1 0 8 0a4 4 0 1 0 -8 0` }),
    svg("text", { class: "probe", x: x + 43, y: y + 4 }, "probe"),
    cells,
  );
  // A wide drawing shrinks a little to fit, and then scrolls.
  picture.style.minWidth = `${Math.round(width * 0.7)}px`;
  return h("figure", { class: "gates" }, h("div", { class: "canvas" }, picture), below);
}
