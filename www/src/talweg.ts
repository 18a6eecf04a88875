/** The package: `run`, the steppers and the planner anywhere, and `<talweg-lab>` where there is a page. */

import * as race from "#wasm/race";
import { defineElement } from "./element/lab.js";
import { guarded, toJson } from "./error.js";
import { RemoteSession } from "./runtime/lanes.js";
import { prepare, unpack } from "./runtime/model.js";
import { load, withModules } from "./runtime/modules.js";
import type { Evaluation, PlanSpec, Report, Spec } from "./types.js";

export { TalwegError } from "./error.js";
export { openCheckpoint } from "./opening.js";
export {
  type Conditions,
  type Observation,
  type Planner,
  type PlannerOptions,
  type PlanOptions,
  planner,
} from "./planner.js";
export { rates, type Stepper, type StepperOptions, stepper } from "./stepper.js";
export type * from "./types.js";

export interface RunOptions {
  /** Aborting it rejects the run with the signal's reason. */
  signal?: AbortSignal;
  /** Called with the share of the work that is done, from 0 to 1. */
  onProgress?: (fraction: number) => void;
  /** The most threads for a sweep, or for seeds and baselines. On a page the default is all cores. The result is the same. */
  threads?: number;
}

/** Runs a spec. On a page the work happens in a worker. Bad input rejects with a `TalwegError`. */
export async function run<S extends Spec | PlanSpec>(
  spec: S,
  { signal, onProgress, threads }: RunOptions = {},
): Promise<Report<S>> {
  const prepared = await withModules(() => prepare(spec));
  const session = new RemoteSession();
  try {
    const listener = { signal: signal ?? new AbortController().signal, progress: onProgress, threads };
    return unpack(await session.run(toJson(spec), prepared, listener)) as unknown as Report<S>;
  } finally {
    session.close();
  }
}

/** A formula's value, gradient and Hessian at a point. */
export async function evaluate(
  formula: string,
  at: ArrayLike<number>,
  constants: Record<string, number> = {},
): Promise<Evaluation> {
  const { api } = await load.full();
  return JSON.parse(
    guarded(() => api.evaluate(String(formula), Float64Array.from(at), toJson(Object.entries(constants)))),
  );
}

/** The part of an address after `#` that replays a spec. */
export async function encodeLink(spec: Spec | PlanSpec): Promise<string> {
  return withModules(() => race.encodeLink(toJson(prepare(spec).spec)));
}

/** The spec in a link, or in its part after `#`. */
export async function decodeLink(link: string): Promise<Spec> {
  await load.race();
  return JSON.parse(guarded(() => race.decodeLink(String(link))));
}

if (globalThis.customElements) defineElement();
