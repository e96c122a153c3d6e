// Unpacks what coco/report/page has packed into the page.

import { byId } from "./dom.js";

function inflated(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Response(new Response(bytes).body.pipeThrough(new DecompressionStream("gzip")));
}

export const unpacked = (base64) => inflated(base64).json();

function readReport() {
  const { textContent, dataset } = byId("data");
  return dataset.encoding === "json" ? JSON.parse(textContent) : unpacked(textContent);
}

const [allNumbers, storedReport] = await Promise.all([
  inflated(byId("numbers").textContent).arrayBuffer(),
  readReport(),
]);
export const report = storedReport;

const ARRAY_TYPES = { 1: Int8Array, 2: Int16Array, 4: Int32Array };
const summed = new WeakMap();

/** A list is stored as its differences, and is summed when it is first needed. */
export function numbersOf(packed) {
  if (!summed.has(packed)) {
    const [offset, length, width] = packed;
    const numbers = new Int32Array(new ARRAY_TYPES[width](allNumbers, offset, length));
    for (let index = 1; index < length; index++) numbers[index] += numbers[index - 1];
    summed.set(packed, numbers);
  }
  return summed.get(packed);
}

/** Changes are two lists: rising cycles, and the value from each on. This finds the last up to a cycle, or -1. */
export function lastChange([packedCycles], cycle) {
  const cycles = numbersOf(packedCycles);
  let [low, high] = [0, cycles.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (cycles[middle] <= cycle) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

export const valueAt = (changes, cycle) => numbersOf(changes[1])[lastChange(changes, cycle)] ?? 0;
export const changesIn = (changes, cycle) => numbersOf(changes[0])[lastChange(changes, cycle)] === cycle;
