/** Every change of an element's spec: a new experiment, an edit, or a step through the history. */

import { TalwegError } from "../error.js";
import { type Prepared, prepare } from "../runtime/model.js";
import { Unloaded, withModules } from "../runtime/modules.js";
import type { Patch, Spec } from "../types.js";
import { readAttributes } from "./attributes.js";
import { specIn } from "./files.js";
import type { Direction, Snapshot } from "./history.js";
import { labParts } from "./lab-parts.js";
import type { Imports, Keeper } from "./labs/index.js";
import type { Playback } from "./playback.js";
import { sheetOf } from "./rows.js";
import type { Parts } from "./view.js";

export interface EditorHost {
  refresh(): void;
  changed(spec: Spec, navigated: boolean): void;
  fail(error: unknown): void;
}

/** Whether the figures of one experiment can stand in for those of the other until they arrive. */
function looksAlike(one: Prepared, other: Prepared): boolean {
  return one.lab.id === other.lab.id && !sheetOf(one) === !sheetOf(other);
}

export class Editor {
  /** A spec that has been set, and is still waiting for a module. */
  early: Spec | undefined;
  /** These two are made once a lab that can take files has been read. */
  imports: Imports | undefined;
  keeper: Keeper | undefined;
  readonly #element: HTMLElement;
  readonly #parts: Parts;
  readonly #playback: Playback;
  readonly #host: EditorHost;

  constructor(element: HTMLElement, parts: Parts, playback: Playback, host: EditorHost) {
    this.#element = element;
    this.#parts = parts;
    this.#playback = playback;
    this.#host = host;
  }

  /** Throws the reason if there is no experiment. */
  get prepared(): Prepared {
    const { experiment, state } = this.#parts;
    if (experiment.prepared) return experiment.prepared;
    throw state.error;
  }

  get #snapshot(): Snapshot {
    return { spec: this.prepared.spec, origin: this.#parts.state.origin, refusals: this.#parts.form.refusals };
  }

  forgetReport(): void {
    this.#parts.state.report = undefined;
    this.#parts.figures.show(undefined);
  }

  /** Makes `prepared` the experiment, without a step in the history. */
  adopt(prepared: Prepared, { navigated = false, hasRun = false } = {}): void {
    const { experiment, figures, form, state } = this.#parts;
    const before = experiment.prepared;
    this.#addLabParts();
    form.reconcile(before, prepared, hasRun);
    if (before && !looksAlike(before, prepared)) {
      experiment.stop();
      this.forgetReport();
    }
    if (navigated) figures.resetMagnification();
    state.error = undefined;
    if (hasRun) experiment.prepared = prepared;
    else experiment.set(prepared);
    this.#host.refresh();
    this.#host.changed(structuredClone(prepared.spec), navigated);
  }

  loadEarly(): void {
    this.#load(() => prepare(this.early));
  }

  loadAttributes(): void {
    this.#load(() => {
      const written = readAttributes(this.#element);
      this.#addLabParts();
      return this.keeper?.restored(written) ?? written;
    });
  }

  navigate(spec: Spec, origin?: Spec): void {
    this.#load(() => prepare(spec), origin, true);
  }

  async openFile(file: File): Promise<void> {
    try {
      await this.#open(await specIn(file));
    } catch (error) {
      this.#parts.dialog.showProblem(`${file.name} cannot be opened`, error);
    }
  }

  /** Patches `base`, or else the current spec. Throws if the patch is refused. */
  edit(patch: Patch, base?: Spec, navigated = "preset" in patch): void {
    const { history, state } = this.#parts;
    const before = this.prepared;
    const prepared = prepare(base ?? before.spec, patch);
    const paths = Object.keys(patch);
    history.record(this.#snapshot, prepared.spec, navigated ? undefined : paths);
    state.unkept = this.keeper?.keep(prepared, navigated ? undefined : before.spec) === false;
    // Another shape is a new place too, so that going back finds the one that was drawn or imported.
    const isNewShape = before.controls.some(
      (control) => control.type === "file" && control.options.length > 0 && control.path in patch,
    );
    this.adopt(prepared, { navigated: navigated || isNewShape });
    this.#playback.followEdit(before, this.prepared, paths);
  }

  /** An edit that does nothing if it is refused. */
  gesture(patch: Patch): void {
    try {
      this.#parts.loader.change(() => this.edit(patch));
    } catch (error) {
      if (TalwegError.from(error).kind !== "input") this.#host.fail(error);
    }
  }

  /** Undoes or redoes one step. False if there is none. */
  travel(direction: Direction): boolean {
    const { experiment, form, history, loader, state, timeline } = this.#parts;
    const before = experiment.prepared;
    const step = before && !loader.isWaiting && history.take(direction, this.#snapshot);
    if (!step) return false;
    const prepared = prepare(step.spec);
    state.origin = step.origin;
    state.unkept = this.keeper?.keep(prepared, step.navigated ? undefined : before.spec) === false;
    this.adopt(prepared, { navigated: step.navigated });
    form.refusals = step.refusals;
    timeline.restart(Number.POSITIVE_INFINITY);
    return true;
  }

  /** Replaces the experiment, and starts its timeline afresh. If `read` throws, the old one stays. */
  #load(read: () => Prepared, origin?: Spec, navigated = false): void {
    const { experiment, history, loader, state } = this.#parts;
    loader.open(() => {
      const prepared = this.#readOrKeep(read);
      // The specs that a page sets before anything has been changed are its start, which is not undone.
      const isStep = navigated || history.can("undo") || history.can("redo");
      if (isStep && experiment.prepared) history.record(this.#snapshot, prepared.spec);
      state.origin = origin;
      this.adopt(prepared, { navigated });
      this.#playback.rewind(this.prepared);
    });
  }

  #readOrKeep(read: () => Prepared): Prepared {
    const { experiment, state } = this.#parts;
    try {
      const prepared = read();
      this.early = undefined;
      return prepared;
    } catch (error) {
      if (error instanceof Unloaded) throw error;
      this.early = undefined;
      // Its figures were taken away if the refused spec had to wait.
      if (!state.report && experiment.prepared) experiment.rerun();
      throw error;
    }
  }

  /** Rejects if the spec is refused. */
  async #open(spec: Spec): Promise<void> {
    this.navigate((await withModules(() => prepare(spec))).spec);
  }

  #addLabParts(): void {
    const parts = labParts();
    if (!parts || this.imports) return;
    const { dialog, experiment, state } = this.#parts;
    this.keeper = new parts.Keeper(this.#element);
    this.imports = new parts.Imports(this.#element, {
      prepared: () => experiment.prepared,
      isVisible: () => state.isVisible,
      replace: (patch) => this.edit(patch, undefined, true),
      open: (spec) => this.#open(spec),
      dialog,
      refresh: () => this.#host.refresh(),
    });
  }
}
