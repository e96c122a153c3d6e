// Shares in words and in colours.

import { h } from "./dom.js";
import { context } from "./report.js";

export const SHARE_COLOURS = 4;
const subscript = (value) => String(value).replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);

/** A circuit's secrets have only numbers, so their shares go by their signals. */
export function shareName([index, share]) {
  const label = context.labels[index];
  return label.has_only_numbers ? label.places[share] : label.name + subscript(share);
}

export const isLabelled = (index) => index > 1;

/** Such as `a₀`, or `f(a₀, b₁, mask)`. Contents 0 and 1 are those concrete bits. */
export function describe(index) {
  if (!isLabelled(index)) return String(index);
  const content = context.contents[index];
  const others = [content.other_shares && "shares", content.random && "mask", content.public && "public"];
  const parts = [...content.shares.map(shareName), ...others.filter(Boolean)].join(", ");
  return content.computed ? `f(${parts})` : parts;
}

export function describeChange({ before, now }) {
  return before === now ? describe(now) : `${describe(before)} → ${describe(now)}`;
}

/** The class that colours some contents together: by their share's number, if they have only one. */
export function toneOf(...indices) {
  const labelled = indices.filter(isLabelled).map((index) => context.contents[index]);
  const numbers = new Set(labelled.flatMap((content) => content.shares.map(([, share]) => share)));
  if (numbers.size > 1) return "tone-mixed";
  if (numbers.size) return `tone-${[...numbers][0] % SHARE_COLOURS}`;
  return labelled.length ? "tone-mask" : "tone-none";
}

export const chip = (content) => h("span", { class: `chip ${toneOf(content)}` }, describe(content));
