/** `<talweg-lab>`: ties one experiment to its timeline, controls and figures. `TalwegLab` documents its interface. */

import { TalwegError, toJson } from "../error.js";
import { type FullReport, prepare } from "../runtime/model.js";
import { withModules } from "../runtime/modules.js";
import type { ExportFormat, Patch, Report, Sharing, Spec, TalwegEvents, TalwegLab } from "../types.js";
import { attributePatch, isKey } from "./attributes.js";
import { Dialog } from "./dialog.js";
import { Editor } from "./editor.js";
import { Experiment } from "./experiment.js";
import { Exports } from "./exports.js";
import { Figures } from "./figures.js";
import { Form } from "./form.js";
import { History } from "./history.js";
import { UndoKeys } from "./keys.js";
import { Loader } from "./loader.js";
import { listed } from "./names.js";
import { Playback } from "./playback.js";
import { sharing, sharingMarkup } from "./sharing.js";
import { Timeline } from "./timeline.js";
import { type Parts, type State, View } from "./view.js";

/** The package is imported where there is no DOM too, and the element is then never defined. */
const Base: typeof HTMLElement = globalThis.HTMLElement ?? Object;

class TalwegLabElement extends Base implements TalwegLab {
  readonly #state: State = { report: undefined, error: undefined, origin: undefined, unkept: false, isVisible: false };
  readonly #dialog = new Dialog();
  readonly #loader = new Loader({
    started: () => this.#onStarted(),
    postponed: () => this.#onPostponed(),
    isWanted: () => this.#isWanted,
    fail: (error) => this.#fail(error),
  });
  readonly #history = new History();
  readonly #timeline = new Timeline(() => this.#onTime());
  readonly #experiment = new Experiment({
    report: (report, final) => this.#onReport(report, final),
    error: (error) => this.#fail(error),
    progress: () => this.#view.refresh(false),
  });
  readonly #figures: Figures = new Figures({
    theme: () => this.#view.theme,
    time: () => this.#timeline.time,
    isAtEnd: () => this.#timeline.time >= this.#timeline.last,
    refresh: () => this.#view.refresh(),
    isBare: () => this.hasAttribute("bare"),
    isPressed: () => this.matches(":active"),
    gesture: (patch) => this.#editor.gesture(patch),
    open: (spec) => this.#editor.navigate(spec, this.spec),
    save: (format, figure) => void this.#exports.save(format, figure),
    dialog: this.#dialog,
  });
  readonly #form: Form = new Form({
    theme: () => this.#view.theme,
    edit: (patch, base) => this.#loader.change(() => this.#editor.edit(patch, base)),
    prepared: () => this.#editor.prepared,
    refresh: () => this.#view.refresh(),
    offerText: (text) => this.#editor.imports?.askForText(text),
    saveClass: (run) => void this.#exports.save("python", run),
    fileButtons: (control) => this.#editor.imports?.buttons(control),
  });
  readonly #exports: Exports = new Exports({
    prepared: () => this.#loader.ready().then(() => this.#editor.prepared),
    report: async () => ((this.#experiment.stopped && this.#state.report) || (await this.settled())) as FullReport,
    figures: this.#figures,
    dialog: this.#dialog,
  });
  readonly #onPaste = (event: ClipboardEvent): void => this.#editor.imports?.handlePaste(event);
  readonly #parts: Parts = {
    experiment: this.#experiment,
    timeline: this.#timeline,
    figures: this.#figures,
    form: this.#form,
    history: this.#history,
    loader: this.#loader,
    dialog: this.#dialog,
    state: this.#state,
  };
  readonly #playback = new Playback(this, this.#timeline);
  readonly #editor: Editor = new Editor(this, this.#parts, this.#playback, {
    refresh: () => this.#view.refresh(),
    changed: (spec, navigated) => this.#emit("talweg-change", { spec, navigated }),
    fail: (error) => this.#fail(error),
  });
  readonly #view: View = new View(this, this.#parts, {
    stop: () => this.stop(),
    retry: () => void this.#retry(),
    share: async () => this.#dialog.show("Share", sharingMarkup(await this.share())),
    save: (format, figure) => void this.#exports.save(format, figure),
    travel: (direction) => this.#editor.travel(direction),
    copyNotices: (prepared) => {
      const { keeper, imports } = this.#editor;
      const copy = keeper?.fullerCopy(prepared);
      return copy && imports ? [imports.copyNotice(copy)] : [];
    },
    openFile: (file) => void this.#editor.openFile(file),
    apply: (patch) => this.#apply(patch),
    goBack: () => this.#state.origin && this.#editor.navigate(this.#state.origin),
  });
  readonly #undoKeys = new UndoKeys(this, {
    isVisible: () => this.#state.isVisible,
    travel: (direction) => this.#editor.travel(direction),
  });
  readonly #sightings = new IntersectionObserver((entries) => this.#see(entries.at(-1)?.isIntersecting ?? false));
  readonly #mutations = new MutationObserver((records) => this.#onMutations(records));
  #waiters: { resolve(report: Report): void; reject(error: unknown): void }[] = [];
  #announcedStep = -1;

  constructor() {
    super();
    this.#mutations.observe(this, { attributes: true, childList: true });
    // A value assigned before the element was defined would hide the property.
    if (Object.hasOwn(this, "spec")) {
      this.#editor.early = this.spec;
      Reflect.deleteProperty(this, "spec");
    }
  }

  connectedCallback(): void {
    this.#sightings.observe(this);
    this.ownerDocument.addEventListener("paste", this.#onPaste);
    this.ownerDocument.addEventListener("keydown", this.#undoKeys as EventListenerObject);
    this.#view.forgetTheme();
    void this.#loader.start();
  }

  disconnectedCallback(): void {
    this.#sightings.disconnect();
    this.ownerDocument.removeEventListener("paste", this.#onPaste);
    this.ownerDocument.removeEventListener("keydown", this.#undoKeys as EventListenerObject);
    this.#settle(new TalwegError({ kind: "cancelled", message: "The element was removed." }));
    this.#see(false);
    this.#experiment.release();
    this.#editor.forgetReport();
  }

  get spec(): Spec | undefined {
    return structuredClone(this.#editor.early ?? this.#experiment.prepared?.spec);
  }

  set spec(spec: Spec | undefined) {
    this.#editor.early = spec ?? {};
    this.#editor.keeper?.leavePlace();
    if (this.#loader.hasStarted) this.#editor.loadEarly();
    else void this.#loader.start();
  }

  get report(): Report | undefined {
    return this.#state.report;
  }

  get step(): number {
    return Math.floor(this.#timeline.time);
  }

  get playing(): boolean {
    return this.#timeline.playing;
  }

  patch(patch: Patch): Promise<void> {
    const apply = async (): Promise<void> => {
      await this.#loader.ready();
      const { prepared } = this.#experiment;
      this.#history.endGesture();
      // A spec that is set while the new lab's module loads has the last word.
      await withModules(
        () => (this.#experiment.prepared === prepared || patch?.lab === undefined) && this.#editor.edit(patch),
      );
    };
    return this.#loader.enqueue(apply);
  }

  undo(): void {
    this.#editor.travel("undo");
  }

  redo(): void {
    this.#editor.travel("redo");
  }

  async settled(): Promise<Report> {
    await this.#loader.idle();
    if (!this.isConnected) throw new TalwegError({ kind: "cancelled", message: "The element is not in a document." });
    const { report, error } = this.#state;
    if (error && (this.#experiment.isSettled || !this.#experiment.prepared || this.#loader.isWaiting)) throw error;
    if (this.#experiment.stopped) this.#experiment.rerun();
    if (report && this.#experiment.isSettled) return report;
    return new Promise((resolve, reject) => {
      this.#waiters.push({ resolve, reject });
      this.#experiment.want(true);
    });
  }

  play(): void {
    this.#whenLoaded(() => this.#timeline.play());
  }

  pause(): void {
    this.#whenLoaded(() => this.#timeline.pause());
  }

  seek(step: number): void {
    this.#whenLoaded(() => this.#timeline.seek(step));
  }

  stop(): void {
    this.#experiment.stop();
    this.#settle(new TalwegError({ kind: "cancelled", message: "The run was stopped." }));
  }

  async share(): Promise<Sharing> {
    await this.#loader.ready();
    return sharing(this, this.#editor.prepared.spec);
  }

  export(format: ExportFormat, figure?: string): Promise<Blob> {
    return this.#exports.file(format, figure);
  }

  get #isWanted(): boolean {
    return this.#state.isVisible || this.#waiters.length > 0;
  }

  #onStarted(): void {
    this.#mutations.takeRecords();
    if (this.#editor.early) this.#editor.loadEarly();
    else this.#editor.loadAttributes();
  }

  #onPostponed(): void {
    this.#state.error = undefined;
    this.#experiment.stop();
    this.#editor.forgetReport();
    this.#view.refresh();
  }

  async #retry(): Promise<void> {
    this.#state.error = undefined;
    this.#view.refresh();
    await this.#loader.ready();
    this.#experiment.rerun();
  }

  /** At once if possible, so that a host can read back what it has just set. */
  #whenLoaded(act: () => void): void {
    if (this.#experiment.prepared && !this.#loader.isWaiting) act();
    else void this.#loader.ready().then(act);
  }

  #emit<K extends keyof TalwegEvents>(name: K, detail: TalwegEvents[K]["detail"]): void {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  }

  #fail(thrown: unknown): void {
    const error = TalwegError.from(thrown);
    this.#state.error = error;
    this.#settle(error);
    this.#view.refresh();
    this.#emit("talweg-error", { error });
  }

  #settle(outcome: Report | TalwegError): void {
    for (const { resolve, reject } of this.#waiters.splice(0)) {
      if (outcome instanceof TalwegError) reject(outcome);
      else resolve(outcome);
    }
    this.#experiment.want(this.#state.isVisible);
  }

  /** A suggestion, whose button may lie far below the picture that it changes. */
  async #apply(patch: Patch): Promise<Spec | undefined> {
    try {
      await this.patch(patch);
    } catch (error) {
      this.#dialog.showProblem("That does not fit this experiment", error);
      return undefined;
    }
    if ("preset" in patch) this.#view.revealFigures();
    return this.spec;
  }

  #onMutations(records: MutationRecord[]): void {
    // Until it has loaded, the element has not read its attributes at all.
    if (!this.#loader.hasStarted) return;
    const children = this.querySelector("script") ? ["spec"] : [];
    const names = new Set(records.flatMap(({ attributeName }) => attributeName ?? children));
    this.#timeline.loops = this.hasAttribute("loop");
    if (names.has("figures")) this.#figures.show(this.#state.report, listed(this, "figures"));
    this.#view.refresh();
    const keys = [...names].filter(isKey);
    if (
      names.has("spec") ||
      names.has("lab") ||
      (keys.length > 0 && !this.#editor.early && (!this.#experiment.prepared || this.#loader.isWaiting))
    ) {
      this.#editor.loadAttributes();
      return;
    }
    if (keys.length === 0) return;
    this.#whenLoaded(() => {
      try {
        for (const name of keys)
          this.#loader.change(() =>
            this.#editor.edit(attributePatch(this.#editor.prepared, name, this.getAttribute(name))),
          );
      } catch (error) {
        this.#fail(error);
      }
    });
  }

  #see(visible: boolean): void {
    this.#state.isVisible = visible;
    // No transition tells of colours that changed while the element was not displayed.
    if (visible) this.#view.forgetTheme();
    if (visible && this.#loader.isWaiting) void this.#loader.ready();
    this.#timeline.visible = visible;
    this.#experiment.want(this.#isWanted);
    this.#view.refresh();
  }

  #onReport(report: FullReport, final: boolean): void {
    if (this.#loader.isWaiting) return;
    const before = this.#state.report;
    this.#state.report = report;
    this.#figures.show(report, listed(this, "figures"));
    this.#playback.followReport(before, report, this.#editor.prepared);
    this.#view.refresh();
    if (!final) return;
    // A lab may change its own spec, as tuning does.
    if (toJson(report.spec) !== toJson(this.#editor.prepared.spec))
      this.#editor.adopt(prepare(report.spec), { hasRun: true });
    this.#onTime();
    if (!this.#experiment.isSettled) return;
    this.#settle(report);
    this.#emit("talweg-report", { report });
  }

  /** Has the lab take apart the step that the timeline is paused on, if a figure shows that. */
  #inspectPause(): void {
    const patch = this.#playback.pausePatch(this.#experiment.prepared);
    if (patch && this.#figures.shown.some(({ inspects }) => inspects))
      this.#editor.adopt(prepare(this.#editor.prepared.spec, patch));
  }

  #onTime(): void {
    this.#view.refresh(false);
    this.#loader.change(() => this.#inspectPause());
    if (this.step === this.#announcedStep || !this.#state.report) return;
    this.#announcedStep = this.step;
    this.#emit("talweg-step", { step: this.step });
  }
}

export function defineElement(): void {
  if (!customElements.get("talweg-lab")) customElements.define("talweg-lab", TalwegLabElement);
}
