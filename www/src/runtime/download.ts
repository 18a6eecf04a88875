/** Reads one of the files beside the script. In a notebook, notebook/download.ts stands in for this. */

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(path: URL): BufferSource };
}

/** Vite's dev server moves a package's script away from its other files, unless it is told not to. */
export const ADVICE = import.meta.url.includes("/.vite/")
  ? 'Add optimizeDeps: { exclude: ["talweg"] } to the configuration of Vite.'
  : "If the site has been updated, reload the page. Talweg needs its other files beside its script, and a policy that allows 'wasm-unsafe-eval'.";

export async function download(url: URL): Promise<BufferSource> {
  const node = (globalThis as { process?: NodeProcess }).process;
  if (url.protocol === "file:" && node) return node.getBuiltinModule("node:fs").readFileSync(url);
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.arrayBuffer();
}
