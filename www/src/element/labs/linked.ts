/** A table whose cells each open an experiment. Its types mirror src/lab/linked_table.rs. */

import type { TemplateResult } from "lit-html";
import type { Swatch } from "../../runtime/model.js";
import type { Spec } from "../../types.js";
import type { Theme } from "../parts.js";
import { html, lineSample } from "./borrowed.js";

interface Cell {
  value: string;
  details: string[];
  mark: string | null;
  is_best: boolean;
  keys: object;
}

interface Row {
  name: string;
  spec: object;
  cells: Cell[];
}

export interface LinkedTable {
  headlines: string[];
  heading: string;
  columns: { name: string; swatch: Swatch }[];
  rows: Row[];
}

export interface LinkedHost {
  theme(): Theme;
  open(spec: Spec): void;
}

export function linkedMarkup({ headlines, heading, columns, rows }: LinkedTable, host: LinkedHost): TemplateResult {
  const cell = ({ name, spec, cells }: Row, column: string, index: number): TemplateResult => {
    const shown = cells[index];
    if (!shown) return html`<td class="pending">…</td>`;
    const { value, details, mark, is_best, keys } = shown;
    return html`<td>
      <button title="The runs of ${column} on ${name}" @click=${() => host.open({ ...spec, ...keys } as Spec)}>
        <span class="value ${is_best ? "best" : ""}">${value} <span class="standing ${mark}">${mark}</span></span>
        ${details.map((detail) => html`<small>${detail}</small>`)}
      </button>
    </td>`;
  };
  const row = (row: Row): TemplateResult =>
    html`<tr><th scope="row">${row.name}</th>${columns.map(({ name }, index) => cell(row, name, index))}</tr>`;
  return html`<div class="headlines" role="status">${headlines.map((headline) => html`<p>${headline}</p>`)}</div>
    <div class="linked" tabindex="0"><table>
      <thead><tr>
        <th scope="col">${heading}</th>
        ${columns.map(({ name, swatch }) => html`<th scope="col">${lineSample(host.theme(), swatch)}${name}</th>`)}
      </tr></thead>
      <tbody>${rows.map(row)}</tbody>
    </table></div>`;
}
