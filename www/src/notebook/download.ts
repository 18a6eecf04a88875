/** Stands in for runtime/download.ts in a notebook, where the script has no address and is handed its files. */

import { files } from "./files.js";

export const ADVICE = "Run the cell again. If Talweg has been updated, reload the page.";

export function download(url: URL): Promise<BufferSource> {
  return files.read(url.pathname.slice(1));
}
