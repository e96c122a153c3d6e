// Where the values that meet came from: write by write, back to their labels.
// In the state, "2.7" is write 7 of trail 2. `step` is the selected one, and `via` has the chosen side ways.

import { action, disclosure, firstOf, lineIfShown, lineLink, whenUnpacked, wordsOf } from "./controls.js";
import { code, count, h, joined, number, quiet } from "./dom.js";
import { chip, describe, shareName } from "./labels.js";
import { CYCLE, context } from "./report.js";
import { adjust, go, state, toCycle, toPane } from "./state.js";

const FEWEST_STEPS = 4;

/** The indices of the writes from a trail's value to a label. */
function wayOf(writes, trail) {
  const chosen = new Set(wordsOf(state.via));
  const way = [0];
  for (let { reads } = writes[0]; reads.length; { reads } = writes[way.at(-1)]) {
    way.push(reads.find((read) => chosen.has(`${trail}.${read}`)) ?? reads[0]);
  }
  return way;
}

function toStep(write, step) {
  const line = lineIfShown(write.code ?? context.labels[write.label]) ?? state.line;
  return { ...toCycle(write.cycle ?? 0, line), step };
}

function stepLink(write, step) {
  let when = `${CYCLE} ${number(write.cycle ?? 0)}`;
  if (write.cycle === null) when = "at the entry";
  if (write.cycle < 0) when = "before the start";
  return action(when, () => go({ ...toStep(write, step), ...toPane("timeline") }), step);
}

function sideWays(writes, trail, { reads }, taken) {
  const siblings = reads.map((read) => `${trail}.${read}`);
  const follow = (read) => {
    const others = wordsOf(state.via).filter((word) => !siblings.includes(word));
    go({ via: [...others, `${trail}.${read}`].join(" "), ...toStep(writes[read], `${trail}.${read}`) });
  };
  const sides = reads
    .filter((read) => read !== taken)
    .map((read) => [
      action(`follow ${writes[read].place}`, () => follow(read)),
      " ",
      chip(writes[read].content),
    ]);
  return sides.length && h("span", { class: "sides" }, "It also reads: ", joined(sides));
}

function deed(write) {
  const label = context.labels[write.label];
  if (label)
    return [lineLink(label), " ", h("b", {}, "Label: "), chip(write.content), " in ", code(write.place)];
  const instruction = write.code && [lineLink(write.code), " ", code(write.code.text), " "];
  return [instruction, h("span", { class: "result" }, "→ ", code(write.place), " ", chip(write.content))];
}

function stepItem(writes, trail, index, next) {
  const [write, step] = [writes[index], `${trail}.${index}`];
  return h(
    "li",
    { "aria-current": state.step === step && "step" },
    stepLink(write, step),
    h("span", {}, deed(write), sideWays(writes, trail, write, next)),
  );
}

const gapItem = (...children) => h("li", { class: "gap" }, children);

function trailView({ writes, share }, trail) {
  const title = `${share ? shareName(share) : describe(writes[0].content)} in ${writes[0].place}`;
  const way = wayOf(writes, trail);
  const position = way.findIndex((index) => state.step === `${trail}.${index}`);
  const items = way.map((index, at) => [
    stepItem(writes, trail, index, way[at + 1]),
    writes[index].left_out &&
      gapItem(`The report leaves out ${count(writes[index].left_out, "write")} here.`),
  ]);
  const [first, more] = firstOf(`trail${trail}`, items.slice(0, -2), Math.max(FEWEST_STEPS, position + 2));
  const mover = (text, to) => {
    const onclick = () => adjust(toStep(writes[way[to]], `${trail}.${way[to]}`));
    return h("button", { onclick, disabled: !(to in way), "data-key": `${text}${trail}` }, text);
  };
  return h(
    "div",
    { class: "trail", role: "group", "aria-label": title },
    h(
      "div",
      { class: "head" },
      h("b", {}, title),
      mover("Step back", position + 1),
      mover("Forward", position - 1),
    ),
    h("ol", {}, first, more && gapItem(more), items.slice(-2)),
  );
}

export function trailsOf(finding) {
  const body = () => [
    whenUnpacked(finding.trails, (trails) => trails.map(trailView)),
    quiet("Each trail runs from the last write back to a label, through the operands that hold its share."),
  ];
  return finding.trails && disclosure("trails", "Trace each share back to its label", body);
}
