/** The files of language models. A spec holds only a name, so they stay here and go to the worker with each run. */

import { download } from "./download.js";
import { once } from "./loading.js";

const SHIPPED = "moby-dick";
// Bundlers recognize this form of address, and copy the files.
const ADDRESSES = {
  "config.json": new URL("./moby-dick/config.json", import.meta.url),
  "tokenizer.json": new URL("./moby-dick/tokenizer.json", import.meta.url),
  "model.safetensors": new URL("./moby-dick/model.safetensors", import.meta.url),
  "sample.safetensors": new URL("./moby-dick/sample.safetensors", import.meta.url),
};

const opened = new Map<string, File[]>();

const shipped = once(() =>
  Promise.all(Object.entries(ADDRESSES).map(async ([name, url]) => new File([await download(url)], name))),
);

/** Keeps the files, which are not read yet, and returns a name that no other files have. */
export function keep(files: File[]): string {
  const megabytes = files.reduce((sum, { size }) => sum + size, 0) / 1e6;
  const name = `${Number(megabytes.toPrecision(3))} MB, #${crypto.getRandomValues(new Uint32Array(1))[0]?.toString(36)}`;
  opened.set(name, files);
  return name;
}

/** The shipped model always comes along, because its text serves a checkpoint that has none. */
export async function filesFor(checkpoint: string): Promise<Map<string, File[] | undefined>> {
  return new Map([
    [checkpoint, opened.get(checkpoint)],
    [SHIPPED, await shipped()],
  ]);
}
