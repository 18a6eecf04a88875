/** An experiment or one of its figures as a file. */

import { inputError } from "../error.js";
import type { Figure, FullReport, Prepared } from "../runtime/model.js";
import { loadPyTorchWriter } from "../runtime/modules.js";
import type { ExportFormat } from "../types.js";
import type { Dialog } from "./dialog.js";
import type { Figures } from "./figures.js";
import * as shared from "./shared.js";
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

  async file(format: ExportFormat, figure?: string): Promise<Blob> {
    if (!Object.hasOwn(EXTENSIONS, format)) throw inputError(`The formats are ${Object.keys(EXTENSIONS).join(", ")}.`);
    if (format === "python") return (await (await loadPyTorchWriter()).code(this.#host, figure, shared)).file;
    const { spec } = await this.#host.prepared();
    if (format === "spec") return new Blob([`${JSON.stringify(spec, null, 2)}\n`], { type: "application/json" });

    const report = await this.#host.report();
    const figures: Figure[] = report.figures;
    const found = figure === undefined ? this.#host.figures.shown[0] : figures.find(({ id }) => id === figure);
    if (!found) throw inputError(`The figures are ${figures.map(({ id }) => id).join(", ")}.`);
    return this.#host.figures.file(format, found);
  }

  async save(format: ExportFormat, figure?: string): Promise<void> {
    try {
      if (format === "python") return await (await loadPyTorchWriter()).save(this.#host, figure, shared);
      const file = await this.file(format, figure);
      if (file.size === 0) throw inputError("This figure has no numbers.");
      download(file, `talweg-${figure ?? (await this.#host.prepared()).lab.id}.${EXTENSIONS[format]}`);
    } catch (error) {
      this.#host.dialog.showProblem("Export", error);
    }
  }
}
