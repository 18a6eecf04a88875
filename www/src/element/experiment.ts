/** One element's experiment: its spec, and the runs that keep its report up to date. */

import { TalwegError, toJson } from "../error.js";
import { RemoteSession } from "../runtime/lanes.js";
import { type FullReport, type Prepared, unpack } from "../runtime/model.js";

/** A run this young, in milliseconds, may finish before a newer spec replaces it, so a drag shows its way. */
const GRACE = 250;

export interface Observer {
  /** `final` is false for a preview, and for a report that a newer spec has overtaken. */
  report(report: FullReport, final: boolean): void;
  error(error: TalwegError): void;
  progress(): void;
}

export class Experiment {
  prepared: Prepared | undefined;
  /** The share done of the run in progress. */
  progress: number | undefined;
  /** Whether the last run was stopped before its end. */
  stopped = false;
  readonly #observer: Observer;
  readonly #session = new RemoteSession();
  #stale = false;
  #wanted = false;
  #running: AbortController | undefined;
  #grace: ReturnType<typeof setTimeout> | undefined;

  constructor(observer: Observer) {
    this.#observer = observer;
  }

  get isSettled(): boolean {
    return !this.#stale && !this.#running;
  }

  set(prepared: Prepared): void {
    this.prepared = prepared;
    this.rerun();
  }

  rerun(): void {
    this.#stale = true;
    this.#advance();
  }

  /** A lab that nobody is looking at or waiting for does no work. */
  want(wanted: boolean): void {
    this.#wanted = wanted;
    if (!wanted && this.#running) {
      this.#abort();
      this.#stale = true;
    }
    this.#advance();
  }

  stop(): void {
    if (this.isSettled) return;
    this.#abort();
    this.#stale = false;
    this.stopped = true;
    this.#observer.progress();
  }

  /** Frees what the worker keeps. The next time that the lab is wanted, it runs again. */
  release(): void {
    this.want(false);
    this.#session.close();
    this.#stale = true;
  }

  #abort(): void {
    this.#running?.abort();
    this.#running = undefined;
    this.progress = undefined;
    this.#endGrace();
  }

  #endGrace(): void {
    clearTimeout(this.#grace);
    this.#grace = undefined;
  }

  #advance(): void {
    if (this.#stale && this.#wanted && this.prepared && this.#grace === undefined) void this.#run(this.prepared);
  }

  async #run(prepared: Prepared): Promise<void> {
    this.#abort();
    const running = new AbortController();
    const yieldToNewer = (): void => {
      this.#endGrace();
      this.#advance();
    };
    this.#running = running;
    this.#stale = false;
    this.stopped = false;
    this.progress = 0;
    this.#grace = setTimeout(yieldToNewer, GRACE);
    const outcome = await this.#session
      .run(toJson(prepared.spec), prepared, {
        signal: running.signal,
        progress: (fraction) => {
          // Only a long run has a progress bar. Each repaint takes time from the workers, so it moves by whole percents.
          const hasMoved = Math.floor(100 * fraction) > Math.floor(100 * (this.progress ?? 0));
          // An earlier run that finishes a stage for this one reports shares of its own work, which may be larger.
          this.progress = Math.max(fraction, this.progress ?? 0);
          if (prepared.lab.long && hasMoved) this.#observer.progress();
        },
        preview: (packed) => {
          this.#observer.report(unpack(packed), false);
          yieldToNewer();
        },
      })
      .then(unpack, TalwegError.from);
    if (running.signal.aborted) return;
    this.#running = undefined;
    this.progress = undefined;
    this.#endGrace();
    if (!(outcome instanceof TalwegError)) this.#observer.report(outcome, !this.#stale);
    else if (!this.#stale) this.#observer.error(outcome);
    this.#advance();
  }
}
