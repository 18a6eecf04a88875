/** The benchmark page: it runs each case in turn, and adds its table. `make bench` presses the same button. */

import { drag, hugeSweep, newFormula } from "./cases/latency.js";
import type { Case, Table } from "./cases/measure.js";
import { kernels, suggestions } from "./cases/methods.js";
import { networks, presets } from "./cases/networks.js";
import { sweeps } from "./cases/sweeps.js";
import { setUpTheme } from "./chrome.js";

const CASES: Record<string, Case> = {
  sweeps: () => sweeps([]),
  networks: () => networks([]),
  presets,
  huge: hugeSweep,
  drag,
  formula: newFormula,
  kernels,
  suggestions,
};

const button = document.querySelector("#run") as HTMLButtonElement;
const status = document.querySelector("#status") as HTMLElement;
const results = document.querySelector("#results") as HTMLElement;

function show({ title, columns, rows }: Table): void {
  const heading = document.createElement("h2");
  const frame = document.createElement("div");
  const table = document.createElement("table");
  heading.textContent = title;
  const head = table.createTHead().insertRow();
  for (const column of columns)
    head.append(Object.assign(document.createElement("th"), { textContent: column, scope: "col" }));
  const body = table.createTBody();
  for (const cells of rows) {
    const row = body.insertRow();
    for (const cell of cells) row.insertCell().textContent = cell;
  }
  frame.append(table);
  results.append(heading, frame);
}

button.addEventListener("click", async () => {
  const only = new URLSearchParams(location.search).get("only")?.split(",");
  const chosen = Object.entries(CASES).filter(([name]) => only?.includes(name) ?? true);
  button.disabled = true;
  results.replaceChildren();
  for (const [index, [name, measure]] of chosen.entries()) {
    status.textContent = `Running ${index + 1} of ${chosen.length}. Keep this tab in front.`;
    try {
      for (const table of await measure()) show(table);
    } catch (error) {
      show({ title: `The case “${name}” failed`, columns: ["Cause"], rows: [[(error as Error).message]] });
    }
  }
  status.textContent = "Done.";
  button.disabled = false;
});
setUpTheme();
