/** A report's figures inside wasm: in its lab's home module, and in the full one once something needs that. */

import type * as core from "../generated/core.js";
import type * as full from "../generated/full.js";
import { homeOf, loadFull } from "../runtime/core.js";
import type { FullReport } from "../runtime/model.js";

export class Scenes {
  readonly home: core.Scene | full.Scene;
  readonly #report: FullReport;
  #full: full.Scene | undefined;

  constructor(report: FullReport) {
    this.#report = report;
    this.home = this.#filled(new (homeOf(report.spec).Scene)(report.bodies));
  }

  #filled<S extends core.Scene>(scene: S): S {
    for (const [name, { shape, data }] of this.#report.arrays) scene.addArray(name, Uint32Array.from(shape), data);
    return scene;
  }

  full(api: typeof full): full.Scene {
    this.#full ??= this.#filled(new api.Scene(this.#report.bodies));
    return this.#full;
  }

  /** The scene that can make files, of whichever report is `latest` once its module has loaded. */
  static async exporter(latest: () => Scenes | undefined): Promise<full.Scene | undefined> {
    const own = (): full.Scene | undefined => {
      const scene = latest()?.home;
      return scene && "svg" in scene ? scene : undefined;
    };
    if (own()) return own();
    const { api } = await loadFull();
    return own() ?? latest()?.full(api);
  }

  free(): void {
    this.home.free();
    this.#full?.free();
  }
}
