/** Figures that only these labs have: a text's tokens, a report's files, excerpts of tables, and tiles. */

import type { TemplateResult } from "lit-html";
import type { Figure, FullReport, Table } from "../../runtime/model.js";
import type { FiguresHost } from "../figures.js";
import { download, html, icon } from "./borrowed.js";
import { linkedMarkup } from "./linked.js";

/** A table's first cells as running text, of which so many are `written`. The other cells show on hovering. */
export function tokensMarkup({ columns, rows }: Table, written: number): TemplateResult {
  const token = ({ paint, cells }: Table["rows"][number], index: number): TemplateResult => {
    const details = cells.flatMap((cell, column) => (cell && column > 0 ? `${columns[column]}: ${cell}` : []));
    const look = `${paint instanceof Object ? "hue" : (paint ?? "")} ${index < written ? "" : "unwritten"}`;
    return html`<span class=${look} title=${details.join("\n")}>${cells[0]}</span>`;
  };
  return html`<div class="tokens" tabindex="0">${rows.map(token)}</div>`;
}

/** The report's files, below its linked table if it has one. That table's numbers are those of the figure `id`. */
export function filesMarkup(report: FullReport | undefined, host: FiguresHost, id: string): TemplateResult {
  const button = (name: string, save: () => void): TemplateResult =>
    html`<button @click=${save}>${icon("download")}${name}</button>`;
  const buttons = [...(report?.files ?? [])].map(([name, bytes]) =>
    button(name, () => download(new Blob([bytes as BlobPart]), name)),
  );
  if (!report?.linked_table) return html`<div class="buttons">${buttons}</div>`;
  return html`${linkedMarkup(report.linked_table, host)}
    <div class="buttons">${button(`${id}.csv`, () => host.save("csv", id))}${buttons}</div>`;
}

/** The first rows of a table that is meant to be saved. Its file has every digit, and the page six. */
export function excerptMarkup(
  { columns, rows }: Table,
  count: number,
  tableMarkup: (table: Table) => TemplateResult,
  save: () => void,
): TemplateResult {
  const rounded = (cell: string): string =>
    /^-?\d+\.\d{7,}(e-?\d+)?$/.test(cell) ? String(Number(Number(cell).toPrecision(6))) : cell;
  const first = rows.slice(0, count).map((row) => ({ ...row, cells: row.cells.map(rounded) }));
  return html`${tableMarkup({ columns, rows: first })}
    <div class="buttons"><button @click=${save}>Save all ${rows.length.toLocaleString("en")} rows as CSV</button></div>`;
}

/** A column's figures. The tiles stand together, where the first of them comes, but the lab's first figure is no tile. */
export function withTiles(members: Figure[], isAside: boolean, markup: (figures: Figure[]) => unknown): TemplateResult {
  const tiles = members.filter(({ tile }, index) => tile && (index > 0 || isAside));
  const large = members.filter((member) => !tiles.includes(member));
  const first = members.findIndex((member) => tiles.includes(member));
  const grid = first < 0 ? "" : html`<div class="tiles">${markup(tiles)}</div>${markup(large.slice(first))}`;
  return html`${markup(first < 0 ? large : large.slice(0, first))}${grid}`;
}
