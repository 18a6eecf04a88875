/** The script that comes with the module of covering. */

export * as api from "#wasm/covering";
export * as parts from "../element/labs/index.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-covering.BUILD_HASH.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
