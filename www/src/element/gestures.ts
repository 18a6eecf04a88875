/** The arithmetic of dragging, panning and zooming a plot. */

import type { Axis, Point } from "../runtime/model.js";
import type { Patch } from "../types.js";

export interface Area {
  left: number;
  top: number;
  right: number;
  bottom: number;
}

export const ARROWS: Record<string, Point | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};

/** The part of a map that is in view, as shares of its axes. */
export type Window = [left: number, right: number, bottom: number, top: number];

export const WHOLE: Window = [0, 1, 0, 1];
/** A map whose lab cannot compute another view is only enlarged, by this much at most. */
const MAX_MAGNIFICATION = 32;

/** An axis or a slider. */
type Scale = Pick<Axis, "range" | "log">;

export function clamp(value: number, low: number, high: number): number {
  return Math.min(Math.max(value, low), high);
}

export function valueAt({ range: [low, high], log }: Scale, share: number): number {
  return log ? low * (high / low) ** share : low + (high - low) * share;
}

export function shareOf({ range: [low, high], log }: Scale, value: number): number {
  return log ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low);
}

/** Drops the digits that are finer than a pixel, so that dragged numbers stay readable. */
function tidy(value: number, axis: Axis, fineness: number): number {
  const unit = (axis.log ? value : axis.range[1] - axis.range[0]) / fineness;
  const digits = Math.ceil(Math.log10(Math.abs(value / unit)));
  return digits > 0 ? Number(value.toPrecision(Math.min(digits + 1, 17))) : 0;
}

/** A plot's axes at the moment that a gesture began. */
export class Frame {
  readonly #axes: [Axis, Axis];
  readonly area: Area;

  constructor(axes: [Axis, Axis], area: Area) {
    this.#axes = axes;
    this.area = area;
  }

  /** Whether the lab computes the view that a patch asks for. */
  get pans(): boolean {
    return this.#axes.some((axis) => axis.path);
  }

  get centre(): Point {
    return this.#at([0.5, 0.5]);
  }

  #at([across, up]: Point): Point {
    const { left, top, right, bottom } = this.area;
    return [left + across * (right - left), bottom + up * (top - bottom)];
  }

  #shares([x, y]: Point): Point {
    const { left, top, right, bottom } = this.area;
    return [(x - left) / (right - left), (y - bottom) / (top - bottom)];
  }

  pixel([x, y]: Point): Point {
    return this.#at([shareOf(this.#axes[0], x), shareOf(this.#axes[1], y)]);
  }

  contains(pixel: Point): boolean {
    return this.#shares(pixel).every((share) => share >= -1e-9 && share <= 1 + 1e-9);
  }

  clamp([x, y]: Point): Point {
    const { left, top, right, bottom } = this.area;
    return [clamp(x, left, right), clamp(y, top, bottom)];
  }

  #patch(paths: (string | null)[], value: (axis: Axis, index: 0 | 1) => unknown): Patch {
    return Object.fromEntries(
      ([0, 1] as const).flatMap((index) => (paths[index] ? [[paths[index], value(this.#axes[index], index)]] : [])),
    );
  }

  /** Writes the point under `pixel` to `paths`. */
  placing(paths: (string | null)[], pixel: Point): Patch {
    const shares = this.#shares(this.clamp(pixel));
    return this.#patch(paths, (axis, index) => tidy(valueAt(axis, shares[index]), axis, 200));
  }

  /** `template` is a patch in which "$x" and "$y" stand for the point under `pixel`. */
  filling(template: string, pixel: Point): Patch {
    const place = this.placing(["$x", "$y"], pixel);
    return JSON.parse(template, (_, value) => (value === "$x" || value === "$y" ? place[value] : value));
  }

  /** The view in which what was at `from` is at `to`, and `zoom` times as large. */
  moving(from: Point, to: Point, zoom = 1): Patch {
    const grabbed = this.#shares(from);
    const dropped = this.#shares(to);
    const end = (axis: Axis, index: 0 | 1, share: number): number =>
      tidy(valueAt(axis, grabbed[index] + (share - dropped[index]) / zoom), axis, 2000 * zoom);
    return this.#patch(
      this.#axes.map(({ path }) => path),
      (axis, index) => [end(axis, index, 0), end(axis, index, 1)],
    );
  }

  /** As `moving`, for a frame that shows `window`. The new one stays inside the map. */
  magnifying([left, right, bottom, top]: Window, from: Point, to: Point, zoom = 1): Window {
    const grabbed = this.#shares(from);
    const dropped = this.#shares(to);
    const ends = (low: number, high: number, index: 0 | 1): Point => {
      const size = clamp((high - low) / zoom, 1 / MAX_MAGNIFICATION, 1);
      const start = clamp(low + grabbed[index] * (high - low) - dropped[index] * size, 0, 1 - size);
      return [start, start + size];
    };
    return [...ends(left, right, 0), ...ends(bottom, top, 1)];
  }

  resetting(): Patch {
    return this.#patch(
      this.#axes.map(({ path }) => path),
      ({ home }) => home,
    );
  }
}

/** Follows the pointer of `down` until it is released. `move` gets the way travelled so far. */
export function drag(down: PointerEvent, move: (way: Point) => void, end: () => void): void {
  const target = down.currentTarget as HTMLElement;
  const listening = new AbortController();
  let moved = false;
  const follow = (event: PointerEvent): void => {
    const way: Point = [event.clientX - down.clientX, event.clientY - down.clientY];
    moved ||= Math.hypot(...way) > 3;
    if (moved && event.pointerId === down.pointerId) move(way);
  };
  const release = (): void => {
    listening.abort();
    end();
  };
  down.stopPropagation();
  target.setPointerCapture(down.pointerId);
  target.addEventListener("pointermove", follow, listening);
  target.addEventListener("lostpointercapture", release, listening);
}

export function plus([x, y]: Point, [dx, dy]: Point, times = 1): Point {
  return [x + times * dx, y + times * dy];
}
