/**
 * The three modules. A landscape needs only the core; the full one adds kernels, exports and steppers; and `methods`
 * is the home of the papers' labs, where their specs are read and their figures drawn.
 */

import * as core from "../generated/core.js";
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

let loadedMethods: typeof methods | undefined;

export const loadMethods = once(async () => {
  const { api, url, workerSource } = await import("../talweg-methods.js");
  const loaded = await instantiate(api, url, workerSource);
  loadedMethods = api;
  return loaded;
});

/** Thrown for a lab whose module has yet to be loaded. */
export class Unloaded extends Error {}

/** The module that reads a spec and draws its report. The core must have been loaded. */
export function homeOf(spec: unknown): typeof core | typeof methods {
  if (core.homeOf(String((spec as { lab?: unknown } | null)?.lab)) === "core") return core;
  if (loadedMethods) return loadedMethods;
  throw new Unloaded();
}

/** Does `act`, and again if it first needs a module. */
export async function withModules<T>(act: () => T): Promise<T> {
  await loadCore();
  try {
    return act();
  } catch (error) {
    if (!(error instanceof Unloaded)) throw error;
    await loadMethods();
    return act();
  }
}
