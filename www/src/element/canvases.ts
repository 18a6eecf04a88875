/** The stacked canvases of one figure. The backdrop is redrawn only when it has changed. */

import { type Scene, SurfacePainter } from "../generated/core.js";
import { gpuObstacle } from "../runtime/engine.js";
import type { Point } from "../runtime/model.js";
import type { Area } from "./gestures.js";

export interface Layout {
  size: Point;
  area: Area;
  fingerprint: number;
}

/** One device draws every surface on the page. */
let painter: Promise<SurfacePainter | undefined> | undefined;

function surfacePainter(): Promise<SurfacePainter | undefined> {
  painter ??= gpuObstacle().then((obstacle) => (obstacle ? undefined : SurfacePainter.request()));
  return painter;
}

export function sizedCanvas(
  size: Point,
  density: number,
  canvas = document.createElement("canvas"),
): HTMLCanvasElement {
  const [width = 0, height = 0] = size.map((side) => Math.round(side * Math.min(density, 4096 / Math.max(...size))));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  return canvas;
}

export class Canvases {
  readonly back = document.createElement("canvas");
  readonly gpu = document.createElement("canvas");
  readonly front = document.createElement("canvas");
  #painter: SurfacePainter | undefined;
  #backdrop = "";
  #foreground: [Scene, string] | undefined;

  /** A surface is drawn by the CPU until the GPU is ready, and `ready` is called then. */
  constructor(isSurface: boolean, ready: () => void) {
    this.gpu.hidden = true;
    if (!isSurface) return;
    void surfacePainter().then((found) => {
      this.#painter = found;
      this.#backdrop = "";
      if (found) ready();
    });
  }

  draw(scene: Scene, id: string, look: string, { size, fingerprint }: Layout, time: number): void {
    const backdrop = [look, fingerprint, devicePixelRatio].join();
    if (backdrop !== this.#backdrop) {
      const onGpu = this.#painter?.draw(sizedCanvas(size, devicePixelRatio, this.gpu), scene, id, look) ?? false;
      [this.gpu.hidden, this.back.hidden] = [!onGpu, onGpu];
      if (!onGpu) scene.drawBackdrop(id, look, sizedCanvas(size, devicePixelRatio, this.back));
      this.#backdrop = backdrop;
    }
    const foreground = backdrop + time;
    if (scene !== this.#foreground?.[0] || foreground !== this.#foreground[1]) {
      scene.drawForeground(id, look, sizedCanvas(size, devicePixelRatio, this.front), time);
      this.#foreground = [scene, foreground];
    }
  }

  /** Gives the pixels back at once. */
  release(): void {
    for (const canvas of [this.back, this.gpu, this.front]) canvas.width = 0;
  }
}
