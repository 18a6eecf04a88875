/** A report's figures inside wasm: in the first module, and in the full one once something needs that. */

import type * as full from "#wasm/full";
import * as race from "#wasm/race";
import type { FullReport } from "../runtime/model.js";

export class Scenes {
  readonly main: race.Scene;
  readonly #report: FullReport;
  #full: full.Scene | undefined;

  constructor(report: FullReport) {
    this.#report = report;
    this.main = this.#filled(new race.Scene(report.bodies));
  }

  #filled<S extends race.Scene>(scene: S): S {
    for (const [name, { shape, data }] of this.#report.arrays) scene.addArray(name, Uint32Array.from(shape), data);
    return scene;
  }

  /** The copy that exports and the GPU's surfaces are made from. */
  full(api: typeof full): full.Scene {
    this.#full ??= this.#filled(new api.Scene(this.#report.bodies));
    return this.#full;
  }

  free(): void {
    this.main.free();
    this.#full?.free();
  }
}
