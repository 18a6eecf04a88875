/** Runs labs for a client. It lives in a worker, or on the client's own thread where there can be none. */

import type { Host, Labs, PackedReport, Session } from "#wasm/race";
import { gpuObstacle } from "./gpu.js";
import type { Kernels, Tile } from "./kernels.js";
import type { Pools } from "./pools.js";
import { Runs } from "./runs.js";

/** What every module has, and what some add in their workers. */
export interface ModuleApi {
  default(source: { module_or_path: WebAssembly.Module }): Promise<unknown>;
  /** Only the modules with a GPU backend take the reason why there is no GPU. */
  labs(obstacle?: string): Labs;
  encodeLink(spec: string): string;
  Kernels?: typeof Kernels;
  Pools?: typeof Pools;
}

/** What a run needs besides its spec. */
export interface Supplies {
  threads?: number | undefined;
  /** By the name of their checkpoint. */
  files?: Map<string, File[] | undefined> | undefined;
  /** For a run that helps another worker's. */
  leader?: MessagePort;
}

export type Request =
  | ({ type: "run"; job: number; session: number; spec: string; previews: boolean } & Supplies)
  | { type: "cancel"; job: number }
  | { type: "close"; session: number };

export type Reply =
  | { type: "progress"; job: number; fraction: number }
  | { type: "preview" | "done"; job: number; report: PackedReport }
  | { type: "failed"; job: number; error: unknown }
  | { type: "crashed"; message: string };

/** Lets messages through. Timers would do, but they are slowed to 4 ms, and far more in hidden tabs. */
function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(null);
  });
}

/** Progress is told at most once in so many milliseconds, and at its end. */
const PROGRESS_PERIOD = 15;

export class Engine {
  readonly #reply: (reply: Reply) => void;
  readonly #kernels: Kernels | undefined;
  readonly #pools: Pools | undefined;
  readonly #labs: Promise<Labs>;
  readonly #sessions = new Map<number, { session: Promise<Session>; runs: Runs }>();

  /** `exports` are those of the module's instance. With `forHelpers`, this worker may start copies of itself. */
  constructor(api: ModuleApi, reply: (reply: Reply) => void, exports: unknown, forHelpers?: WebAssembly.Module) {
    this.#kernels = api.Kernels && new api.Kernels(exports, forHelpers);
    this.#pools = forHelpers && api.Pools && new api.Pools(forHelpers);
    const hasGpuBackend = api.labs.length > 0;
    this.#labs = hasGpuBackend ? gpuObstacle().then(api.labs) : Promise.resolve(api.labs());
    this.#reply = reply;
  }

  handle(request: Request | Tile): void {
    if ("cells" in request) {
      this.#kernels?.help(request);
      return;
    }
    this.#pools?.handle(request);
    if (request.type === "run") {
      void this.#run(request);
    } else if (request.type === "cancel") {
      for (const { runs } of this.#sessions.values()) runs.abandon(request.job);
    } else {
      const open = this.#sessions.get(request.session);
      open?.runs.cancelSuspended();
      void open?.session.then((session) => session.free());
      this.#sessions.delete(request.session);
    }
  }

  async #run(request: Request & { type: "run" }): Promise<void> {
    const { job, session: id, spec, previews, threads, files } = request;
    const open = this.#sessions.get(id) ?? { session: this.#labs.then((labs) => labs.session()), runs: new Runs() };
    this.#sessions.set(id, open);
    const { session, runs } = open;
    const run = runs.start(job);
    // A run that finishes a stage for a later one reports to that one.
    const client = (): number => runs.client(run)?.job ?? job;
    let toldAt = Number.NEGATIVE_INFINITY;
    let done = 0;
    let suspendedFor = 0;
    const tell = (fraction: number): void => {
      done = fraction;
      if (fraction < 1 && performance.now() - toldAt < PROGRESS_PERIOD) return;
      toldAt = performance.now();
      this.#reply({ type: "progress", job: client(), fraction });
    };
    const host: Host = {
      now: () => performance.now() - suspendedFor,
      pause: async () => {
        await nextTask();
        const suspendedAt = performance.now();
        await runs.turn(run);
        suspendedFor += performance.now() - suspendedAt;
        if (client() !== job) tell(done);
      },
      isCancelled: () => runs.isCancelled(run),
      beginStage: (name, input) => runs.beginStage(run, name, input),
      endStage: (name) => runs.endStage(run, name),
      progress: tell,
      wantsPreview: () => previews,
      preview: (report) => this.#reply({ type: "preview", job: client(), report }),
      files: (checkpoint) => files?.get(checkpoint),
      compile: (...parts) => this.#kernels?.compile(...parts, threads),
      pool: this.#pools?.open(request),
    };
    try {
      this.#reply({ type: "done", job, report: await (await session).run(spec, host) });
    } catch (error) {
      this.#reply({ type: "failed", job, error });
    }
    runs.finish(run);
    this.#pools?.finish(job);
  }
}
