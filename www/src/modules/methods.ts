/** The script that comes with the module of the labs that need no network. */

export * as api from "#wasm/methods";
export * as parts from "../element/labs/index.js";
export { createPlanner } from "../wrappers/planner.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-methods.BUILD_HASH.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
