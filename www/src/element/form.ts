/** Controls, built from what a lab declares. Nothing here knows any particular lab. */

import { html, nothing, type TemplateResult } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { live } from "lit-html/directives/live.js";
import * as race from "#wasm/race";
import { guarded, TalwegError } from "../error.js";
import {
  type Control,
  type ControlOf,
  type Figure,
  flatten,
  type Option,
  type Prepared,
  type Shortcut,
} from "../runtime/model.js";
import type { Patch, Spec } from "../types.js";
import { parseNumber, parseNumbers } from "./attributes.js";
import { ChoiceMemory } from "./choices.js";
import { clamp, shareOf, valueAt } from "./gestures.js";
import { labParts } from "./lab-parts.js";
import type { SheetEditor } from "./labs/sheet.js";
import { icon, iconButton, lineSample, type Markup, math, problemMarkup, type Theme } from "./parts.js";

const SLIDER_STEPS = 500;
/** The path that the problems of the table editor are filed under. */
const SHEET = "#sheet";
/** A formula compiles a shader, so it waits this many milliseconds for the next key. */
const TYPING_PAUSE = 140;

/** A text that was typed at a path and refused, with the reason. */
export type Refusal = [path: string, draft: string, problem: TalwegError];

export interface FormHost {
  theme(): Theme;
  prepared(): Prepared;
  /** Patches `base`, or else the current spec. Throws if the patch is refused. */
  edit(patch: Patch, base?: Spec): void;
  refresh(): void;
  fileButtons(control: ControlOf<"file" | "checkpoint">): unknown;
  offerText(text: string): void;
  saveClass(run: string): void;
}

function sliderPosition({ value, slider: range, log }: ControlOf<"number">): number {
  return Math.round(SLIDER_STEPS * clamp(shareOf({ range, log }, Math.max(value, range[0])) || 0, 0, 1));
}

function sliderValue({ slider: range, log, whole }: ControlOf<"number">, position: number): number {
  const value = valueAt({ range, log }, position / SLIDER_STEPS);
  return whole ? Math.round(value) : Number(value.toPrecision(3));
}

/** At most six digits. */
function brief(value: unknown): string {
  if (Array.isArray(value)) return value.map(brief).join(typeof value[0] === "string" ? "\n\n" : ", ");
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  const rounded = Number(value.toPrecision(6));
  return Math.abs(rounded) < 1e-4 ? rounded.toExponential() : String(rounded);
}

export class Form {
  readonly #host: FormHost;
  /** What has been typed at each path, for as long as it is being edited or is refused. */
  readonly #drafts = new Map<string, string>();
  readonly #problems = new Map<string, TalwegError>();
  /** The spec from before the typing began, so that a half-typed formula costs no coordinate or constant. */
  #base: { path: string; spec: Spec } | undefined;
  /** The path whose own box or slider is making the change under way. */
  #applying: string | undefined;
  /** The latest change that a control tried to make, and the number of such changes. */
  #attempted = { path: "", count: 0 };
  #typing: ReturnType<typeof setTimeout> | undefined;
  #sheet: SheetEditor | undefined;
  readonly #choices = new ChoiceMemory();

  constructor(host: FormHost) {
    this.#host = host;
  }

  /** Forgets drafts whose values have been changed some other way. `isByLab` is for a change that a run has made. */
  reconcile(before: Prepared | undefined, after: Prepared, isByLab: boolean): void {
    const editedPath = this.#applying;
    if (editedPath !== this.#base?.path) this.#base = undefined;
    if (editedPath !== SHEET && !isByLab) this.#sheet?.forget();
    if (editedPath && before) this.#choices.remember(editedPath, before, after);
    const controlAt = (prepared: Prepared | undefined, path: string): Control | undefined =>
      flatten(prepared?.controls ?? []).find((control) => control.path === path);
    const stored = (prepared: Prepared | undefined, path: string): string | undefined =>
      JSON.stringify(controlAt(prepared, path)?.value);
    for (const path of [...this.#drafts.keys(), ...this.#problems.keys()]) {
      // A panel or a button has no value of its own, so any change that succeeds ends its problem.
      const hasValue = (stored(after, path) ?? "null") !== "null";
      // A menu has sprung back from a refused choice, so that is no longer at fault either.
      const hasSprungBack = !isByLab && controlAt(after, path)?.type === "choice";
      if (path !== editedPath && (!hasValue || hasSprungBack || stored(before, path) !== stored(after, path))) {
        this.#drafts.delete(path);
        this.#problems.delete(path);
      }
    }
  }

  get refusals(): Refusal[] {
    return [...this.#drafts].flatMap(([path, draft]): Refusal[] => {
      const problem = this.#problems.get(path);
      return problem ? [[path, draft, problem]] : [];
    });
  }

  set refusals(refusals: Refusal[]) {
    this.#drafts.clear();
    this.#problems.clear();
    for (const [path, draft, problem] of refusals) {
      this.#drafts.set(path, draft);
      this.#problems.set(path, problem);
    }
  }

  /** False if the change is refused. The reason is then shown at `path`. */
  #attempt(path: string, makePatch: () => Patch | undefined, base?: Spec): boolean {
    this.#applying = path;
    this.#attempted = { path, count: this.#attempted.count + 1 };
    try {
      const patch = makePatch();
      if (patch) this.#host.edit(patch, base);
      this.#problems.delete(path);
    } catch (error) {
      this.#problems.set(path, TalwegError.from(error));
    }
    this.#applying = undefined;
    this.#host.refresh();
    return !this.#problems.has(path);
  }

  #apply(path: string, patch: Patch): boolean {
    return this.#attempt(path, () => patch, this.#base?.path === path ? this.#base.spec : undefined);
  }

  #set({ path }: Control, value: unknown): void {
    this.#drafts.delete(path);
    this.#apply(path, { [path]: value });
  }

  #problem({ path }: { path: string }): Markup {
    const problem = this.#problems.get(path);
    return problem ? problemMarkup(problem) : nothing;
  }

  /** A box that takes effect when it is left, or else as soon as typing pauses. */
  #box(control: Control, parse: (text: string) => unknown, label = control.label): TemplateResult {
    const { path, type } = control;
    const commit = (): void => {
      clearTimeout(this.#typing);
      const draft = this.#drafts.get(path);
      if (draft !== undefined) this.#apply(path, { [path]: parse(draft) });
    };
    const input = (event: Event): void => {
      this.#drafts.set(path, (event.target as HTMLInputElement).value);
      clearTimeout(this.#typing);
      if (type !== "math" && type !== "prose") return;
      if (type === "math" && this.#base?.path !== path) this.#base = { path, spec: this.#host.prepared().spec };
      this.#typing = setTimeout(commit, TYPING_PAUSE);
    };
    const change = (): void => {
      commit();
      this.#base = undefined;
      if (!this.#problems.has(path)) this.#drafts.delete(path);
    };
    const text =
      this.#drafts.get(path) ??
      (control.name === "constraints" ? (control.value as string[]).join("\n") : brief(control.value));
    const invalid = this.#problems.has(path);
    if (type !== "math" && type !== "prose") {
      return html`<input class=${type} aria-label=${label} aria-invalid=${invalid} autocomplete="off" spellcheck="false"
        .value=${live(text)} @input=${input} @change=${change} />`;
    }
    const keydown = (event: KeyboardEvent): void => {
      if (event.key === "Enter" && control.type === "math" && !control.multiline) event.preventDefault();
    };
    return html`<textarea class=${type} aria-label=${label} aria-invalid=${invalid} rows=${text.split("\n").length}
      placeholder=${type === "prose" ? control.help : nothing} autocapitalize="off"
      autocomplete="off" spellcheck="false" .value=${live(text)} @input=${input} @change=${change} @keydown=${keydown}></textarea>`;
  }

  #select(control: ControlOf<"choice" | "choices" | "file" | "checkpoint">): TemplateResult {
    const chosen = control.type === "file" ? control.chosen : String(control.value);
    const isOwn = !chosen || (control.type === "checkpoint" && chosen !== control.default);
    const option = ({ value, label }: Option): TemplateResult =>
      html`<option value=${value} .selected=${live(value === chosen)}>${label}</option>`;
    const section = (name: string): unknown => {
      const options = control.options.filter(({ section }) => section === name).map(option);
      return name ? html`<optgroup label=${name}>${options}</optgroup>` : options;
    };
    const change = (event: Event): void => {
      const { value } = event.target as HTMLSelectElement;
      const remembered = this.#choices.recall(control.path, value);
      if (remembered && this.#apply(control.path, remembered)) return;
      this.#set(control, typeof control.value === "number" ? Number(value) : value);
    };
    return html`<select aria-label=${control.label} title=${control.help} @change=${change}>
      ${isOwn ? html`<option disabled .selected=${live(true)}>Your own</option>` : nothing}
      ${[...new Set(control.options.map(({ section }) => section))].map(section)}
    </select>`;
  }

  #slider(control: ControlOf<"number">, label: string): TemplateResult {
    const slide = (event: Event): void => {
      const position = (event.target as HTMLInputElement).valueAsNumber;
      this.#set(control, sliderValue(control, position));
    };
    // One notch may round back to the same value, which would trap the arrow keys.
    const keydown = (event: KeyboardEvent): void => {
      const direction = { ArrowRight: 1, ArrowUp: 1, ArrowLeft: -1, ArrowDown: -1 }[event.key];
      if (!direction) return;
      event.preventDefault();
      const notches = Array.from(
        { length: SLIDER_STEPS },
        (_, index) => sliderPosition(control) + direction * (index + 5),
      );
      const values = notches.map((notch) => sliderValue(control, clamp(notch, 0, SLIDER_STEPS)));
      this.#set(control, values.find((value) => direction * (value - control.value) > 0) ?? control.value);
    };
    return html`<input type="range" max=${SLIDER_STEPS} aria-label=${label} aria-valuetext=${brief(control.value)}
      .value=${live(String(sliderPosition(control)))} @input=${slide} @keydown=${keydown} />`;
  }

  #chips(control: ControlOf<"choice" | "choices">): TemplateResult {
    const chosen = control.value as string[];
    const chip = ({ value, label }: Option): TemplateResult => {
      const flip = (): void =>
        this.#set(control, chosen.includes(value) ? chosen.filter((other) => other !== value) : [...chosen, value]);
      return html`<label class="flag"><input type="checkbox" .checked=${live(chosen.includes(value))} @change=${flip} />${label}</label>`;
    };
    return html`<div class="chips" role="group" aria-label=${control.label}>${control.options.map(chip)}</div>`;
  }

  /** The bare input of a control. */
  #input(control: Control, label: string): unknown {
    switch (control.type) {
      case "number":
        return [this.#slider(control, label), this.#box(control, parseNumber, label)];
      case "seed": {
        const draw = (): void => this.#set(control, guarded(race.freshSeed));
        return html`<button @click=${draw}>New ${control.name}</button>${this.#box(control, parseNumber)}`;
      }
      case "choice":
        return this.#select(control);
      case "choices":
        return this.#chips(control);
      case "file":
      case "checkpoint":
        return [control.options.length > 0 ? this.#select(control) : nothing, this.#host.fileButtons(control)];
      case "numbers":
        return this.#box(control, parseNumbers);
      case "text":
      case "prose":
      case "math":
        return this.#box(control, String);
      case "panel":
        return labParts()?.panelRows(control.rows, (patch) => this.#apply(control.path, patch));
      default:
        return nothing;
    }
  }

  #flag(control: Control): TemplateResult {
    return html`<label class="flag" title=${control.help}>
      <input type="checkbox" .checked=${live(control.value === true)} @change=${() => this.#set(control, !control.value)} />
      ${control.label}
    </label>`;
  }

  /** Buttons, whose problems are filed under `path`. */
  #shortcuts(path: string, shortcuts: Shortcut[]): Markup {
    const use = ({ patch }: Shortcut, { detail: clicks }: MouseEvent): void => {
      // A double click must not append twice.
      if (clicks < 2 || !Object.keys(patch).some((key) => key.endsWith(".-"))) this.#apply(path, patch);
    };
    const button = (shortcut: Shortcut): TemplateResult =>
      html`<button @click=${(event: MouseEvent) => use(shortcut, event)}>${shortcut.label}</button>`;
    return shortcuts.length > 0 ? html`<div class="buttons">${shortcuts.map(button)}</div>` : nothing;
  }

  #more(controls: Control[], summary: string, extra: Markup = nothing): Markup {
    const more = controls.filter(({ prominence }) => prominence === "more");
    if (more.length === 0) return extra;
    return html`<details><summary>${summary}</summary>${more.map((control) => this.#control(control))}${extra}</details>`;
  }

  #group(control: ControlOf<"group">, removable: boolean): unknown {
    const [first, ...rest] = control.controls;
    if (!(control.swatch || removable) || first?.type !== "choice") {
      const shown = control.controls.filter(({ prominence }) => prominence === "main" || control.prominence === "more");
      const labelled = shown.map((inner, index) =>
        this.#control(inner, index === 0 && inner.type === "choice" ? control.label : inner.label),
      );
      return [labelled, control.prominence === "main" ? this.#more(control.controls, "More") : nothing];
    }
    // The summary names what is set behind it, so that nothing in use is hidden.
    const isSet = (inner: Control): boolean =>
      inner.prominence === "more" && "controls" in inner && inner.controls[0]?.value !== inner.controls[0]?.default;
    const hints = rest.filter(isSet).map((inner) => `${inner.label}: ${chosenLabel(flatten([inner])[1])}`);
    const save = html`<div class="buttons"><button @click=${() => this.#host.saveClass(control.path)}>Save as a PyTorch class</button></div>`;
    const buttons = html`${this.#shortcuts(control.path, control.shortcuts)}${first.name === "optimizer" ? save : nothing}`;
    return html`<div class="card" role="group" aria-label=${chosenLabel(first)}>
      <div class="head">
        ${lineSample(this.#host.theme(), control.swatch)}${this.#select(first)}
        ${removable ? iconButton("close", `Remove ${chosenLabel(first)}`, () => this.#set(control, null)) : nothing}
      </div>
      ${this.#problem(first)}${rest.filter(({ prominence }) => prominence === "main").map((inner) => this.#control(inner))}
      ${this.#more(rest, ["More", ...hints].join(" · "), buttons)}${this.#problem(control)}
    </div>`;
  }

  /** A list's items are most of the controls, so each is rendered only when something that it shows has changed. */
  #item(item: ControlOf<"group">): unknown {
    // A refused change may leave all else as it was, and the control must still go back to its value.
    const attempted = this.#attempted.path.startsWith(item.path) && this.#attempted.count;
    const shown = JSON.stringify([item, attempted, [...this.#drafts], [...this.#problems.keys()], this.#host.theme()]);
    return guard([shown], () => this.#group(item, true));
  }

  #list(control: ControlOf<"list">): TemplateResult {
    const add = (): boolean =>
      this.#apply(control.path, { [`${control.path}.${control.controls.length}`]: control.new_item });
    return html`<div class="heading">
        ${control.label}<button class="quiet" ?disabled=${control.controls.length >= control.most} @click=${add}>${icon("plus")}Add</button>
      </div>
      ${control.controls.map((item) => (item.type === "group" ? this.#item(item) : nothing))}${this.#problem(control)}`;
  }

  #control(control: Control, label = control.label, sample: Markup = nothing): unknown {
    switch (control.type) {
      case "group":
        return this.#group(control, false);
      case "list":
        return this.#list(control);
      case "flag":
        return [this.#flag(control), this.#problem(control)];
      case "panel":
        return html`<div class="panel" role="group" aria-label=${label}>
          <span class="label">${label}</span>${this.#input(control, label)}${this.#problem(control)}
        </div>`;
      case "action":
        return html`<button class="action" title=${control.help} @click=${() => this.#set(control, true)}>${label}</button>`;
      default: {
        const reading = control.type === "math" && !this.#problems.has(control.path) && !control.multiline;
        return html`<div class="control ${control.type}" data-path=${control.path}>
          <span class="label" title=${control.help}>${sample}${label}</span>${this.#input(control, label)}
          ${reading ? html`<div class="reading" tabindex="0"><span>read as</span>${control.reading.map(math)}</div>` : nothing}
          ${control.type === "math" && control.multiline ? html`<div class="hint">${control.help}</div>` : nothing}
          ${this.#problem(control)}
        </div>`;
      }
    }
  }

  /** Every control. */
  panel({ controls, shortcuts }: Prepared): TemplateResult {
    const main = controls.filter(({ prominence }) => prominence === "main").map((control) => this.#control(control));
    return html`${main}${this.#shortcuts("", shortcuts)}${this.#problem({ path: "" })}${this.#more(controls, "More settings")}`;
  }

  /** The controls with these names or paths, each under the name of the run that it belongs to. */
  selection({ controls }: Prepared, names: string[]): unknown[] {
    const all = flatten(controls);
    const owned = (control: Control): unknown => {
      const owner = all.find(
        (group) => group.type === "group" && group.swatch && control.path.startsWith(`${group.path}.`),
      );
      if (owner?.type !== "group" || all.filter(({ name }) => name === control.name).length === 1)
        return this.#control(control);
      const title = owner.controls.find(({ name }) => name === "label")?.value || chosenLabel(owner.controls[0]);
      return this.#control(control, `${title}: ${control.label}`, lineSample(this.#host.theme(), owner.swatch));
    };
    const matching = (name: string): Control[] => {
      const exact = all.filter(({ path }) => path === name);
      return exact.length > 0 ? exact : all.filter((control) => control.name === name);
    };
    return names
      .flatMap(matching)
      .filter(({ prominence }) => prominence !== "figure")
      .map((control) => html`<div>${owned(control)}</div>`);
  }

  /** The compact controls above a figure. */
  toolbar({ controls }: Prepared, names: string[]): unknown[] {
    const shown = controls.filter(({ name, prominence }) => prominence === "figure" && names.includes(name));
    return shown.map((control) => [
      ["number", "numbers", "text"].includes(control.type)
        ? html`<span title=${control.help}>${control.label}</span>`
        : nothing,
      control.type === "flag" ? this.#flag(control) : this.#input(control, control.label),
      this.#problem(control),
    ]);
  }

  /** The buttons below a figure. */
  buttons({ id, shortcuts }: Figure): unknown {
    // Rows that a button adds to a table may be out of sight, so the focus follows them once they are drawn.
    const follow = ({ currentTarget }: Event): void => {
      const root = (currentTarget as HTMLElement).getRootNode() as ShadowRoot;
      requestAnimationFrame(() => root.querySelector<HTMLElement>(".awaited")?.focus());
    };
    const buttons = html`<div class="shortcuts" @click=${follow}>${this.#shortcuts(`#${id}`, shortcuts)}</div>`;
    return [shortcuts.length > 0 ? buttons : nothing, this.#problem({ path: `#${id}` })];
  }

  /** The editor of the table, if the spec still holds one. `save` exports it. */
  sheet(save: () => void): unknown {
    const parts = labParts();
    this.#sheet ??=
      parts &&
      new parts.SheetEditor({ ...this.#host, apply: (makePatch, base) => this.#attempt(SHEET, makePatch, base) });
    return this.#sheet?.markup(save, this.#problem({ path: SHEET }));
  }
}

function chosenLabel(control: Control | undefined): string {
  return (control?.type === "choice" && control.options.find(({ value }) => value === control.value)?.label) || "";
}
