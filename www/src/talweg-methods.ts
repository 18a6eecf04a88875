/** The script that comes with the module of the papers' labs. */

export { default as styles } from "./element/homes.css";
export * as api from "./generated/methods.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-methods.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
