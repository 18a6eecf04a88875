/**
 * The four modules. A landscape needs only the core, and the full one adds kernels, exports and steppers. `methods` and
 * `learning` are the homes of the other labs, where their specs are read and their figures drawn.
 */

import * as core from "../generated/core.js";
import type * as learning from "../generated/learning.js";
import type * as methods from "../generated/methods.js";
import { instantiate, once } from "./module.js";

/** The build puts the bundled text of worker.ts here. */
declare const WORKER_SOURCE: string;

// Bundlers recognize this form of address, and copy the file.
export const loadCore = once(() => instantiate(core, new URL("./talweg.wasm", import.meta.url), WORKER_SOURCE));

export const loadFull = once(async () => {
  const { api, url, workerSource } = await import("../talweg-full.js");
  return instantiate(api, url, workerSource);
});

type Home = typeof methods | typeof learning;

const homes = new Map<string, Home>();

/** The style sheet that comes with either home, once one has been loaded. */
export let homeStyles = "";

export const loadMethods = once(async () => {
  const { api, url, workerSource, styles } = await import("../talweg-methods.js");
  return keep("methods", styles, await instantiate(api, url, workerSource));
});

export const loadLearning = once(async () => {
  const { api, url, workerSource, styles, checkpoints } = await import("../talweg-learning.js");
  return keep("learning", styles, { ...(await instantiate(api, url, workerSource)), checkpoints });
});

function keep<T extends { api: Home }>(name: string, styles: string, loaded: T): T {
  homeStyles = styles;
  homes.set(name, loaded.api);
  return loaded;
}

/** Thrown for a lab whose module has yet to be loaded. */
export class Unloaded extends Error {
  readonly load: () => Promise<unknown>;

  constructor(name: string) {
    super();
    this.load = name === "methods" ? loadMethods : loadLearning;
  }
}

/** The module that reads a spec and draws its report. The core must have been loaded. */
export function homeOf(spec: unknown): typeof core | Home {
  const name = core.homeOf(String((spec as { lab?: unknown } | null)?.lab));
  const home = name === "core" ? core : homes.get(name);
  if (!home) throw new Unloaded(name);
  return home;
}

/** Does `act`, and again if it first needs a module. */
export async function withModules<T>(act: () => T): Promise<T> {
  await loadCore();
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Unloaded)) throw error;
    await error.load();
    return withModules(act);
  }
}
