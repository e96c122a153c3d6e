// Draws the gates through which the shares meet: the flops on the left, the probe on the right.

import { code, h, svg } from "./dom.js";
import { describeChange, toneOf } from "./labels.js";
import { rtlExcerpt } from "./rtl.js";
import { adjust, state } from "./state.js";

const [COLUMN, ROW, BOX, MARGIN] = [72, 66, 140, 12];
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

// As in gates.css.
const NAME_FONT = `600 11px ${getComputedStyle(document.documentElement).getPropertyValue("--mono")}`;
const [VALUE_FONT, ASIDE_FONT] = ["12px system-ui, sans-serif", "11px system-ui, sans-serif"];
const LONGEST_LABEL = 60;
const ruler = document.createElement("canvas").getContext("2d");

/** Shortens a text until it fits a width, so that it cannot run into its neighbours. */
function fitted(text, width, font, keepsEnd = false) {
  ruler.font = font;
  let shown = text;
  for (
    let kept = Math.min(text.length, LONGEST_LABEL);
    kept && ruler.measureText(shown).width > width;
    kept--
  ) {
    shown = keepsEnd ? `…${text.slice(-kept)}` : `${text.slice(0, kept)}…`;
  }
  return shown;
}

/** Each followed cell gets a position, and all that reaches it. A side input takes no room. */
function layOut(gates) {
  const spots = [];
  let rows = 0;
  const visit = (index, depth) => {
    const gate = gates[index];
    const inputs = gate.inputs.filter((input) => !gates[input].aside).map((input) => visit(input, depth + 1));
    const row = inputs.length ? (inputs[0].row + inputs.at(-1).row) / 2 : rows++;
    const carried = new Set(
      inputs.length ? inputs.flatMap((spot) => [...spot.carried]) : [gate.before, gate.now],
    );
    spots[index] = { depth, row, carried };
    return spots[index];
  };
  visit(0, 0);
  const deepest = Math.max(...spots.filter(Boolean).map((spot) => spot.depth));
  for (const spot of spots.filter(Boolean)) {
    Object.assign(spot, { x: MARGIN + BOX + (deepest - spot.depth) * COLUMN, y: (spot.row + 0.5) * ROW + 8 });
  }
  return { spots, width: spots[0].x + 84, height: rows * ROW + 16 };
}

/** The inputs that are not followed leave a gate upwards or downwards. Those on one side share a label. */
function stub(sides, { x, y }, direction) {
  const end = y + 22 * direction;
  const tone = toneOf(...sides.flatMap(({ gate }) => [gate.before, gate.now]));
  const text = sides.map(({ gate }) => describeChange(gate)).join("; ");
  return svg(
    "g",
    { class: `aside ${tone}` },
    svg("title", {}, sides.map(({ gate }) => `${gate.net}: ${describeChange(gate)}`).join("\n")),
    svg("path", { d: sides.map(({ height }) => `M${x - 8} ${height}H${x - 26}V${end}`).join("") }),
    svg("text", { x: x - 31, y: end + (direction < 0 ? -1 : 8) }, fitted(text, COLUMN - 8, ASIDE_FONT)),
  );
}

/** Followed inputs enter in the order of their rows, so that no wires cross. */
function wires(gates, spots, index) {
  const { x, y } = spots[index];
  const { inputs } = gates[index];
  const pins = inputs.map((input, pin) => ({
    gate: gates[input],
    from: spots[input],
    height: y + (inputs.length > 1 ? (pin / (inputs.length - 1) - 0.5) * 18 : 0),
  }));
  const wire = ({ from, height }) =>
    svg("path", {
      class: `wire ${toneOf(...from.carried)}`,
      d: `M${from.x} ${from.y}H${x - 36}V${height}H${x - 8}`,
    });
  const sides = Map.groupBy(
    pins.filter((pin) => !pin.from),
    (pin) => (pin.height < y ? -1 : 1),
  );
  return [
    pins.filter((pin) => pin.from).map(wire),
    [...sides].map(([direction, own]) => stub(own, spots[index], direction)),
  ];
}

function symbol(gate) {
  if (SHAPES.has(gate.kind)) return svg("path", { class: "body", d: SHAPES.get(gate.kind) });
  return [
    svg("rect", { class: "body", x: -BOX, y: -20, width: BOX, height: 40, rx: 5 }),
    svg(
      "text",
      { class: "name", x: 8 - BOX, y: -4 },
      fitted(gate.holder ?? gate.net, BOX - 16, NAME_FONT, true),
    ),
    svg("text", { x: 8 - BOX, y: 12 }, fitted(describeChange(gate), BOX - 16, VALUE_FONT)),
  ];
}

function caption(gate) {
  const kind = SHAPES.has(gate.kind) ? gate.kind.toUpperCase() : gate.kind;
  return [h("p", {}, `${kind} `, code(gate.net), ` holds ${describeChange(gate)}`), rtlExcerpt(gate.rtl)];
}

/** Choosing a gate shows its net and its RTL line below the drawing. */
export function gateDrawing(gates, probe) {
  const { spots, width, height } = layOut(gates);
  const keyOf = (index) => `${probe}.${index}`;
  const chosen = Math.max(
    0,
    spots.findIndex((spot, index) => spot && state.gate === keyOf(index)),
  );
  const cells = spots.map(({ x, y, carried }, index) =>
    svg(
      "g",
      {
        class: `gate ${toneOf(...carried)}`,
        transform: `translate(${x} ${y})`,
        role: "button",
        tabindex: 0,
        "aria-pressed": String(index === chosen),
        "data-key": `gate${keyOf(index)}`,
        onclick: () => adjust({ gate: keyOf(index) }),
        onkeydown: (event) => event.key === "Enter" && adjust({ gate: keyOf(index) }),
      },
      svg("title", {}, gates[index].net),
      symbol(gates[index]),
    ),
  );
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
  picture.style.minWidth = `${Math.round(width * 0.85)}px`;
  return h(
    "figure",
    { class: "gates" },
    h("div", { class: "canvas" }, picture),
    h("figcaption", {}, caption(gates[chosen])),
  );
}
