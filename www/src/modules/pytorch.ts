/** The script that comes with the module that writes PyTorch code. */

export * as api from "#wasm/pytorch";
export { code, save } from "../wrappers/pytorch.js";

export const url = new URL("./talweg-pytorch.BUILD_HASH.wasm", import.meta.url);
