/** Talweg's scripts and wasm modules, fetched from a kernel. All labs on a page share them, so each comes once. */

import type { Model } from "./model.js";

interface Pending {
  resolve(bytes: Uint8Array<ArrayBuffer>): void;
  reject(error: Error): void;
  /** The widget whose kernel has been asked. */
  asked?: Model | undefined;
}

class Files {
  readonly #contents = new Map<string, Promise<Uint8Array<ArrayBuffer>>>();
  readonly #addresses = new Map<string, string>();
  readonly #pending = new Map<string, Pending>();
  /** The widgets that are alive. The kernel of the last is asked. */
  #models: Model[] = [];

  add(model: Model): void {
    model.on("msg:custom", ({ name }, [bytes]) => this.#receive(name, bytes));
    this.prefer(model);
  }

  /** For a widget that is in use, and whose kernel is therefore the likeliest to answer. */
  prefer(model: Model): void {
    this.#models = [...this.#models.filter((other) => other !== model), model];
    this.#ask();
  }

  remove(model: Model): void {
    this.#models = this.#models.filter((other) => other !== model);
    for (const pending of this.#pending.values()) {
      if (pending.asked === model) pending.asked = undefined;
    }
    this.#ask();
  }

  read(name: string): Promise<Uint8Array<ArrayBuffer>> {
    const contents =
      this.#contents.get(name) ?? new Promise((resolve, reject) => this.#pending.set(name, { resolve, reject }));
    this.#contents.set(name, contents);
    this.#ask();
    return contents;
  }

  async import(name: string): Promise<unknown> {
    const script = new Blob([await this.read(name)], { type: "text/javascript" });
    // A script that is imported from the same address runs only once.
    const address = this.#addresses.get(name) ?? URL.createObjectURL(script);
    this.#addresses.set(name, address);
    return import(address);
  }

  #ask(): void {
    const model = this.#models.at(-1);
    if (!model) return;
    for (const [name, pending] of this.#pending) {
      if (pending.asked?.get("_kernel") === model.get("_kernel")) continue;
      pending.asked = model;
      model.send({ kind: "read", name });
    }
  }

  #receive(name: string, bytes: DataView<ArrayBuffer> | undefined): void {
    const pending = this.#pending.get(name);
    if (!pending) return;
    this.#pending.delete(name);
    if (bytes) {
      // Chromium compiles no module from a DataView.
      pending.resolve(new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength));
    } else {
      this.#contents.delete(name);
      pending.reject(new Error(`the kernel has no ${name}`));
    }
  }
}

// Each widget runs a copy of this script, and so does each module.
const page = globalThis as { talwegFiles?: Files };
page.talwegFiles ??= new Files();

export const files = page.talwegFiles;
