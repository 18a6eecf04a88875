/** The ways in which a reader's file reaches a lab: chosen, dropped, pasted, or reopened from this browser. */

import { html, nothing, type TemplateResult } from "lit-html";
import { keyed } from "lit-html/directives/keyed.js";
import type * as full from "#wasm/full";
import { guarded, inputError, TalwegError } from "../error.js";
import { openCheckpoint } from "../opening.js";
import type { ControlOf, Prepared } from "../runtime/model.js";
import { load } from "../runtime/modules.js";
import type { Patch, Spec } from "../types.js";
import { ownRows } from "./keeper.js";
import { iconButton } from "./parts.js";
import { forget, type Kept, kept } from "./shelf.js";

const MAX_FILE_BYTES = 32 << 20;

export interface ImportsHost {
  prepared(): Prepared | undefined;
  isVisible(): boolean;
  /** These throw if they are refused. */
  replace(patch: Patch): void;
  open(spec: Spec): Promise<void>;
  showDialog(title: string, contents: TemplateResult): void;
  closeDialog(): void;
  showProblem(title: string, error: TalwegError): void;
  refresh(): void;
}

export function fileButton(
  label: string,
  title: string,
  accept: string,
  open: (...files: [File, ...File[]]) => void,
  multiple = false,
): TemplateResult {
  const change = (event: Event): void => {
    const input = event.target as HTMLInputElement;
    const [first, ...others] = input.files ?? [];
    if (first) open(first, ...others);
    input.value = "";
  };
  return html`<label class="button" title=${title}>${label}<input type="file" accept=${accept} ?multiple=${multiple} @change=${change} /></label>`;
}

function isSpec(text: string): boolean {
  return /^\s*{/.test(text) && /"lab"\s*:/.test(text) && "lab" in JSON.parse(text);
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
      else void this.#read(file, (bytes, api) => this.#take(api.readTextFile(bytes)));
    });
  }

  get #takesModels(): boolean {
    return this.#host.prepared()?.controls.some(({ type }) => type === "checkpoint") ?? false;
  }

  async #openModel(files: File[]): Promise<void> {
    try {
      this.#host.replace({ checkpoint: await openCheckpoint(files) });
    } catch (error) {
      this.#host.showProblem("The model cannot be opened", TalwegError.from(error));
    }
  }

  get #control(): ControlOf<"file"> | undefined {
    return this.#host.prepared()?.controls.find((control) => control.type === "file");
  }

  /** Listens to the document: several lines that are pasted anywhere but into a box go to the lab that is meant. */
  handleEvent(event: ClipboardEvent): void {
    const element = this.#element;
    const isAlone = element.ownerDocument.querySelectorAll("talweg-lab:not([inert])").length === 1 && !element.inert;
    if (!element.matches(":hover, :focus-within") && !(isAlone && this.#host.isVisible())) return;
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

  async #take(text: string): Promise<void> {
    if (text.trim() === "") throw inputError("There is nothing in it.");
    if (isSpec(text)) await this.#host.open(JSON.parse(text));
    else if (this.#control) this.#host.replace({ [this.#control.path]: text.includes("\n") ? text : `${text}\n` });
    else this.#host.replace({ text });
  }

  async #read(file: File, use: (bytes: Uint8Array, api: typeof full) => Promise<void>): Promise<void> {
    try {
      if (file.size > MAX_FILE_BYTES) throw inputError("It is far larger than a table, shape or spec can be.");
      const [buffer, { api }] = await Promise.all([file.arrayBuffer(), load.full()]);
      await use(new Uint8Array(buffer), api);
    } catch (error) {
      this.#host.showProblem(`${file.name} cannot be opened`, TalwegError.from(error));
    }
  }

  openSpec(file: File): void {
    void this.#read(file, (bytes, api) => this.#host.open(JSON.parse(guarded(() => api.readSpecFile(bytes)))));
  }

  askForText(text: string, problem?: unknown): void {
    const use = (event: Event): void => {
      const typed = (event.target as HTMLElement).parentElement?.querySelector("textarea")?.value ?? "";
      this.#take(typed).then(this.#host.closeDialog, (error) => this.askForText(typed, error));
    };
    this.#host.showDialog(
      `Paste ${this.#control?.noun}`,
      html`${keyed({}, html`<textarea class="pasted" autofocus aria-label="Text" spellcheck="false" .value=${text}></textarea>`)}
        ${problem ? html`<div class="problem" role="alert">${TalwegError.from(problem).reason}</div>` : nothing}
        <button class="action" @click=${use}>${this.#control?.sheet ? "Use it in place of the table" : "Use it"}</button>`,
    );
  }

  #listKept(): void {
    const reopen = ({ spec }: Kept): Promise<void> =>
      this.#host
        .open(spec)
        .then(this.#host.closeDialog, (error) =>
          this.#host.showProblem("It cannot be opened", TalwegError.from(error)),
        );
    const remove = (entry: Kept): void => {
      if (confirm(`Delete the table of ${entry.columns.join(", ")} from this browser?`)) forget(entry);
      this.#listKept();
      this.#host.refresh();
    };
    const line = (entry: Kept): TemplateResult => html`<div class="kept">
      <span><b>${entry.columns.join(", ")}</b> ${entry.rows} rows, ${new Date(entry.time).toLocaleString()}</span>
      <button @click=${() => reopen(entry)}>Open</button>${iconButton("close", "Delete it", () => remove(entry))}
    </div>`;
    this.#host.showDialog("Tables kept in this browser", html`${kept().map(line)}`);
  }

  buttons(control: ControlOf<"file" | "checkpoint">): TemplateResult {
    if (control.type === "checkpoint") {
      const help = "Choose config.json, tokenizer.json and model.safetensors together, or drop them anywhere here";
      return html`<div class="buttons">${fileButton("Open GPT-2 files", help, ".json,.safetensors", (...files) => void this.#openModel(files), true)}</div>`;
    }
    const open = (file: File): void => void this.#read(file, (bytes, api) => this.#take(api.readTextFile(bytes)));
    const count = control.options.length > 0 ? 0 : kept().length;
    return html`<div class="buttons">
      ${fileButton("Import", `Open ${control.noun}, or drop it anywhere here`, control.accept, open)}
      <button title="Paste ${control.noun}" @click=${() => this.askForText("")}>Paste</button>
      ${count > 0 ? html`<button @click=${() => this.#listKept()}>My tables (${count})</button>` : nothing}
    </div>`;
  }
}
