/** A table whose cells can be typed into. */

import { html, nothing, type TemplateResult } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { Sheet } from "../runtime/model.js";
import { iconButton } from "./parts.js";

/** Of a longer table, only the latest rows and those that need attention show at first. */
const LATEST_ROWS = 40;

export interface SheetHost {
  /** The rows as they are now, which an edit made since the last drawing may have changed. */
  rows(): string[][];
  set(rows: string[][]): void;
  showsAll: boolean;
  showAll(): void;
}

/** `rows` with a block of cells written from a row and column on. */
function written(rows: string[][], [top, left]: [number, number], block: string[][]): string[][] {
  const [header = []] = rows;
  return Array.from({ length: Math.max(rows.length, top + block.length) }, (_, row) =>
    header.map((_, column) => block[row - top]?.[column - left] ?? rows[row]?.[column] ?? ""),
  );
}

function moveFocus(event: KeyboardEvent, column: number): void {
  const row = (event.target as HTMLElement).closest("tr");
  const next = {
    Enter: row?.nextElementSibling,
    ArrowDown: row?.nextElementSibling,
    ArrowUp: row?.previousElementSibling,
  }[event.key];
  const input = next?.querySelectorAll("input")[column];
  if (!input) return;
  event.preventDefault();
  input.focus();
  input.select();
}

export function sheetMarkup({ rows, faulty, awaited }: Sheet, host: SheetHost): TemplateResult {
  const [header = []] = rows;
  const [faults, waits] = [new Set(faulty.map(String)), new Set(awaited.map(String))];
  const marked = new Set([...faulty, ...awaited].map(([row]) => row).slice(0, 10 * LATEST_ROWS));
  // The last row is always empty, for a new experiment.
  const indices = rows.map((_, index) => index + 1);
  const shown = indices.filter((row) => host.showsAll || row >= rows.length - LATEST_ROWS || marked.has(row));
  const cell = (row: number, name: string, column: number): TemplateResult => {
    const write = (block: string[][]): void => host.set(written(host.rows(), [row, column], block));
    const paste = (event: ClipboardEvent): void => {
      const lines = (event.clipboardData?.getData("text") ?? "").replace(/\r?\n$/, "").split(/\r?\n/);
      if (lines.length === 1 && !lines[0]?.includes("\t")) return;
      event.preventDefault();
      write(lines.map((line) => line.split("\t")));
    };
    const isAwaited = waits.has(`${row},${column}`);
    return html`<td><input aria-label="${name}, row ${row + 1}" aria-invalid=${faults.has(`${row},${column}`)} autocomplete="off"
      class=${isAwaited ? "awaited" : nothing} placeholder=${isAwaited ? "result" : row === rows.length && column === 0 ? "new row" : nothing}
      .value=${rows[row]?.[column] ?? ""} @change=${(event: Event) => write([[(event.target as HTMLInputElement).value]])}
      @paste=${paste} @keydown=${(event: KeyboardEvent) => moveFocus(event, column)} /></td>`;
  };
  const line = (row: number): TemplateResult => html`<tr>
    <th scope="row">${row + 1}</th>${header.map((name, column) => cell(row, name, column))}
    <td>${row < rows.length ? iconButton("close", `Remove row ${row + 1}`, () => host.set(host.rows().toSpliced(row, 1))) : nothing}</td>
  </tr>`;
  return html`${shown.length < rows.length ? html`<button class="quiet" @click=${host.showAll}>Show all ${rows.length - 1} rows</button>` : nothing}
    <div class="table sheet"><table>
      <thead><tr><td></td>${header.map((name) => html`<th scope="col">${name}</th>`)}<td></td></tr></thead>
      <tbody>${repeat(shown, (row) => row, line)}</tbody>
    </table></div>`;
}
