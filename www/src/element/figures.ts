/** A report's figures on the page: their frames, their tables, and the files that can be made of them. */

import { html, nothing, type TemplateResult } from "lit-html";
import type * as full from "#wasm/full";
import { guarded, inputError, TalwegError } from "../error.js";
import type { Figure, FullReport, Table } from "../runtime/model.js";
import { load } from "../runtime/modules.js";
import type { Dialog } from "./dialog.js";
import { labParts } from "./lab-parts.js";
import { icon, lineSample, math, paintSample, type Theme } from "./parts.js";
import { lookOf, type PlotHost, PlotView } from "./plot.js";
import type { png as drawPng } from "./png.js";
import { Scenes } from "./scenes.js";

const LISTED_ROWS = 500;

export type FigureFormat = "svg" | "png" | "csv";

export interface FiguresHost extends PlotHost {
  save(format: FigureFormat, figure: string): void;
  dialog: Dialog;
  /** A figure has moved to another frame, which has its own title. */
  refresh(): void;
}

function tableMarkup(theme: Theme, { columns, rows }: Table): TemplateResult {
  // Such a figure is only its caption.
  if (columns.length + rows.length === 0) return html``;
  const row = ({ swatch, paint, math: terms, cells }: Table["rows"][number]): TemplateResult => html`<tr>
    ${terms.length > 0 ? html`<td>${math(terms)}</td>` : nothing}
    ${cells.map((cell, index) => html`<td>${index === 0 ? [lineSample(theme, swatch), paintSample(theme, paint)] : nothing}${cell}</td>`)}
  </tr>`;
  const head = html`<thead><tr>${columns.map((column) => html`<th scope="col">${column}</th>`)}</tr></thead>`;
  return html`<div class="table ${columns.length > 0 ? "" : "terms"}" tabindex="0">
    <table>${columns.length > 0 ? head : nothing}<tbody>${rows.map(row)}</tbody></table>
  </div>`;
}

export class Figures {
  /** In the order in which they are shown. */
  shown: Figure[] = [];
  readonly #host: FiguresHost;
  readonly #views = new Map<string, PlotView>();
  #scene: Scenes | undefined;
  #report: FullReport | undefined;
  #drawn = "";

  constructor(host: FiguresHost) {
    this.#host = host;
  }

  /** Shows the figures with these `ids`, or all of them. Without a report it frees everything. */
  show(report: FullReport | undefined, ids?: string[]): void {
    const all: Figure[] = report?.figures ?? [];
    this.#scene?.free();
    const scene = report && new Scenes(report);
    this.#scene = scene;
    this.#report = report;
    this.shown = ids ? ids.flatMap((wanted) => all.filter(({ id }) => id === wanted)) : all;
    for (const [id, view] of this.#views) {
      if (this.shown.some((figure) => figure.id === id)) continue;
      view.release();
      this.#views.delete(id);
    }
    for (const figure of this.shown.filter(({ body }) => !body.table)) {
      const view = this.#views.get(figure.id) ?? new PlotView(this.#host, figure.body.surface !== undefined);
      if (scene) view.show(scene, figure);
      this.#views.set(figure.id, view);
    }
  }

  resetMagnification(): void {
    for (const view of this.#views.values()) view.resetMagnification();
  }

  draw(): void {
    const first = this.#views.get(this.shown[0]?.id ?? "");
    for (const view of this.#views.values()) view.draw(view === first);
    const written = this.shown.some(({ tokens }) => tokens !== null) ? this.#written : 0;
    const ids = [...this.#views.values()].map(({ id }) => id).join() + written;
    if (ids !== this.#drawn) this.#host.refresh();
    this.#drawn = ids;
  }

  /** The tokens that the timeline has added to a text. */
  get #written(): number {
    return this.#host.isAtEnd() ? Number.POSITIVE_INFINITY : Math.floor(this.#host.time());
  }

  async #showNumbers({ id, title }: Figure): Promise<void> {
    const { api, scene } = await this.#exporter();
    const frameId = this.#views.get(id)?.id ?? id;
    const [columns = [], ...rows]: string[][] = JSON.parse(guarded(() => api.rows(scene, frameId, LISTED_ROWS + 1)));
    const table = { columns, rows: rows.map((cells) => ({ swatch: null, paint: null, math: [], cells })) };
    const note =
      rows.length < LISTED_ROWS ? nothing : html`<p>These are the first ${LISTED_ROWS} rows; the CSV file has all.</p>`;
    this.#host.dialog.show(title, html`${note}${tableMarkup(this.#host.theme(), table)}`);
  }

  #menu(figure: Figure): unknown {
    const { table } = figure.body;
    if (table?.columns.length === 0 || figure.has_files) return nothing;
    const formats: FigureFormat[] = table ? ["csv"] : ["svg", "png", "csv"];
    const close = (event: Event): void => {
      const menu = event.currentTarget as HTMLDetailsElement;
      const isChosen = event.type === "click" && event.target instanceof HTMLButtonElement;
      const isDismissed = event instanceof KeyboardEvent && event.key === "Escape";
      const isLeft = event instanceof FocusEvent && !menu.contains(event.relatedTarget as Node);
      // The focus would vanish with the buttons.
      if (isChosen || isDismissed) menu.querySelector("summary")?.focus();
      if (isChosen || isDismissed || isLeft) menu.open = false;
    };
    return html`<details class="menu" @click=${close} @keydown=${close} @focusout=${close}>
      <summary aria-label="Export ${figure.title}" title="Export">${icon("download")}</summary>
      <div tabindex="-1">
        ${formats.map((format) => html`<button @click=${() => this.#host.save(format, figure.id)}>${format.toUpperCase()}</button>`)}
        ${table ? nothing : html`<button @click=${() => this.#showNumbers(figure)}>Show numbers</button>`}
      </div>
    </details>`;
  }

  #table({ id, excerpt, tokens, has_files }: Figure, table: Table): unknown {
    if (tokens !== null) return labParts()?.tokensMarkup(table, tokens + this.#written);
    if (has_files) return labParts()?.filesMarkup(this.#report, this.#host, id);
    const markup = (table: Table): TemplateResult => tableMarkup(this.#host.theme(), table);
    if (excerpt === null) return markup(table);
    return labParts()?.excerptMarkup(table, excerpt, markup, () => this.#host.save("csv", id));
  }

  /** `control` takes the place of the figure's body. */
  markup(
    figure: Figure,
    { toolbar, control, shortcuts }: Record<"toolbar" | "control" | "shortcuts", unknown>,
  ): TemplateResult {
    const { id, caption, body } = figure;
    const title = this.#views.get(id)?.frame?.title ?? figure.title;
    return html`<figure data-figure=${id} part="figure">
      <header><span class="title">${title}</span><div class="toolbar">${toolbar}</div>${this.#menu(figure)}</header>
      ${control ?? (body.table ? this.#table(figure, body.table) : this.#views.get(id)?.element)}${shortcuts}
      ${caption ? html`<figcaption part="caption">${caption}</figcaption>` : nothing}
    </figure>`;
  }

  /** The full module, with its scene of whichever report is the latest once it has loaded. */
  async #exporter(): Promise<{ api: typeof full; png: typeof drawPng; scene: full.Scene }> {
    const { api, png } = await load.full();
    if (!this.#scene) throw new TalwegError({ kind: "cancelled", message: "The figure is no longer shown." });
    return { api, png, scene: this.#scene.full(api) };
  }

  async file(format: FigureFormat, figure: Figure): Promise<Blob> {
    const { api, png, scene } = await this.#exporter();
    const view = this.#views.get(figure.id);
    const id = view?.id ?? figure.id;
    const title = view?.frame?.title ?? figure.title;
    if (format === "csv") return new Blob([guarded(() => api.csv(scene, id))], { type: "text/csv" });
    if (figure.body.table) throw inputError(`“${id}” is a table, which exports as CSV only.`);
    const look = view?.look ?? lookOf(this.#host);
    const time = this.#host.time();
    if (format === "svg")
      return new Blob([guarded(() => api.svg(scene, id, look, title, time))], { type: "image/svg+xml" });

    return guarded(() => png(scene, id, look, time, this.#host.theme().paper));
  }
}
