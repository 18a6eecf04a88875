/** The script that comes with the full module. */

export { png } from "../element/png.js";
export * as api from "../runtime/full.js";
export { createStepper, scheduleRates } from "../wrappers/stepper.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-full.BUILD_HASH.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
