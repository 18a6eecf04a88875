/** A table whose cells can be typed into. */

import { html, nothing, type TemplateResult } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { ControlOf, Prepared, Sheet } from "../runtime/model.js";
import type { Patch } from "../types.js";
import { icon, iconButton } from "./parts.js";

/** Of a longer table, only the latest rows and those that need attention show at first. */
const LATEST_ROWS = 40;

interface EditorHost {
  prepared(): Prepared;
  apply(patch: Patch): void;
  refresh(): void;
  offerText(text: string): void;
}

interface SheetHost {
  /** The rows as they are now, which an edit made since the last drawing may have changed. */
  rows(): string[][];
  set(rows: string[][]): void;
  showsAll: boolean;
  showAll(): void;
  /** Takes back the last change, if there is one. */
  undo: (() => void) | undefined;
  /** Offers text as a whole new table. */
  replace(text: string): void;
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

function sheetMarkup({ rows, numbers, faulty, awaited }: Sheet, host: SheetHost): TemplateResult {
  const [header = []] = rows;
  const numberOf = (row: number): number => numbers[row - 1] ?? (numbers.at(-1) ?? 1) + 1;
  const faults = new Set(faulty.map(String));
  const waits = new Set(awaited.map(String));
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
      const hasHeader = lines.length > 1 && /^[^\d\t,;]+[\t,;][^\d]/.test(lines[0] ?? "");
      if (hasHeader) host.replace(lines.join("\n"));
      else write(lines.map((line) => line.split("\t")));
    };
    const isAwaited = waits.has(`${row},${column}`);
    return html`<td><input aria-label="${name}, row ${numberOf(row)}" aria-invalid=${faults.has(`${row},${column}`)} autocomplete="off"
      class=${isAwaited ? "awaited" : nothing} placeholder=${isAwaited ? "result" : row === rows.length && column === 0 ? "new row" : nothing}
      .value=${rows[row]?.[column] ?? ""} @change=${(event: Event) => write([[(event.target as HTMLInputElement).value]])}
      @paste=${paste} @keydown=${(event: KeyboardEvent) => moveFocus(event, column)} /></td>`;
  };
  const line = (row: number): TemplateResult => html`<tr>
    <th scope="row">${numberOf(row)}</th>${header.map((name, column) => cell(row, name, column))}
    <td>${row < rows.length ? iconButton("close", `Remove row ${numberOf(row)}`, () => host.set(host.rows().toSpliced(row, 1))) : nothing}</td>
  </tr>`;
  return html`${shown.length < rows.length ? html`<button class="quiet" @click=${host.showAll}>Show all ${rows.length - 1} rows</button>` : nothing}
    <div class="table sheet"><table>
      <thead><tr><td></td>${header.map((name) => html`<th scope="col">${name}</th>`)}<td></td></tr></thead>
      <tbody>${repeat(shown, (row) => row, line)}</tbody>
    </table></div>
    ${host.undo ? html`<button class="quiet" @click=${host.undo}>${icon("reset")}Undo</button>` : nothing}`;
}

/** One element's table editor: what it shows, and the changes that can be taken back. */
export class SheetEditor {
  #showsAll = false;
  readonly #changes: { before: unknown; after: unknown }[] = [];
  readonly #host: EditorHost;

  constructor(host: EditorHost) {
    this.#host = host;
  }

  markup(name: string): TemplateResult | undefined {
    const { apply, refresh, offerText } = this.#host;
    const control = (): ControlOf<"file"> | undefined =>
      this.#host
        .prepared()
        .controls.find((control): control is ControlOf<"file"> => control.name === name && control.type === "file");
    const set = (rows: string[][]): void => {
      const before = control()?.value;
      apply({ [name]: rows });
      if (control()?.value !== before) this.#changes.push({ before, after: control()?.value });
    };
    const showAll = (): void => {
      this.#showsAll = true;
      refresh();
    };
    const undo =
      this.#changes.at(-1)?.after === control()?.value
        ? () => apply({ [name]: this.#changes.pop()?.before })
        : undefined;
    const sheet = control()?.sheet;
    const rows = () => control()?.sheet?.rows ?? [];
    return sheet
      ? sheetMarkup(sheet, { rows, set, showsAll: this.#showsAll, showAll, undo, replace: offerText })
      : undefined;
  }
}
