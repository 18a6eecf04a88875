/** The script that comes with the module of curve fitting. */

export * as api from "#wasm/fitting";
export * as parts from "../element/labs/index.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-fitting.BUILD_HASH.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
