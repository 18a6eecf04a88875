/** An experiment or one of its figures as a file. */

import { html } from "lit-html";
import { inputError, toJson } from "../error.js";
import type { Figure, FullReport, Prepared } from "../runtime/model.js";
import { loadPyTorchWriter } from "../runtime/modules.js";
import type { ExportFormat } from "../types.js";
import type { Dialog } from "./dialog.js";
import type { Figures } from "./figures.js";
import { download } from "./sharing.js";

const EXTENSIONS = { svg: "svg", png: "png", csv: "csv", spec: "json", python: "py" };

export interface ExportsHost {
  prepared(): Promise<Prepared>;
  /** The finished report, or that of a stopped run as it stands. */
  report(): Promise<FullReport>;
  figures: Figures;
  dialog: Dialog;
}

export class Exports {
  readonly #host: ExportsHost;

  constructor(host: ExportsHost) {
    this.#host = host;
  }

  /** The code of the run at the path `run`, or else of the whole experiment. */
  async #python(run?: string): Promise<{ file: Blob; omissions: string[] }> {
    const { spec } = await this.#host.prepared();
    // Only a run can say which rates tuning chooses.
    const tuned = "tune" in spec && spec.tune ? (await this.#host.report()).spec : spec;
    const api = await loadPyTorchWriter();
    try {
      const { text, omissions } = api.code(toJson(tuned), run);
      return { file: new Blob([text], { type: "text/x-python" }), omissions };
    } catch (error) {
      throw inputError((error as Error).message);
    }
  }

  async file(format: ExportFormat, figure?: string): Promise<Blob> {
    if (!Object.hasOwn(EXTENSIONS, format)) throw inputError(`The formats are ${Object.keys(EXTENSIONS).join(", ")}.`);
    if (format === "python") return (await this.#python(/^run(s\.|$)/.test(figure ?? "") ? figure : undefined)).file;
    const { spec } = await this.#host.prepared();
    if (format === "spec") return new Blob([`${JSON.stringify(spec, null, 2)}\n`], { type: "application/json" });

    const report = await this.#host.report();
    const figures: Figure[] = report.figures;
    const found = figure === undefined ? this.#host.figures.shown[0] : figures.find(({ id }) => id === figure);
    if (!found) throw inputError(`The figures are ${figures.map(({ id }) => id).join(", ")}.`);
    return this.#host.figures.file(format, found);
  }

  /** Downloads the file. If a script leaves anything out, the reader is told first. */
  async save(format: ExportFormat, figure?: string): Promise<void> {
    try {
      const { file, omissions } =
        format === "python" ? await this.#python(figure) : { file: await this.file(format, figure), omissions: [] };
      if (file.size === 0) throw inputError("This figure has no numbers.");
      const { lab } = await this.#host.prepared();
      // Python can import a file of this name.
      const name =
        format === "python" && figure ? "talweg_optimizer.py" : `talweg-${figure ?? lab.id}.${EXTENSIONS[format]}`;
      if (omissions.length === 0) return download(file, name);

      const accept = (): void => {
        download(file, name);
        this.#host.dialog.close();
      };
      this.#host.dialog.show(
        "The script will not have everything",
        html`${omissions.map((omission) => html`<div class="warning">${omission}</div>`)}
          <button class="action" @click=${accept}>Download the rest</button>`,
      );
    } catch (error) {
      this.#host.dialog.showProblem("Export", error);
    }
  }
}
