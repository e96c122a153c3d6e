// A gate's line of RTL, among its neighbours.

import { classes, h } from "./dom.js";
import { excerpts, splitPlace } from "./report.js";

export function rtlExcerpt(place) {
  if (!place) return null;
  const excerpt = excerpts.get(place);
  const row = (text, offset) => {
    const line = excerpt.first + offset;
    const marked = classes({ line: true, blamed: line === splitPlace(place).line });
    return h("div", { class: marked }, h("span", { class: "gutter" }, String(line)), h("span", {}, text));
  };
  return h(
    "div",
    { class: "rtl" },
    h("h4", {}, place),
    excerpt && h("div", { class: "lines", tabindex: 0 }, excerpt.lines.map(row)),
  );
}
