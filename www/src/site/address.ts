/** Writes the experiment into the page's address, without ever overwriting an address that the reader has gone to. */

import { encodeLink, type Spec } from "../talweg.js";

/** Browsers refuse to rewrite the address many times a second. */
const INTERVAL = 350;
/** Firefox refuses an address of more than about a million characters, and a link is a third longer than its spec. */
const LONGEST_SPEC = 740_000;

export function fitsInAddress(spec: Spec): boolean {
  return new TextEncoder().encode(JSON.stringify(spec)).length <= LONGEST_SPEC;
}

export class Address {
  /** The fragment that was last read or written. */
  #hash = location.hash;
  #unwritten: Spec | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** The fragment without its `#`. What was waiting to be written is dropped. */
  read(): string {
    this.#unwritten = undefined;
    this.#hash = location.hash;
    return this.#hash.slice(1);
  }

  /** Adds an entry to the browser's history. */
  async push(spec: Spec): Promise<void> {
    await this.flush();
    await this.#write("pushState", spec);
  }

  /** At once, unless the last time was only a moment ago. */
  replace(spec: Spec): void {
    this.#unwritten = spec;
    if (this.#timer === undefined) void this.flush();
  }

  /** Writes what is waiting. */
  async flush(): Promise<void> {
    const spec = this.#unwritten;
    clearTimeout(this.#timer);
    this.#timer = spec && this.#flushLater();
    this.#unwritten = undefined;
    if (spec) await this.#write("replaceState", spec);
  }

  /** Each new address makes the browser load the page's icon again, so a drag writes only its start and its end. */
  #flushLater(): ReturnType<typeof setTimeout> {
    return setTimeout(() => {
      if (document.querySelector("talweg-lab:active")) this.#timer = this.#flushLater();
      else void this.flush();
    }, INTERVAL);
  }

  async #write(how: "pushState" | "replaceState", spec: Spec): Promise<void> {
    const link = fitsInAddress(spec) ? await encodeLink(spec) : spec.lab;
    // The event for a new address comes a while after the address itself.
    if (location.hash !== this.#hash) return;
    history[how](null, "", `#${link}`);
    this.#hash = location.hash;
  }
}
