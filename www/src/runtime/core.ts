/** The two modules. A landscape needs only the core; the full one adds kernels, exports and steppers. */

import * as core from "../generated/core.js";
import { instantiate, once } from "./module.js";

/** The build puts the bundled text of worker.ts here. */
declare const WORKER_SOURCE: string;

// Bundlers recognize this form of address, and copy the file.
export const loadCore = once(() => instantiate(core, new URL("./talweg.wasm", import.meta.url), WORKER_SOURCE));

export const loadFull = once(async () => {
  const { api, url, workerSource } = await import("../talweg-full.js");
  return instantiate(api, url, workerSource);
});
