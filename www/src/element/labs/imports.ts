/** The ways in which a reader's file reaches a lab: chosen, dropped, pasted, or reopened from this browser. */

import type { TemplateResult } from "lit-html";
import type { Sheet } from "#wasm/workbook";
import type { ControlOf, Prepared } from "../../runtime/model.js";
import type { Patch, Spec } from "../../types.js";
import type { Dialog } from "../dialog.js";
import { isAddressed } from "../keys.js";
import { ownRows } from "../rows.js";
import {
  bytesOf,
  fileButton,
  html,
  iconButton,
  inputError,
  keyed,
  load,
  loadWorkbookReader,
  nothing,
  openCheckpoint,
  TalwegError,
} from "./borrowed.js";
import { forget, type Kept, kept } from "./shelf.js";

export interface ImportsHost {
  prepared(): Prepared | undefined;
  isVisible(): boolean;
  /** These throw if they are refused. */
  replace(patch: Patch): void;
  open(spec: Spec): Promise<void>;
  dialog: Dialog;
  refresh(): void;
}

/** A workbook is a ZIP archive. */
function isWorkbook(bytes: Uint8Array): boolean {
  return String.fromCharCode(...bytes.subarray(0, 4)) === "PK\x03\x04";
}

type WorkbookSheet = Pick<Sheet, "name" | "rows" | "columns" | "csv">;

/** Out of wasm's memory. */
function copied(sheet: Sheet): WorkbookSheet {
  const { name, rows, columns, csv } = sheet;
  sheet.free();
  return { name, rows, columns, csv };
}

function isSpec(text: string): boolean {
  return /^\s*{/.test(text) && /"lab"\s*:/.test(text) && "lab" in JSON.parse(text);
}

function isSelector(text: string): boolean {
  return /^\s*{\s*"format"\s*:\s*"talweg-selector"/.test(text);
}

export class Imports {
  readonly #element: HTMLElement;
  readonly #host: ImportsHost;

  constructor(element: HTMLElement, host: ImportsHost) {
    this.#element = element;
    this.#host = host;
    element.addEventListener("dragover", (event) => {
      if ((this.#control || this.#takesModels) && event.dataTransfer?.types.includes("Files")) event.preventDefault();
    });
    element.addEventListener("drop", (event) => {
      const [file, ...others] = event.dataTransfer?.files ?? [];
      if (!(this.#control || this.#takesModels) || !file) return;
      event.preventDefault();
      const isOfModel = /\.safetensors$|^(config|tokenizer).*\.json$/i.test(file.name) || others.length > 0;
      if (this.#takesModels && isOfModel) void this.#openModel([file, ...others]);
      else this.#openData(file);
    });
  }

  get #takesModels(): boolean {
    return this.#host.prepared()?.controls.some(({ type }) => type === "checkpoint") ?? false;
  }

  async #openModel(files: File[]): Promise<void> {
    try {
      this.#host.replace({ checkpoint: await openCheckpoint(files) });
    } catch (error) {
      this.#host.dialog.showProblem("The model cannot be opened", error);
    }
  }

  /** Where a dropped or pasted file goes. In the watermark's lab, a text is for the detector and is no selector. */
  get #control(): ControlOf<"file"> | undefined {
    const control = this.#host.prepared()?.controls.find((control) => control.type === "file");
    return control?.path === "selector" ? undefined : control;
  }

  /** Listens to the document: several lines that are pasted anywhere but into a box go to the lab that is meant. */
  handlePaste(event: ClipboardEvent): void {
    if (!isAddressed(this.#element, this.#host.isVisible())) return;
    const [target] = event.composedPath() as HTMLElement[];
    const text = event.clipboardData?.getData("text") ?? "";
    if (!this.#control || !/\n.|^\s*{/.test(text) || target?.isContentEditable || target?.matches?.("input, textarea"))
      return;
    event.preventDefault();
    // What would replace the reader's own table is shown first.
    const prepared = this.#host.prepared();
    if (prepared && ownRows(prepared)) this.askForText(text);
    else this.#take(text).catch((error) => this.askForText(text, error));
  }

  /** A file goes to the lab's first key that takes one, unless it was asked for by another `control`. */
  async #take(text: string, control = this.#control): Promise<void> {
    if (text.trim() === "") throw inputError("There is nothing in it.");
    if (isSpec(text)) await this.#host.open(JSON.parse(text));
    else if (control) this.#host.replace({ [control.path]: text.includes("\n") ? text : `${text}\n` });
    else this.#host.replace({ [isSelector(text) ? "selector" : "text"]: text });
    this.#host.dialog.close();
    if (control?.path === "shape") this.#askForCoordinates();
  }

  /** The lab offers these answers only for a shape that could be in degrees, and does not say so. */
  #askForCoordinates(): void {
    const answers = this.#host.prepared()?.shortcuts.filter(({ patch }) => Object.keys(patch).join() === "crs") ?? [];
    if (answers.length === 0) return;
    const answer = (patch: Patch): void => {
      try {
        this.#host.replace(patch);
        this.#host.dialog.close();
      } catch (error) {
        this.#host.dialog.showProblem("They cannot be longitude and latitude", error);
      }
    };
    this.#host.dialog.show(
      "Are these longitude and latitude?",
      html`<p>The file does not say what its coordinates are. On the Earth, the range is in metres on the ground. In a plane, it is in the file's own units.</p>
        <div class="buttons">${answers.map(({ label, patch }) => html`<button @click=${() => answer(patch)}>${label}</button>`)}</div>`,
    );
  }

  /** Whatever `open` throws is shown under the file's name. */
  async #opening({ name }: File, open: () => Promise<void>): Promise<void> {
    try {
      await open();
    } catch (error) {
      this.#host.dialog.showProblem(`${name} cannot be opened`, error);
    }
  }

  #openData(file: File, control = this.#control): void {
    void this.#opening(file, async () => {
      const bytes = await bytesOf(file);
      if (isWorkbook(bytes))
        return this.#openWorkbook(file, (await loadWorkbookReader()).api.sheets(bytes).map(copied), control);
      const { api } = await load.full();
      return this.#take(api.readTextFile(bytes), control);
    });
  }

  async #openWorkbook(file: File, sheets: WorkbookSheet[], control?: ControlOf<"file">): Promise<void> {
    const [first, ...others] = sheets;
    if (first && others.length === 0) return this.#take(first.csv, control);
    const line = ({ name, rows, columns, csv }: WorkbookSheet): TemplateResult => html`<div class="kept">
      <span><b>${name}</b> ${rows} × ${columns} cells</span>
      <button aria-label="Open ${name}" @click=${() => this.#opening(file, () => this.#take(csv, control))}>Open</button>
    </div>`;
    this.#host.dialog.show(`Which sheet of ${file.name}?`, html`${sheets.map(line)}`);
  }

  askForText(text: string, problem?: unknown, control = this.#control): void {
    const use = (event: Event): void => {
      const typed = (event.target as HTMLElement).parentElement?.querySelector("textarea")?.value ?? "";
      this.#take(typed, control).catch((error) => this.askForText(typed, error, control));
    };
    this.#host.dialog.show(
      `Paste ${control?.noun}`,
      html`${keyed({}, html`<textarea class="pasted" autofocus aria-label="Text" spellcheck="false" .value=${text}></textarea>`)}
        ${problem ? html`<div class="problem" role="alert">${TalwegError.from(problem).reason}</div>` : nothing}
        <button class="action" @click=${use}>${control?.sheet ? "Use it in place of the table" : "Use it"}</button>`,
    );
  }

  copyNotice(copy: Kept): TemplateResult {
    return html`This browser keeps another copy of this table, which may be newer: it has entries that this one lacks. It has
      ${copy.rows} rows, and was last changed on ${new Date(copy.time).toLocaleString()}.
      <button @click=${() => this.#openKept(copy)}>Open that copy</button>`;
  }

  #openKept({ spec }: Kept): void {
    this.#host
      .open(spec)
      .then(this.#host.dialog.close, (error) => this.#host.dialog.showProblem("It cannot be opened", error));
  }

  #listKept(): void {
    const remove = (entry: Kept): void => {
      if (confirm(`Delete the table of ${entry.columns.join(", ")} from this browser?`)) forget(entry);
      this.#listKept();
      this.#host.refresh();
    };
    const line = (entry: Kept): TemplateResult => html`<div class="kept">
      <span><b>${entry.columns.join(", ")}</b> ${entry.rows} rows, ${new Date(entry.time).toLocaleString()}</span>
      <button @click=${() => this.#openKept(entry)}>Open</button>${iconButton("close", "Delete it", () => remove(entry))}
    </div>`;
    this.#host.dialog.show("Tables kept in this browser", html`${kept().map(line)}`);
  }

  buttons(control: ControlOf<"file" | "checkpoint">): TemplateResult {
    if (control.type === "checkpoint") {
      const help =
        "Choose the config.json, tokenizer.json and model.safetensors of a GPT-2 or a Llama together, or drop them anywhere here";
      return html`<div class="buttons">${fileButton("Open a model's files", help, (...files) => void this.#openModel(files), true)}</div>`;
    }
    // Only tables of experiments are kept.
    const count = control.noun.includes("experiments") ? kept().length : 0;
    const isFirst = control.path === this.#control?.path;
    const isList = !isFirst && !this.#takesModels;
    const [open, paste] = isList ? ["Open a list", "Paste one"] : ["Import", "Paste"];
    const help = isFirst ? `Open ${control.noun}, or drop it anywhere here` : control.help;
    return html`<div class="buttons">
      ${fileButton(open, help, (file) => this.#openData(file, control))}
      <button title="Paste ${control.noun}" @click=${() => this.askForText(isFirst || !String(control.value).includes("\n") ? "" : String(control.value), undefined, control)}>${paste}</button>
      ${count > 0 ? html`<button @click=${() => this.#listKept()}>My tables (${count})</button>` : nothing}
    </div>`;
  }
}
