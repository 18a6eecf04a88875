/** One of the wasm modules: downloaded and compiled once, for this thread and its worker. */

import { TalwegError } from "../error.js";
import type { Runner } from "./engine.js";

export interface Loaded<Api = Runner> {
  api: Api;
  compiled: WebAssembly.Module;
  exports: unknown;
  /** A whole worker script. Started from a blob, it works whichever origin served this file. */
  workerSource: string;
}

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(path: URL): BufferSource };
}

export async function download(url: URL): Promise<BufferSource> {
  const node = (globalThis as { process?: NodeProcess }).process;
  if (url.protocol === "file:" && node) return node.getBuiltinModule("node:fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}

export async function instantiate<Api extends Runner>(api: Api, url: URL, workerSource: string): Promise<Loaded<Api>> {
  const compiled = await WebAssembly.compile(await download(url));
  return { api, compiled, workerSource, exports: await api.default({ module_or_path: compiled }) };
}

/** Calls `load` at first need, and again after a failure. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((cause) => {
      loading = undefined;
      const advice = "It needs its other files beside its script, and a policy that allows 'wasm-unsafe-eval'.";
      const message = `Talweg could not load (${TalwegError.from(cause).message}). ${advice}`;
      throw new TalwegError({ kind: "internal", message });
    });
    return loading;
  };
}
