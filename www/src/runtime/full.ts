/** The full module, with the code that runs its compiled kernels. */

export * from "../generated/full.js";
export { default } from "../generated/full.js";
export { Kernels } from "./kernels.js";
