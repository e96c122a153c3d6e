// Which files were verified, and how.

import { firstOf } from "./controls.js";
import { report } from "./data.js";
import { code, factRow, facts, listing, listingRow, number, quiet, section } from "./dom.js";
import { CYCLE } from "./report.js";

const FEWEST_FILES = 10;

function optionText(value) {
  if (Array.isArray(value)) return value.join(" ");
  if (value === null || typeof value !== "object") return String(value ?? "");
  return Object.entries(value)
    .map((entry) => entry.join("="))
    .join(" ");
}

export function filesSection() {
  const inputs = report.provenance?.inputs ?? [];
  if (!inputs.length) return section("Files", quiet(`The report names no files beyond ${report.title}.`));
  const [shown, more] = firstOf("files", inputs, FEWEST_FILES);
  const rows = shown.map(({ path, sha256 }) => listingRow({}, code(path), code(sha256)));
  return section("Files", listing("files", ["File", "SHA-256"], rows), more);
}

export function runSection() {
  const { coco, options, netlist, window } = report.provenance ?? {};
  const steps = Object.entries(report.settled).filter(([, settled]) => settled);
  const checked =
    window &&
    `${CYCLE}s ${number(window.first)} to ${number(window.last)}, of ${number(window.total)} in the run`;
  const seconds = `${report.seconds.verify.toFixed(2)} s verifying, ${report.seconds.total.toFixed(2)} s in all`;
  const asked = Object.entries({ ...report.subject, ...options });
  return section(
    "The run",
    facts(
      asked.map(([name, value]) => factRow(name, optionText(value))),
      factRow("checked", checked),
      factRow("netlist", netlist && code(netlist)),
      factRow("settled", steps.map(([step, settled]) => `${number(settled)} ${step}`).join(", ")),
      factRow("time", seconds),
      factRow("coco", coco),
    ),
  );
}
