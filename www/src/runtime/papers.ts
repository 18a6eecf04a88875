/** A module of papers' labs as its worker has it, with the code that shares their seeds among helpers. */

// For `learning` and `language`, the build swaps this import.
export * from "#wasm/methods";
export { default } from "#wasm/methods";
export { Pools } from "./pools.js";
