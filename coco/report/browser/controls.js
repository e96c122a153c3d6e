// Links and switches. Each only changes the state, so the address holds its effect.

import { unpacked } from "./data.js";
import { code, h, joined, number, replace } from "./dom.js";
import { baseName, CYCLE, findings, joinPlace, sources, standingOf } from "./report.js";
import { addressWith, adjust, go, state, toCycle, toFinding, toPane } from "./state.js";

/** Each click on "more" shows this many times as much. */
const GROWTH = 20;

/** Its address is renewed before it can be copied, since it keeps the rest of the view. */
export function viewLink(changes, attributes, ...children) {
  const renew = (event) => event.currentTarget.setAttribute("href", addressWith(changes));
  const follow = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(changes);
  };
  const handlers = { onclick: follow, onpointerenter: renew, onfocus: renew };
  return h("a", { href: addressWith(changes), ...handlers, ...attributes }, children);
}

export function findingLink(index) {
  const finding = findings[index];
  const text = `${finding.status} ${index + 1}`;
  return viewLink(toFinding(index), { class: `link toned ${standingOf(finding)}` }, text);
}

/** `key` lets the button keep the focus when its view is drawn anew. */
export function action(text, onclick, key) {
  return h("button", { class: "link", onclick, "data-key": key }, text);
}

export function cycleLink(cycle, text = `${CYCLE} ${number(cycle)}`, line = undefined) {
  return action(text, () => go({ ...toCycle(cycle, line), ...toPane("timeline") }));
}

export const lineIfShown = (place) => (sources.has(place?.file) && place.line ? joinPlace(place) : undefined);

export function lineLink(place) {
  if (!place.file) return place.pc !== undefined && code(`0x${place.pc.toString(16)}`);
  const [text, line] = [`${baseName(place.file)}:${place.line}`, lineIfShown(place)];
  return line ? action(text, () => go({ line, ...toPane("source") })) : text;
}

export const wordsOf = (text) => text.split(" ").filter(Boolean);
export const timesOpened = (id) => wordsOf(state.open).filter((word) => word === id).length;
const openOnceMore = (id) => adjust({ open: [...wordsOf(state.open), id].join(" ") });

export function toggle(id) {
  const others = wordsOf(state.open).filter((word) => word !== id);
  adjust({ open: (timesOpened(id) ? others : [...others, id]).join(" ") });
}

export function disclosure(id, title, body) {
  const onclick = (event) => {
    event.preventDefault();
    toggle(id);
  };
  const isOpen = timesOpened(id) > 0;
  return h("details", { open: isOpen }, h("summary", { onclick, "data-key": id }, title), isOpen && body());
}

/** Returns the first items, and a button for more if any are left. */
export function firstOf(id, items, fewest) {
  const shown = items.slice(0, fewest * GROWTH ** timesOpened(id));
  const rest = items.length - shown.length;
  return [shown, rest > 0 && action(`(${number(rest)} more)`, () => openOnceMore(id), id)];
}

export function someOf(id, items, fewest, drawn = (item) => item) {
  const [shown, more] = firstOf(id, items, fewest);
  return [joined(shown.map((item) => drawn(item))), more && [" ", more]];
}

const unpackedValues = new Map();

/** Draws a packed value as soon as it is unpacked, and from then on at once. */
export function whenUnpacked(packed, drawn) {
  if (unpackedValues.has(packed)) return drawn(unpackedValues.get(packed));
  const place = h("div");
  unpacked(packed).then((value) => {
    unpackedValues.set(packed, value);
    replace(place, drawn(value));
  });
  return place;
}
