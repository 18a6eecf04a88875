/**
 * Lets the independent stages of a run be computed on helpers: copies of this worker that run the same spec.
 * src/lab/runner/batch decides who computes what. This starts and ends the helpers' runs, and carries the messages.
 */

import type { Letter, Pool } from "#wasm/race";
import type { Reply, Request } from "./engine.js";

/** Each holds an instance of the module, and its own copy of a lab's data. */
const MAX_HELPERS = 7;
/** Each also loads a checkpoint again, so together their copies of its files stay within this many bytes. */
const MAX_COPIED_BYTES = 2 ** 28;
/** In milliseconds. A leader that only waits must still get to hire its helpers. */
const LONGEST_WAIT = 100;
const LEADER = 0;

type RunRequest = Request & { type: "run" };

function helperLimit({ threads = navigator.hardwareConcurrency, files }: RunRequest): number {
  const fileBytes = [...(files?.values() ?? [])].flat().reduce((sum, file) => sum + (file?.size ?? 0), 0);
  return Math.floor(Math.min(threads - 1, MAX_COPIED_BYTES / fileBytes, MAX_HELPERS));
}

/** A copy of this worker. Once it has failed, it ends each run at once. */
class Helper {
  readonly #worker = new Worker(location.href, { name: "talweg helper" });
  readonly #ready: Promise<void>;
  /** What to call when the run of each job has ended. */
  readonly #onEnd = new Map<number, () => void>();
  #hasFailed = false;

  constructor(module: WebAssembly.Module) {
    this.#ready = new Promise((resolve) => {
      this.#worker.onmessage = ({ data }: MessageEvent<Reply | "ready" | "refused">) => {
        if (data === "ready") resolve();
        else if (data === "refused" || data.type === "crashed") this.#fail();
        else if (data.type === "done" || data.type === "failed") this.#end(data.job);
      };
    });
    this.#worker.onerror = (event) => {
      event.preventDefault();
      this.#fail();
    };
    this.#worker.postMessage(module);
  }

  #end(job: number): void {
    this.#onEnd.get(job)?.();
    this.#onEnd.delete(job);
  }

  #fail(): void {
    this.#hasFailed = true;
    this.#worker.terminate();
    for (const job of this.#onEnd.keys()) this.#end(job);
  }

  post(request: Request, transfer: Transferable[] = []): void {
    if (!this.#hasFailed) void this.#ready.then(() => this.#worker.postMessage(request, transfer));
  }

  run(request: RunRequest, leader: MessagePort, onEnd: () => void): void {
    if (this.#hasFailed) return;
    this.#onEnd.set(request.job, onEnd);
    this.post({ ...request, previews: false, leader }, [leader]);
  }
}

/** One run's connections to the other workers. */
class RunPool implements Pool {
  readonly #request: RunRequest;
  readonly #helperAt: (index: number) => Helper | undefined;
  /** By the number of the worker at the other end. */
  readonly #ports = new Map<number, MessagePort>();
  readonly #hired: Helper[] = [];
  readonly #unread: Letter[] = [];
  #wake: (() => void) | undefined;
  #isOver = false;

  constructor(request: RunRequest, helperAt: (index: number) => Helper | undefined) {
    this.#request = request;
    this.#helperAt = helperAt;
    if (request.leader) this.#connect(LEADER, request.leader);
  }

  #connect(worker: number, port: MessagePort): void {
    this.#ports.set(worker, port);
    port.onmessage = ({ data }: MessageEvent<Uint8Array>) => this.#arrive({ sender: worker, message: data });
  }

  #arrive(letter: Letter): void {
    this.#unread.push(letter);
    this.#wake?.();
  }

  /** The port is closed first, so that no message of the helper comes after the news of its end. */
  #lose(helper: number): void {
    this.#ports.get(helper)?.close();
    this.#arrive({ sender: helper, message: undefined });
  }

  isHelper(): boolean {
    return this.#request.leader !== undefined;
  }

  hire(count: number): void {
    while (!this.#isOver && this.#hired.length < Math.min(count, helperLimit(this.#request))) {
      const helper = this.#helperAt(this.#hired.length);
      if (!helper) return;
      const number = this.#hired.push(helper);
      const { port1, port2 } = new MessageChannel();
      this.#connect(number, port1);
      helper.run(this.#request, port2, () => this.#lose(number));
    }
  }

  send(worker: number, message: Uint8Array): void {
    // The message is a view of the module's memory.
    const copy = message.slice();
    this.#ports.get(worker)?.postMessage(copy, [copy.buffer]);
  }

  receive(): Letter | undefined {
    return this.#unread.shift();
  }

  async wait(): Promise<boolean> {
    if (!this.#isOver && this.#unread.length === 0) {
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
        setTimeout(resolve, LONGEST_WAIT);
      });
    }
    return !this.#isOver;
  }

  /** A helper in the middle of a stage is suspended there, like any abandoned run. */
  end(): void {
    if (this.#isOver) return;
    this.#isOver = true;
    for (const helper of this.#hired) helper.post({ type: "cancel", job: this.#request.job });
    for (const port of this.#ports.values()) port.close();
    this.#wake?.();
  }
}

export class Pools {
  /** What a helper is started with, for as long as one can be started. */
  #module: WebAssembly.Module | undefined;
  readonly #helpers: Helper[] = [];
  /** By job. */
  readonly #pools = new Map<number, RunPool>();

  constructor(module: WebAssembly.Module) {
    this.#module = module;
  }

  #helperAt(index: number): Helper | undefined {
    try {
      if (this.#module) this.#helpers[index] ??= new Helper(this.#module);
    } catch {
      this.#module = undefined;
    }
    return this.#helpers[index];
  }

  /** Sees each request to the engine. */
  handle(request: Request): void {
    if (request.type === "cancel") this.finish(request.job);
    if (request.type === "close") for (const helper of this.#helpers) helper.post(request);
  }

  /** The pool of a run that is about to start. */
  open(request: RunRequest): Pool {
    const pool = new RunPool(request, (index) => this.#helperAt(index));
    this.#pools.set(request.job, pool);
    return pool;
  }

  finish(job: number): void {
    this.#pools.get(job)?.end();
    this.#pools.delete(job);
  }
}
