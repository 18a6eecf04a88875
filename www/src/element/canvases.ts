/** The stacked canvases of one figure. Each is redrawn only when it has changed. */

import { gpuObstacle } from "../runtime/gpu.js";
import { once } from "../runtime/loading.js";
import type { Axis, Point } from "../runtime/model.js";
import { load } from "../runtime/modules.js";
import type { Area } from "./gestures.js";
import type { Scenes } from "./scenes.js";
import { sizedCanvas } from "./sized-canvas.js";

export interface Layout {
  size: Point;
  /** As far as they are in view. */
  axes: [Axis, Axis];
  area: Area;
  /** Whether it shows a plane, rather than curves. */
  is_map: boolean;
  /** Each changes when its canvas would. */
  fingerprints: [backdrop: number, foreground: number];
}

type Painter = (canvas: HTMLCanvasElement, scenes: Scenes, id: string, look: string) => boolean;

/** One device draws every surface on the page. */
const surfacePainter = once(async (): Promise<Painter | undefined> => {
  if (await gpuObstacle()) return undefined;
  const { api } = await load.full();
  const painter = await api.SurfacePainter.request();
  return painter && ((canvas, scenes, id, look) => painter.draw(canvas, scenes.full(api), id, look));
});

export class Canvases {
  readonly back = document.createElement("canvas");
  readonly gpu = document.createElement("canvas");
  readonly front = document.createElement("canvas");
  #painter: Painter | undefined;
  #backdrop = "";
  #foreground = "";

  constructor() {
    this.gpu.hidden = true;
  }

  /** The CPU draws a surface until this is called, and goes on doing so if there is no GPU. */
  async useGpu(): Promise<void> {
    if (this.#painter) return;
    this.#painter = await surfacePainter().catch(() => undefined);
    if (this.#painter) this.#backdrop = "";
  }

  draw(scenes: Scenes, id: string, look: string, { size, fingerprints }: Layout, time: number): void {
    const backdrop = [look, size, fingerprints[0], devicePixelRatio].join();
    if (backdrop !== this.#backdrop) {
      const onGpu = this.#painter?.(sizedCanvas(size, devicePixelRatio, this.gpu), scenes, id, look) ?? false;
      this.gpu.hidden = !onGpu;
      this.back.hidden = onGpu;
      if (!onGpu) scenes.main.drawBackdrop(id, look, sizedCanvas(size, devicePixelRatio, this.back));
      this.#backdrop = backdrop;
    }
    const foreground = [backdrop, fingerprints[1], time].join();
    if (foreground !== this.#foreground) {
      scenes.main.drawForeground(id, look, sizedCanvas(size, devicePixelRatio, this.front), time);
      this.#foreground = foreground;
    }
  }

  /** Gives the pixels back at once. */
  release(): void {
    for (const canvas of [this.back, this.gpu, this.front]) canvas.width = 0;
  }
}
