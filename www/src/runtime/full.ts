/** The full module, with the code that runs its compiled kernels. */

export * from "#wasm/full";
export { default } from "#wasm/full";
export { Kernels } from "./kernels.js";
