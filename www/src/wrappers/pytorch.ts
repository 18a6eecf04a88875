/** PyTorch code as a file. `run` is the path of one run, or else the code is that of the whole experiment. */

import * as api from "#wasm/pytorch";
import type { ExportsHost } from "../element/exports.js";
import type * as shared from "../element/shared.js";

type Shared = typeof shared;

export async function code(
  host: ExportsHost,
  run: string | undefined,
  { inputError, toJson }: Shared,
): Promise<{ file: Blob; omissions: string[] }> {
  const { spec } = await host.prepared();
  // Only a run can say which rates tuning chooses.
  const tuned = "tune" in spec && spec.tune ? (await host.report()).spec : spec;
  try {
    // The element's `export` may pass a figure's id, which means nothing here.
    const { text, omissions } = api.code(toJson(tuned), /^run(s\.|$)/.test(run ?? "") ? run : undefined);
    return { file: new Blob([text], { type: "text/x-python" }), omissions };
  } catch (error) {
    throw inputError((error as Error).message);
  }
}

/** Downloads the file. If it leaves anything out, the reader is told first. */
export async function save(host: ExportsHost, run: string | undefined, shared: Shared): Promise<void> {
  const { download, html } = shared;
  const { file, omissions } = await code(host, run, shared);
  // Python can import a file of the first name.
  const name = run ? "talweg_optimizer.py" : `talweg-${(await host.prepared()).lab.id}.py`;
  if (omissions.length === 0) return download(file, name);

  const accept = (): void => {
    download(file, name);
    host.dialog.close();
  };
  host.dialog.show(
    "The script will not have everything",
    html`${omissions.map((omission) => html`<div class="warning">${omission}</div>`)}
      <button class="action" @click=${accept}>Download the rest</button>`,
  );
}
