/** The script that comes with the module of the labs that train networks. */

export { default as styles } from "./element/homes.css";
export * as api from "./generated/learning.js";
export * as checkpoints from "./runtime/checkpoints.js";

declare const WORKER_SOURCE: string;

export const url = new URL("./talweg-learning.wasm", import.meta.url);
export const workerSource = WORKER_SOURCE;
