/** A report's figures inside wasm: always in the core, and in the full module once something needs that. */

import { Scene } from "../generated/core.js";
import type * as full from "../generated/full.js";
import type { FullReport } from "../runtime/model.js";

export class Scenes {
  readonly core: Scene;
  readonly #report: FullReport;
  #full: full.Scene | undefined;

  constructor(report: FullReport) {
    this.#report = report;
    this.core = this.#filled(new Scene(report.bodies));
  }

  #filled<S extends Scene>(scene: S): S {
    for (const [name, { shape, data }] of this.#report.arrays) scene.addArray(name, Uint32Array.from(shape), data);
    return scene;
  }

  full(api: typeof full): full.Scene {
    this.#full ??= this.#filled(new api.Scene(this.#report.bodies));
    return this.#full;
  }

  free(): void {
    this.core.free();
    this.#full?.free();
  }
}
