/** Lays out one lab: its bar, controls, figures and notices. */

import { html, nothing, render, type TemplateResult } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import type { TalwegError } from "../error.js";
import type { Figure, FullReport, Prepared } from "../runtime/model.js";
import type { Patch, Spec } from "../types.js";
import { computeLine, historyButtons, progressBar, timelineBar } from "./bars.js";
import type { Dialog } from "./dialog.js";
import type { Experiment } from "./experiment.js";
import type { Figures } from "./figures.js";
import { fileButton } from "./files.js";
import type { Form } from "./form.js";
import type { Direction, History } from "./history.js";
import styles from "./lab.css";
import { labParts } from "./lab-parts.js";
import type { Explanation } from "./labs/index.js";
import type { Loader } from "./loader.js";
import { listed, NameChecker } from "./names.js";
import { icon, type Markup, problemMarkup, type Theme } from "./parts.js";
import { ownRows } from "./rows.js";
import { readTheme } from "./theme.js";
import type { Timeline } from "./timeline.js";

let sheets: [own: CSSStyleSheet, ofLabs: CSSStyleSheet] | undefined;

/** All elements share them. The second is empty until a module brings its styles. */
function styleSheets(): [CSSStyleSheet, CSSStyleSheet] {
  if (!sheets) {
    sheets = [new CSSStyleSheet(), new CSSStyleSheet()];
    sheets[0].replaceSync(styles);
  }
  return sheets;
}

export interface Parts {
  experiment: Experiment;
  timeline: Timeline;
  figures: Figures;
  form: Form;
  history: History;
  loader: Loader;
  dialog: Dialog;
  state: State;
}

export interface Actions {
  stop(): void;
  retry(): void;
  share(): void;
  save(format: "spec" | "python" | "csv", figure?: string): void;
  travel(direction: Direction): void;
  /** About the reader's own table, if the browser keeps a fuller copy of it. */
  copyNotices(prepared: Prepared): TemplateResult[];
  openFile(file: File): void;
  goBack(): void;
  /** A patch from outside the controls. Resolves with the new spec, unless it is refused. */
  apply(patch: Patch): Promise<Spec | undefined>;
}

export interface State {
  report: FullReport | undefined;
  error: TalwegError | undefined;
  /** The map or the table that the current run was opened from. */
  origin: Spec | undefined;
  /** Whether the reader's table could not be put in storage. */
  unkept: boolean;
  isVisible: boolean;
}

/** Figures fade once they have been out of date for this many milliseconds. */
const PATIENCE = 500;

const UNKEPT =
  "This browser will not keep the table, because its storage is full or forbidden. Export it before you leave.";

export class View {
  readonly #element: HTMLElement;
  readonly #parts: Parts;
  readonly #actions: Actions;
  readonly #root = document.createElement("div");
  readonly #probe = document.createElement("span");
  /** Rendered apart from the rest, because it alone changes in every frame. */
  readonly #transport = document.createElement("div");
  readonly #names: NameChecker;
  #explanation: Explanation | undefined;
  #theme: Theme | undefined;
  #frame: number | undefined;
  #isDirty = false;
  /** The report that is being replaced, and the timer that will fade its figures. */
  #outdated: { report: unknown; timer: ReturnType<typeof setTimeout> } | undefined;

  constructor(element: HTMLElement, parts: Parts, actions: Actions) {
    this.#element = element;
    this.#parts = parts;
    this.#actions = actions;
    this.#names = new NameChecker(element, () => this.refresh());
    const shadow = element.attachShadow({ mode: "open" });
    const frame = document.createElement("div");
    shadow.adoptedStyleSheets = styleSheets();
    frame.className = "frame";
    this.#probe.className = "probe";
    this.#transport.className = "slot";
    frame.append(this.#probe, this.#root, parts.dialog.element);
    shadow.append(frame);
    for (const name of ["pointerdown", "click", "focusin", "paste"])
      shadow.addEventListener(name, () => parts.history.endGesture(), true);
    // A box makes its last edit in this event, so the gesture ends after it.
    shadow.addEventListener("change", () => parts.history.endGesture());
    // One tap can leave a box and use another control, whose patch would undo the box's edit if it waited for a frame.
    // Removing a focused box also sends this event, so the drawing waits for the render that may be under way.
    shadow.addEventListener("change", () => queueMicrotask(() => this.#drawPending()));
    // CSS has no event for a changed colour, but it has one for the transition that the change starts.
    this.#probe.ontransitionend = () => this.forgetTheme();
    void document.fonts.ready.then(() => this.forgetTheme());
  }

  get theme(): Theme {
    this.#theme ??= readTheme(this.#probe);
    return this.#theme;
  }

  forgetTheme(): void {
    this.#theme = undefined;
    this.refresh();
  }

  /** Draws in the next frame, if the element can be seen: everything, or only what moves. */
  refresh(everything = true): void {
    const { state } = this.#parts;
    this.#isDirty ||= everything;
    if (!state.isVisible && state.report) return;
    this.#frame ??= requestAnimationFrame(() => this.#drawPending());
  }

  #drawPending(): void {
    if (this.#frame === undefined) return;
    const isDirty = this.#isDirty;
    cancelAnimationFrame(this.#frame);
    this.#frame = undefined;
    this.#isDirty = false;
    if (isDirty) this.#render(this.#parts.state);
    else this.#renderMoving(this.#parts.state);
  }

  /** Scrolls to the first figure, unless its top is in the upper part of the window. */
  revealFigures(): void {
    const first = this.#root.querySelector("figure, .placeholder");
    const top = first?.getBoundingClientRect().top ?? 0;
    // A try's note and the bar come above it.
    if (top < 0 || top > 0.6 * innerHeight) scrollBy({ top: top - 130 });
  }

  #fileButtons({ controls }: Prepared): TemplateResult {
    const python = html`<button title="The runs as PyTorch code" @click=${() => this.#actions.save("python")}>Python</button>`;
    return html`<div class="buttons">
      <button @click=${() => this.#actions.share()}>Share</button>
      <button title="Save the spec as JSON" @click=${() => this.#actions.save("spec")}>Save</button>
      ${fileButton("Open", "Open a saved spec", this.#actions.openFile)}
      ${controls.some(({ name, type }) => /^runs?$/.test(name) && type !== "number") ? python : nothing}
    </div>`;
  }

  #warnings(prepared: Prepared, { report, unkept }: State): unknown[] {
    // What was guessed about a new table is in its spec by the time that it runs, so only the reading can say so.
    const own = ownRows(prepared) ? prepared.warnings : [];
    return [
      ...this.#actions.copyNotices(prepared),
      ...new Set([...own, ...(report?.warnings ?? [])]),
      ...(report ? this.#names.slips(prepared, report) : []),
      ...(unkept ? [UNKEPT] : []),
    ];
  }

  #notices(prepared: Prepared | undefined, state: State): Markup {
    const { error } = state;
    const warnings = (prepared ? this.#warnings(prepared, state) : []).map(
      (warning) => html`<div class="warning" role="status">${warning}</div>`,
    );
    if (!error && warnings.length === 0) return nothing;
    const retry = html`<div><button @click=${this.#actions.retry}>Try again</button></div>`;
    const problem = error && [problemMarkup(error, true), error.kind === "input" ? nothing : retry];
    return html`<div class="notices">${problem}${warnings}</div>`;
  }

  /** A delayed transition would do, but it costs the browser a layer for each figure in every frame of a drag. */
  #fadeIfOutdated(report: unknown, isOutdated: boolean): void {
    if (isOutdated && this.#outdated && this.#outdated.report === report) return;
    const fade = (isFaded: boolean): boolean => this.#root.toggleAttribute("data-busy", isFaded);
    clearTimeout(this.#outdated?.timer);
    fade(false);
    this.#outdated = isOutdated ? { report, timer: setTimeout(fade, PATIENCE, true) } : undefined;
  }

  /** What changes with the time. */
  #renderMoving({ report }: State): void {
    const { experiment, timeline, figures } = this.#parts;
    const isLong = experiment.prepared?.lab.long;
    const hasTimeline = report?.timeline != null;
    const isDone = experiment.progress === undefined && !experiment.stopped;
    const progress = isLong && !(hasTimeline && isDone) ? progressBar(experiment, this.#actions.stop) : nothing;
    render(html`${hasTimeline ? timelineBar(timeline) : nothing}${progress}`, this.#transport);
    this.#fadeIfOutdated(report, !isLong && experiment.progress !== undefined);
    figures.draw();
  }

  #render(state: State): void {
    const parts = labParts();
    const [, labSheet] = styleSheets();
    if (parts && labSheet.cssRules.length === 0) labSheet.replaceSync(parts.styles);
    this.#explanation ??= parts && new parts.Explanation({ apply: this.#actions.apply, refresh: () => this.refresh() });
    const { experiment, figures, form, history, loader } = this.#parts;
    // While a new experiment waits for its module, the one before is not shown under its title.
    const prepared = loader.isWaiting ? undefined : experiment.prepared;
    const names = listed(this.#element, "controls");
    const figure = (figure: Figure): TemplateResult =>
      figures.markup(figure, {
        toolbar:
          prepared &&
          form.toolbar(
            prepared,
            figure.toolbar.filter((name) => names?.includes(name) ?? true),
          ),
        control: figure.control && form.sheet(() => this.#actions.save("csv", figure.id)),
        shortcuts: form.buttons(figure),
      });
    const keyed = (members: Figure[]): unknown => repeat(members, ({ id }) => id, figure);
    const column = (members: Figure[], name: string): Markup => {
      const contents = parts?.withTiles(members, name === "aside", keyed) ?? keyed(members);
      return members.length > 0 ? html`<div class="column ${name}">${contents}</div>` : nothing;
    };
    const chosen = listed(this.#element, "figures");
    const explained = this.#explanation?.markup(prepared, figures.shown, { chosen, hasSidebar: !names });
    const shown = explained?.figures ?? figures.shown;
    // The first figure always leads. Of an author's own choice of figures, all others stand beside it.
    const isAside = (figure: Figure, index: number): boolean => (figure.aside || chosen !== undefined) && index > 0;
    const main = shown.filter((figure, index) => !isAside(figure, index));
    const aside = shown.filter(isAside);
    const usages = !names || prepared?.lab.long ? state.report?.compute : undefined;
    const hasClaims = prepared?.paper && (chosen?.includes("claims") ?? true);
    const controls = prepared && (names ? form.selection(prepared, names) : [explained?.sidebar, form.panel(prepared)]);
    const canTravel = (direction: Direction): boolean =>
      history.can(direction) || (direction === "undo" && form.refusals.length > 0);
    const back = html`<button class="quiet" @click=${this.#actions.goBack}>${icon("back")}Back to the ${state.origin && "x" in state.origin ? "map" : "table"}</button>`;
    this.#root.className = `lab ${names ? "compact" : "full"} ${aside.length > 0 ? "split" : ""}`;
    render(
      html`${explained?.lead}${controls?.length ? html`<div class="controls" part="controls">${controls}</div>` : nothing}
        <div class="stage">
          <div class="bar" part="bar">
            ${state.origin ? back : nothing}${prepared ? this.#transport : nothing}
            ${prepared && names?.length !== 0 ? historyButtons(canTravel, this.#actions.travel) : nothing}
            ${prepared && (names?.includes("share") ?? true) ? this.#fileButtons(prepared) : nothing}
          </div>
          ${explained?.lookFor}${this.#notices(prepared, state)}${state.report || state.error ? nothing : html`<div class="placeholder" aria-label="Loading" role="status"></div>`}
          ${column(main, "main")}${column(aside, "aside")}${explained?.below}
          ${hasClaims ? parts?.claimsMarkup(prepared, state.report, this.#actions.apply) : nothing}
          ${computeLine(usages ?? [])}
        </div>`,
      this.#root,
    );
    this.#renderMoving(state);
  }
}
