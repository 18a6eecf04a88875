/** Downloads and compiles the wasm module once, for this thread and all its workers. */

import { TalwegError } from "../error.js";
import instantiate from "../generated/core.js";

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(path: URL): BufferSource };
}

async function download(): Promise<BufferSource> {
  // Bundlers recognize this form, and copy the file.
  const url = new URL("./talweg.wasm", import.meta.url);
  const node = (globalThis as { process?: NodeProcess }).process;
  if (url.protocol === "file:" && node) return node.getBuiltinModule("node:fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}

async function start(): Promise<WebAssembly.Module> {
  try {
    const module = await WebAssembly.compile(await download());
    await instantiate({ module_or_path: module });
    return module;
  } catch (cause) {
    loading = undefined;
    const advice = "It needs talweg.wasm beside its script, and a policy that allows 'wasm-unsafe-eval'.";
    throw new TalwegError({
      kind: "internal",
      message: `Talweg could not start (${TalwegError.from(cause).message}). ${advice}`,
    });
  }
}

let loading: Promise<WebAssembly.Module> | undefined;

export function loadCore(): Promise<WebAssembly.Module> {
  loading ??= start();
  return loading;
}
