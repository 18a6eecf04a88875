/** One drawn figure, with its handles, its readout, and the ways to move about in it. */

import { html, nothing, render, type TemplateResult } from "lit-html";
import { guarded } from "../error.js";
import type { Figure, Handle, Plot, Point, Swatch } from "../runtime/model.js";
import type { Patch, Spec } from "../types.js";
import { Canvases, type Layout } from "./canvases.js";
import { ARROWS, clamp, drag, Frame, plus, WHOLE, type Window } from "./gestures.js";
import { paint } from "./painter.js";
import { icon, iconButton, lineSample, type Markup, type Theme } from "./parts.js";
import type { Scenes } from "./scenes.js";

const HOME_CAMERA = { turn: -0.45, tilt: 0.95 };
const ZOOM = 1.5;
/** In pixels. A pointer that moves farther is dragging. */
const CLICK_SLACK = 5;
/** A figure shrinks to leave the style sheet's `--reserved-height` of the window to other things, but no further. */
const MIN_FITTED_HEIGHT = 330;

/** A figure that is out of sight during a drag looks again after this many milliseconds. */
const RECHECK = 150;

export interface PlotHost {
  theme(): Theme;
  time(): number;
  isAtEnd(): boolean;
  isBare(): boolean;
  /** Whether a pointer is down on the lab. */
  isPressed(): boolean;
  /** A gesture's patch. One that is refused, such as a zoom too deep, does nothing. */
  gesture(patch: Patch): void;
  open(spec: Spec): void;
}

/** What the reader can do to the view. */
interface Freedom {
  moves: boolean;
  zooms: boolean;
}

interface Reading {
  label: string;
  value: string;
  swatch: Swatch | null;
}

function position([x, y]: Point): string {
  return `left: ${x}px; top: ${y}px`;
}

/** Unlike a new position, it needs no new layout. */
function translation([x, y]: Point): string {
  return `translate: ${x}px ${y}px`;
}

/** How wasm is to draw a figure. One that is not on the page has no width, and gets the usual one. */
export function lookOf(host: PlotHost, width = 0, camera = HOME_CAMERA, window = WHOLE, maxHeight = 0): string {
  const size = { width: width || 720, height: maxHeight || 1e4 };
  return JSON.stringify({ ...size, theme: host.theme(), bare: host.isBare(), camera, window });
}

export class PlotView {
  readonly element = document.createElement("div");
  readonly #host: PlotHost;
  readonly #canvases = new Canvases();
  readonly #resizes = new ResizeObserver(() => this.#redraw());
  #shown: { scene: Scenes; figure: Figure } | undefined;
  #layout: { scene: Scenes; id: string; look: string; value: Layout } | undefined;
  #camera = HOME_CAMERA;
  #window = WHOLE;
  #cursor: Point | undefined;
  #held: { handle: string; at: Point } | undefined;
  #panned = false;
  #request: number | undefined;
  #recheck: ReturnType<typeof setTimeout> | undefined;
  /** Zooms that have not been drawn yet build on this view. */
  #pendingZoom: { frame: Frame; zoom: number } | undefined;

  constructor(host: PlotHost, isSurface: boolean) {
    this.#host = host;
    // A still surface is not worth a download and a device, but one that is about to be turned is.
    for (const approach of isSurface ? ["pointerenter", "focusin"] : []) {
      this.element.addEventListener(approach, () => this.#canvases.useGpu().then(() => this.#redraw()));
    }
    this.element.className = "plot";
    this.#resizes.observe(this.element);
  }

  /** The frame that the timeline is in, unless it is at its end. */
  get frame(): Figure["frames"][number] | undefined {
    const time = this.#host.time();
    return this.#host.isAtEnd() ? undefined : this.#shown?.figure.frames.findLast(({ from }) => from <= time);
  }

  /** What the scene calls the picture that is showing. */
  get id(): string {
    return `${this.#shown?.figure.id}${this.frame ? `@${this.frame.from}` : ""}`;
  }

  get look(): string {
    const reserved = Number(getComputedStyle(this.element).getPropertyValue("--reserved-height"));
    const maxHeight = reserved && Math.max(innerHeight - reserved, MIN_FITTED_HEIGHT);
    return lookOf(this.#host, this.element.clientWidth, this.#camera, this.#window, maxHeight);
  }

  release(): void {
    this.#shown = undefined;
    this.#resizes.disconnect();
    this.#canvases.release();
  }

  /** `scene` must stay alive until the next call, or until `release`. */
  show(scene: Scenes, figure: Figure): void {
    this.#shown = { scene, figure };
  }

  resetMagnification(): void {
    this.#window = WHOLE;
  }

  get #isMagnified(): boolean {
    return this.#window[1] - this.#window[0] < 1;
  }

  #magnify(window: Window): void {
    this.#window = window;
    this.#redraw();
  }

  #redraw(): void {
    this.#request ??= requestAnimationFrame(() => {
      this.#request = undefined;
      this.draw();
    });
  }

  get #isInSight(): boolean {
    const { top, bottom } = this.element.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  }

  /** `isUrgent` is for the figure that the reader is working in. */
  draw(isUrgent = true): void {
    const body = this.#shown?.figure.body;
    const plot = body?.plot ?? body?.surface ?? body?.space;
    if (!this.#shown || !plot || this.element.clientWidth === 0) return;
    clearTimeout(this.#recheck);
    if (this.#layout && this.#host.isPressed() && !this.#isInSight) {
      this.#recheck = setTimeout(() => this.draw(false), RECHECK);
      return;
    }
    const { scene, figure } = this.#shown;
    const { id, look } = this;
    if (this.#layout?.scene !== scene || this.#layout.id !== id || this.#layout.look !== look) {
      this.#layout = { scene, id, look, value: JSON.parse(guarded(() => scene.main.layout(id, look))) };
      this.#pendingZoom = undefined;
    }
    const layout = this.#layout.value;
    const frame = new Frame(layout.axes, layout.area);
    // The figure may have become one that is not magnified.
    if (this.#isMagnified && (frame.pans || !layout.is_map)) this.#magnify(WHOLE);
    this.element.style.height = `${layout.size[1]}px`;
    paint(this.#paint, isUrgent || this.#held !== undefined);
    render(this.#markup(figure, plot, frame, layout.is_map), this.element);
  }

  /** By its turn, the scene that was laid out may have been replaced and freed. The next `draw` then asks again. */
  readonly #paint = (): void => {
    const layout = this.#layout;
    if (layout && layout.scene === this.#shown?.scene && layout.id === this.id)
      this.#canvases.draw(layout.scene, layout.id, layout.look, layout.value, this.#host.time());
  };

  #local(event: MouseEvent): Point {
    const box = this.element.getBoundingClientRect();
    const scale = this.element.clientWidth / box.width;
    return [(event.clientX - box.left) * scale, (event.clientY - box.top) * scale];
  }

  #point(cursor: Point | undefined): void {
    this.#cursor = cursor;
    this.#redraw();
  }

  /** Returns the function that pans, or turns a surface, by the way travelled from now on. */
  #mover(frame: Frame): (way: Point) => void {
    const { turn, tilt } = this.#camera;
    const { centre } = frame;
    const window = this.#window;
    if (this.#shown?.figure.body.plot) {
      return frame.pans
        ? (way) => this.#host.gesture(frame.moving(centre, plus(centre, way)))
        : (way) => this.#magnify(frame.magnifying(window, centre, plus(centre, way)));
    }
    return ([dx, dy]) => {
      this.#camera = { turn: turn + dx / 120, tilt: clamp(tilt + dy / 160, 0.1, 1.55) };
      this.#redraw();
    };
  }

  #pan(event: PointerEvent, frame: Frame): void {
    const move = this.#mover(frame);
    const follow = (way: Point): void => {
      this.#panned = true;
      this.#cursor = undefined;
      move(way);
    };
    drag(event, follow, () => setTimeout(() => (this.#panned = false)));
  }

  #zoom(frame: Frame, around: Point, factor: number): void {
    if (!frame.pans) {
      this.#magnify(frame.magnifying(this.#window, around, around, factor));
      return;
    }
    this.#pendingZoom = { frame: this.#pendingZoom?.frame ?? frame, zoom: (this.#pendingZoom?.zoom ?? 1) * factor };
    this.#host.gesture(this.#pendingZoom.frame.moving(around, around, this.#pendingZoom.zoom));
  }

  #open(at: Point): void {
    const spec = this.#shown?.scene.main.opened(this.#shown.figure.id, this.look, ...at);
    if (spec) this.#host.open(JSON.parse(spec));
  }

  /** A click's coordinates are rounded and the hand may slip, so what counts is the place that was being read out. */
  #clicked(event: MouseEvent): Point {
    const at = this.#local(event);
    return this.#cursor && Math.hypot(...plus(at, this.#cursor, -1)) < CLICK_SLACK ? this.#cursor : at;
  }

  #click(plot: Plot, frame: Frame, at: Point): void {
    if (this.#panned) return;
    if (plot.opens) this.#open(at);
    else if (plot.click && frame.contains(at)) this.#host.gesture(frame.filling(plot.click, at));
    else this.#point(at);
  }

  #keydown(event: KeyboardEvent, plot: Plot, frame: Frame, { moves, zooms }: Freedom): void {
    const arrow = ARROWS[event.key];
    const zoom = zooms && { "+": ZOOM, "=": ZOOM, "-": 1 / ZOOM }[event.key];
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (arrow && moves && (!(plot.opens || plot.click) || event.shiftKey)) this.#mover(frame)(plus([0, 0], arrow, -24));
    else if (arrow) this.#point(frame.clamp(plus(this.#cursor ?? frame.centre, arrow, 8)));
    else if (zoom) this.#zoom(frame, frame.centre, zoom);
    else if (event.key === "Enter") this.#click(plot, frame, this.#cursor ?? frame.centre);
    else return;
    event.preventDefault();
  }

  #handle({ label, at, paths }: Handle, plot: Plot, frame: Frame): TemplateResult {
    const send = (patch: Patch): void => this.#host.gesture({ ...JSON.parse(plot.grab ?? "{}"), ...patch });
    // A handle that is out of view waits at the edge, from where it can be dragged back.
    const pixel = this.#held?.handle === label ? this.#held.at : frame.clamp(frame.pixel(at));
    const move = (way: Point): void => {
      const to = frame.clamp(plus(pixel, way));
      this.#held = paths.every(Boolean) ? { handle: label, at: to } : undefined;
      send(frame.placing(paths, to));
      this.#point(undefined);
    };
    const drop = (): void => {
      this.#held = undefined;
    };
    const keydown = (event: KeyboardEvent): void => {
      const arrow = ARROWS[event.key];
      if (!arrow) return;
      event.preventDefault();
      send(
        frame.placing(
          paths.map((path, axis) => (arrow[axis] ? path : null)),
          plus(pixel, arrow, event.shiftKey ? 24 : 6),
        ),
      );
    };
    return html`<button class="handle ${/\d$/.test(label) ? "numbered" : ""} ${frame.contains(frame.pixel(at)) ? "" : "away"}" .style=${translation(pixel)}
      aria-label="${label}: drag it, or use the arrow keys" @keydown=${keydown}
      @pointerdown=${(event: PointerEvent) => drag(event, move, drop)}><span>${label}</span></button>`;
  }

  #tools(frame: Frame, isSurface: boolean): TemplateResult {
    const reset = (): void => {
      this.#camera = HOME_CAMERA;
      if (frame.pans && !isSurface) this.#host.gesture(frame.resetting());
      else this.#magnify(WHOLE);
    };
    const zooms = [
      iconButton("plus", "Zoom in", () => this.#zoom(frame, frame.centre, ZOOM)),
      iconButton("minus", "Zoom out", () => this.#zoom(frame, frame.centre, 1 / ZOOM)),
    ];
    // A finger on the figure scrolls the page, so fingers move the view by this grip.
    return html`<div class="tools" .style=${`--x: ${frame.area.right - 6}px; --y: ${frame.area.top + 6}px`}>
      <span class="grip" title="Drag to move the view" @pointerdown=${(event: PointerEvent) => this.#pan(event, frame)}>${icon("move")}</span>
      ${isSurface ? nothing : zooms}${iconButton("fit", "Reset the view", reset)}
    </div>`;
  }

  #readout(frame: Frame): Markup {
    if (!this.#cursor || !this.#shown) return nothing;
    const [x, y] = this.#cursor;
    const readings: Reading[] = JSON.parse(this.#shown.scene.main.readout(this.id, this.look, x, y, this.#host.time()));
    if (readings.length === 0) return nothing;
    const shift = `translate: ${x > frame.centre[0] ? "calc(-100% - 14px)" : "14px"} ${y > frame.centre[1] ? "-100%" : "0"}`;
    const row = ({ label, value, swatch }: Reading): TemplateResult =>
      html`<div><span>${lineSample(this.#host.theme(), swatch)}${label}</span><b>${value}</b></div>`;
    return html`<div class="cursor" .style=${position(this.#cursor)}></div>
      <div class="readout" role="status" .style=${`${position(this.#cursor)}; ${shift}`}>${readings.map(row)}</div>`;
  }

  #markup(figure: Figure, plot: Plot, frame: Frame, isMap: boolean): TemplateResult {
    const isSurface = figure.body.plot === undefined;
    const zooms = !isSurface && (frame.pans || isMap);
    const moves = isSurface || frame.pans || this.#isMagnified;
    const pointerdown = (event: PointerEvent): void => {
      if (moves && event.pointerType === "mouse" && event.button === 0) this.#pan(event, frame);
    };
    const wheel = (event: WheelEvent): void => {
      // A bare wheel belongs to the page. A trackpad's pinch arrives with the control key.
      if (!zooms || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      this.#zoom(frame, this.#local(event), Math.exp(-clamp(event.deltaY, -30, 30) / 120));
    };
    const handles = plot.handles.map((handle) =>
      this.#isMagnified && !frame.contains(frame.pixel(handle.at)) && this.#held?.handle !== handle.label
        ? nothing
        : this.#handle(handle, plot, frame),
    );
    const { back, gpu, front } = this.#canvases;
    return html`<div class="canvases ${plot.opens || plot.click ? "opens" : moves ? "moves" : ""}" role="img" tabindex="0"
        aria-label="${figure.title}. ${figure.caption}" @pointerdown=${pointerdown} @wheel=${{ handleEvent: wheel, passive: false }}
        @pointermove=${(event: PointerEvent) => event.buttons || this.#point(this.#local(event))}
        @pointerleave=${() => this.#point(undefined)} @blur=${() => this.#point(undefined)}
        @click=${(event: MouseEvent) => this.#click(plot, frame, this.#clicked(event))}
        @keydown=${(event: KeyboardEvent) => this.#keydown(event, plot, frame, { moves, zooms })}>${back}${gpu}${front}</div>
      ${this.frame?.has_handles === false ? nothing : handles}${moves || zooms ? this.#tools(frame, isSurface) : nothing}${this.#readout(frame)}`;
  }
}
