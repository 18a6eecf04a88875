/** The script that comes with the module for covering and Bayesian optimization. */

export * as api from "./generated/methods.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-methods.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
