/** Ties one element to the table that the reader has typed into it. */

import { toJson } from "../error.js";
import { type Prepared, prepare } from "../runtime/model.js";
import { loadedModule } from "../runtime/modules.js";
import type { Spec } from "../types.js";
import { kept, store } from "./shelf.js";

/** The rows of the reader's own table, if the lab has one. */
export function ownRows({ controls }: Prepared): string[][] | undefined {
  const control = controls.find(({ type }) => type === "file");
  return control?.type === "file" && control.value !== control.default ? control.sheet?.rows : undefined;
}

export class Keeper {
  readonly #element: HTMLElement;
  /** Tells this figure from all others of its site. A spec that a script has set has none. */
  #place = "";

  constructor(element: HTMLElement) {
    this.#element = element;
  }

  leavePlace(): void {
    this.#place = "";
  }

  /** The experiment that the attributes describe, or what the reader has since typed into it. */
  restored(written: Prepared): Prepared {
    if (!written.controls.some(({ type }) => type === "file")) return written;
    const [, checksum] = loadedModule(written.module).api.encodeLink(toJson(written.spec)).split(".");
    this.#place = [location.pathname, this.#element.id, checksum].join(" ");
    const spec = kept().find(({ place }) => place === this.#place)?.spec;
    try {
      return spec ? prepare(spec) : written;
    } catch {
      return written;
    }
  }

  /** False if there is a table that could not be stored. */
  keep(prepared: Prepared, editedFrom?: Spec): boolean {
    const rows = ownRows(prepared);
    return rows === undefined || store(rows, this.#place, prepared.spec, editedFrom);
  }
}
