/** One of the wasm modules: downloaded and compiled once, for this thread and its worker. */

import type { Labs } from "#wasm/race";
import { TalwegError } from "../error.js";
import { ADVICE, download } from "./download.js";
import type { ModuleApi } from "./engine.js";

export interface Loaded<Api = ModuleApi> {
  api: Api;
  /** For reading specs on this thread. */
  labs: Labs;
  compiled: WebAssembly.Module;
  exports: unknown;
  /** A whole worker script. Started from a blob, it works whichever origin served this file. */
  workerSource: string;
}

export async function compile(url: URL): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await download(url));
}

export async function instantiate<Api extends ModuleApi>(
  api: Api,
  url: URL,
  workerSource: string,
): Promise<Loaded<Api>> {
  const compiled = await compile(url);
  const exports = await api.default({ module_or_path: compiled });
  return { api, labs: api.labs(), compiled, workerSource, exports };
}

/** Calls `load` at first need, and again after a failure. */
export function once<T>(load: () => Promise<T>): () => Promise<T> {
  let loading: Promise<T> | undefined;
  return () => {
    loading ??= load().catch((cause) => {
      loading = undefined;
      const message = `Talweg could not load (${TalwegError.from(cause).message}). ${ADVICE}`;
      throw new TalwegError({ kind: "internal", message });
    });
    return loading;
  };
}
