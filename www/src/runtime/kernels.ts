/** Runs the modules that src/core/kernel/wasm writes, on this thread and on helpers that share its batches. */

import type { InitOutput, Kernel } from "#wasm/full";

const PAGE = 1 << 16;
/** A multiple of the lanes. */
const CELLS_IN_MEMORY = 480;
const CACHED_MODULES = 8;
const MAX_HELPERS = 15;
/** A kernel that has run for this many milliseconds is worth starting helpers for. */
const PATIENCE = 25;

interface Source {
  module: WebAssembly.Module;
  image: Uint8Array;
  lanes: number;
  outputs: number;
}

/** Some cells for a helper. It keeps the last kernel that it was sent. */
export interface Tile {
  source: Source | undefined;
  cells: Uint32Array;
}

type Run = (cells: Uint32Array) => Float64Array;

function instantiate({ module, image, lanes, outputs }: Source, { library }: InitOutput): Run {
  // Some cells and their results lie behind the image.
  const cellsAt = image.length;
  const resultsAt = image.length + 4 * CELLS_IN_MEMORY;
  const memory = new WebAssembly.Memory({ initial: Math.ceil((resultsAt + 8 * CELLS_IN_MEMORY * outputs) / PAGE) });
  const { exports } = new WebAssembly.Instance(module, { host: { memory, library } });
  const run = exports.run as (cells: number, results: number) => void;
  new Uint8Array(memory.buffer).set(image);
  const asked = new Uint32Array(memory.buffer, cellsAt, CELLS_IN_MEMORY);
  return (cells) => {
    const results = new Float64Array(cells.length * outputs);
    for (let first = 0; first < cells.length; first += CELLS_IN_MEMORY) {
      const some = cells.subarray(first, first + CELLS_IN_MEMORY);
      // Spare lanes run a cell of before, or cell 0.
      asked.set(some);
      for (let cell = 0; cell < some.length; cell += lanes) run(cellsAt + 4 * cell, resultsAt + 8 * cell * outputs);
      results.set(new Float64Array(memory.buffer, resultsAt, some.length * outputs), first * outputs);
    }
    return results;
  };
}

/** A copy of this worker. One that cannot start is never free, and one that fails gives its tile back. */
class Helper {
  isFree = false;
  readonly #worker = new Worker(location.href, { name: "talweg helper" });
  #source: Source | undefined;
  #answer: ((results?: Float64Array) => void) | undefined;

  constructor(module: WebAssembly.Module) {
    this.#worker.onmessage = ({ data }) => {
      this.isFree = data === "ready" || data instanceof Float64Array;
      this.#answer?.(data instanceof Float64Array ? data : undefined);
    };
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.isFree = false;
      this.#answer?.();
    };
    this.#worker.postMessage(module);
  }

  run(source: Source, cells: Uint32Array): Promise<Float64Array | undefined> {
    this.isFree = false;
    this.#worker.postMessage({ source: source === this.#source ? undefined : source, cells } satisfies Tile, [
      cells.buffer,
    ]);
    this.#source = source;
    return new Promise((resolve) => {
      this.#answer = resolve;
    });
  }
}

export class Kernels {
  readonly #library: InitOutput;
  /** What a helper is started with. Outside a worker there is none. */
  #forHelpers: WebAssembly.Module | undefined;
  readonly #helpers: Helper[] = [];
  readonly #modules = new Map<string, WebAssembly.Module>();
  #forTiles: Run | undefined;

  constructor(library: unknown, forHelpers?: WebAssembly.Module) {
    this.#library = library as InitOutput;
    this.#forHelpers = forHelpers;
  }

  /** A slider changes only the image, so the engine's optimized code is kept. */
  #module(code: Uint8Array): WebAssembly.Module {
    const key = new TextDecoder("latin1").decode(code);
    const module = this.#modules.get(key) ?? new WebAssembly.Module(code.slice());
    this.#modules.delete(key);
    this.#modules.set(key, module);
    for (const old of [...this.#modules.keys()].slice(0, -CACHED_MODULES)) this.#modules.delete(old);
    return module;
  }

  #hire(count: number): void {
    try {
      while (this.#forHelpers && this.#helpers.length < count) this.#helpers.push(new Helper(this.#forHelpers));
    } catch {
      this.#forHelpers = undefined;
    }
  }

  compile(code: Uint8Array, image: Uint8Array, lanes: number, outputs: number, threads?: number): Kernel {
    const source = { module: this.#module(code), image: image.slice(), lanes, outputs };
    const own = instantiate(source, this.#library);
    const wanted = Math.min((threads ?? globalThis.navigator?.hardwareConcurrency ?? 1) - 1, MAX_HELPERS);
    const began = performance.now();
    const run = async (cells: Uint32Array): Promise<Float64Array> => {
      if (performance.now() - began > PATIENCE) this.#hire(wanted);
      const helpers = this.#helpers.filter(({ isFree }) => isFree).slice(0, Math.min(wanted, cells.length / lanes / 4));
      if (helpers.length === 0) return own(cells);
      const size = Math.floor(cells.length / (helpers.length + 1));
      const tile = (index: number): Uint32Array => cells.slice(index * size, (index + 1) * size);
      const shares = helpers.map(async (helper, index) => (await helper.run(source, tile(index))) ?? own(tile(index)));
      const results = new Float64Array(cells.length * outputs);
      results.set(own(cells.subarray(helpers.length * size)), helpers.length * size * outputs);
      for (const [index, share] of shares.entries()) results.set(await share, index * size * outputs);
      return results;
    };
    return { run };
  }

  /** In a helper. */
  help({ source, cells }: Tile): void {
    if (source) this.#forTiles = instantiate(source, this.#library);
    const results = this.#forTiles?.(cells);
    postMessage(results, { transfer: results ? [results.buffer] : [] });
  }
}
