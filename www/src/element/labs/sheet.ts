/** A table whose cells can be typed into. Each key takes effect at once, so that no way of leaving can lose it. */

import type { TemplateResult } from "lit-html";
import type * as methods from "#wasm/methods";
import type { Prepared, Sheet } from "../../runtime/model.js";
import type { Patch, Spec } from "../../types.js";
import { sheetOf } from "../rows.js";
import { guarded, html, iconButton, live, loadedModule, nothing, repeat, toJson } from "./borrowed.js";

/** Of a longer table, only the latest rows and those that stand out show at first. */
const LATEST_ROWS = 20;
const MAX_MARKED_ROWS = 400;
/** A column is as wide as its longest cell, up to this. */
const MAX_CELL_CHARACTERS = 20;

interface SheetHost {
  prepared(): Prepared;
  /** Applies the patch that `makePatch` gives, if any, to `base` or the current spec. False if either throws. */
  apply(makePatch: () => Patch | undefined, base?: Spec): boolean;
  refresh(): void;
  /** Offers text as a whole new table. */
  offerText(text: string): void;
}

/** Mirrors `Pasted` in src/core/input/paste.rs. */
type Pasted = { type: "cell" | "table" } | { type: "rows"; rows: string[][]; guess: string | null };

/** The cell that is being typed into. */
interface Draft {
  row: number;
  column: number;
  text: string;
  /** From before the first key. The rows hold still, and a half-typed number costs no setting. */
  base: Prepared;
  isRefused: boolean;
}

function moveFocus(event: KeyboardEvent, column: number): void {
  const row = (event.target as HTMLElement).closest("tr");
  // Tab passes over the button that removes a row, which the next Enter would press. Shift and Tab still reach it.
  const wraps = event.key === "Tab" && !event.shiftKey && column + 1 === row?.querySelectorAll("input").length;
  const next = {
    Tab: wraps ? row?.nextElementSibling : undefined,
    Enter: row?.nextElementSibling,
    ArrowDown: row?.nextElementSibling,
    ArrowUp: row?.previousElementSibling,
  }[event.key];
  const input = next?.querySelectorAll("input")[wraps ? 0 : column];
  if (!input) return;
  event.preventDefault();
  input.focus();
  input.select();
}

export class SheetEditor {
  readonly #host: SheetHost;
  #showsAll = false;
  #draft: Draft | undefined;
  /** What had to be guessed about the latest paste. */
  #guess: string | null = null;

  constructor(host: SheetHost) {
    this.#host = host;
  }

  /** The spec has been changed from elsewhere. */
  forget(): void {
    this.#draft = undefined;
    this.#guess = null;
  }

  get #rows(): string[][] {
    return sheetOf(this.#host.prepared())?.rows ?? [];
  }

  #type(row: number, column: number, text: string): void {
    const isSameCell = this.#draft?.row === row && this.#draft.column === column;
    const base = (isSameCell && this.#draft?.base) || this.#host.prepared();
    const rows = [...(sheetOf(base)?.rows ?? [])];
    rows[row] = (rows[row] ?? rows[0]?.map(() => "") ?? []).with(column, text);
    this.forget();
    const isRefused = !this.#host.apply(() => ({ data: rows }), base.spec);
    this.#draft = { row, column, text, base, isRefused };
  }

  #leaveCell(): void {
    if (!this.#draft || this.#draft.isRefused) return;
    this.#draft = undefined;
    this.#host.refresh();
  }

  #paste(event: ClipboardEvent, row: number, column: number): void {
    const text = event.clipboardData?.getData("text") ?? "";
    const api = loadedModule("methods").api as typeof methods;
    let isOneCell = false;
    this.forget();
    this.#host.apply(() => {
      const pasted: Pasted = JSON.parse(guarded(() => api.pasteCells(text, toJson(this.#rows), row, column)));
      isOneCell = pasted.type === "cell";
      if (pasted.type === "table") this.#host.offerText(text);
      if (pasted.type !== "rows") return undefined;
      this.#guess = pasted.guess;
      return { data: pasted.rows };
    });
    if (!isOneCell) event.preventDefault();
  }

  #remove(row: number): void {
    this.forget();
    this.#host.apply(() => ({ data: this.#rows.toSpliced(row, 1) }));
  }

  #table({ rows, numbers, faulty, awaited, inputs, starred, star }: Sheet): TemplateResult {
    const [header = []] = rows;
    const draft = this.#draft;
    const numberOf = (row: number): number => numbers[row - 1] ?? (numbers.at(-1) ?? 1) + 1;
    const faults = new Set(faulty.map(String));
    const waits = new Set(awaited.map(String));
    const stars = new Set(starred);
    const troubled = [...faulty, ...awaited].map(([row]) => row).slice(0, MAX_MARKED_ROWS);
    const marked = new Set([...troubled, ...starred.slice(0, LATEST_ROWS)]);
    // The last row is always empty, for a new experiment.
    const indices = rows.map((_, index) => index + 1);
    const shown = indices.filter((row) => this.#showsAll || row >= rows.length - LATEST_ROWS || marked.has(row));

    const cell = (row: number, name: string, column: number): TemplateResult => {
      const isAwaited = waits.has(`${row},${column}`);
      const text = draft?.row === row && draft.column === column ? draft.text : (rows[row]?.[column] ?? "");
      return html`<td><input aria-label="${name}, row ${numberOf(row)}" aria-invalid=${faults.has(`${row},${column}`)} autocomplete="off" enterkeyhint="next"
        class=${isAwaited ? "awaited" : nothing} placeholder=${isAwaited ? name : row === rows.length && column === 0 ? "new row" : nothing}
        .value=${live(text)} @input=${(event: Event) => this.#type(row, column, (event.target as HTMLInputElement).value)}
        @change=${() => this.#leaveCell()} @blur=${() => this.#leaveCell()}
        @paste=${(event: ClipboardEvent) => this.#paste(event, row, column)} @keydown=${(event: KeyboardEvent) => moveFocus(event, column)} /></td>`;
    };
    // On a narrow screen the inputs scroll out of sight while a result is typed, so the row in use repeats them.
    const conditions = (row: number): string =>
      inputs.flatMap((column) => (rows[row]?.[column] ? `${header[column]} ${rows[row][column]}` : [])).join(" · ");
    const line = (row: number): TemplateResult => html`<tr class=${stars.has(row) ? "starred" : nothing}>
      <th scope="row" title=${stars.has(row) ? star : nothing}>${numberOf(row)}${stars.has(row) ? html`<span role="img" aria-label=${star}>★</span>` : nothing}
        <div class="conditions" aria-hidden="true">${conditions(row)}</div></th>${header.map((name, column) => cell(row, name, column))}
      <td>${row < rows.length ? iconButton("close", `Remove row ${numberOf(row)}`, () => this.#remove(row)) : nothing}</td>
    </tr>`;
    const heading = (name: string, column: number): TemplateResult => {
      const longest = shown.reduce((length, row) => Math.max(length, rows[row]?.[column]?.length ?? 0), 0);
      return html`<th scope="col" .style=${`min-width: ${Math.min(longest, MAX_CELL_CHARACTERS) + 3}ch`}>${name}</th>`;
    };
    const showAll = (): void => {
      this.#showsAll = true;
      this.#host.refresh();
    };
    return html`${shown.length < rows.length ? html`<button class="quiet" @click=${showAll}>Show all ${rows.length - 1} rows</button>` : nothing}
      <div class="table sheet"><table>
        <thead><tr><td></td>${header.map(heading)}<td></td></tr></thead>
        <tbody>${repeat(shown, (row) => row, line)}</tbody>
      </table></div>
      ${starred.length > 0 ? html`<div class="hint legend"><span>★</span> ${star}</div>` : nothing}`;
  }

  /** `save` exports the table. `problem` is why the latest change was refused. */
  markup(save: () => void, problem: unknown): unknown {
    const prepared = this.#host.prepared();
    const sheet = sheetOf(this.#draft?.base ?? prepared);
    if (!sheet) return nothing;
    const guess = this.#guess ? html`<div class="warning" role="status">${this.#guess}</div>` : nothing;
    const storage = html`<div class="storage">
      <span class="hint">The table is kept only in this browser. Safari deletes it after seven days without a visit, so save a copy.</span>
      <button @click=${save}>Save the table</button>
    </div>`;
    return [this.#table(sheet), problem, guess, storage];
  }
}
