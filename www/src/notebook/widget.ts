/** The script of `talweg.Lab`: a `<talweg-lab>` whose spec is kept the same as the kernel's. */

import type { TalwegLab } from "../types.js";
import { files } from "./files.js";
import { followTheme, keepKeys } from "./jupyterlab.js";
import type { Model } from "./model.js";
import { sendPicture } from "./picture.js";

/** In characters. Jupyter's server closes the connection on a message of 10 MB. */
const PIECE_LENGTH = 1_000_000;
/** In milliseconds. A drag changes the spec in every frame. */
const SPEC_PERIOD = 100;
const PICTURE_DELAY = 700;

function sendInPieces(json: string, model: Model): void {
  // With the flag `u`, no piece ends in half a character.
  const pieces = json.match(new RegExp(`.{1,${PIECE_LENGTH}}`, "gsu")) ?? [];
  for (const [index, text] of pieces.entries()) model.send({ kind: "spec", index, count: pieces.length, text });
}

function synchronize(lab: TalwegLab, model: Model): void {
  /** The JSON of the spec that the kernel has, or will have when the messages so far have arrived. */
  let agreed = "";
  /** The kernel sends a spec back that came in pieces. By then the reader may have gone on. */
  const sentInPieces = new Set<string>();
  let timer: number | undefined;

  function follow(): void {
    const json = JSON.stringify(model.get("spec"));
    if (sentInPieces.delete(json) || json === agreed) return;
    agreed = json;
    clearTimeout(timer);
    timer = undefined;
    files.prefer(model);
    lab.spec = model.get("spec");
  }

  function sendSpec(): void {
    timer = undefined;
    const { spec } = lab;
    if (!spec || JSON.stringify(spec) === agreed) return;
    agreed = JSON.stringify(spec);
    if (agreed.length > PIECE_LENGTH) {
      sentInPieces.add(agreed);
      sendInPieces(agreed, model);
    } else {
      model.set("spec", spec);
      model.save_changes();
    }
  }

  model.on("change:spec", follow);
  lab.addEventListener("talweg-change", () => {
    timer ??= setTimeout(sendSpec, SPEC_PERIOD);
  });
  follow();
}

/** While the lab is live, its picture for the saved notebook is hidden, and follows its reports. */
function replacePicture(lab: TalwegLab, model: Model): void {
  const style = document.createElement("style");
  style.textContent = `.${model.get("_picture_class")} { display: none !important; }`;
  let timer: number | undefined;
  lab.addEventListener("talweg-change", () => clearTimeout(timer));
  lab.addEventListener("talweg-report", ({ detail: { report } }) => {
    lab.after(style);
    clearTimeout(timer);
    timer = setTimeout(() => sendPicture(lab, report, model), PICTURE_DELAY);
  });
}

function followAttributes(lab: TalwegLab, model: Model): void {
  function follow(): void {
    for (const name of ["loop", "bare"] as const) lab.toggleAttribute(name, model.get(name));
    for (const name of ["controls", "figures", "autoplay"] as const) {
      const value = model.get(name);
      if (value === null) lab.removeAttribute(name);
      else lab.setAttribute(name, String(value));
    }
  }
  for (const name of ["loop", "bare", "controls", "figures", "autoplay"] as const) model.on(`change:${name}`, follow);
  follow();
}

async function show(model: Model, container: HTMLElement, signal: AbortSignal): Promise<void> {
  container.textContent = "Talweg is waiting for the kernel.";
  await files.import("talweg.js");
  if (signal.aborted) return;

  const lab = document.createElement("talweg-lab") as TalwegLab;
  for (const name of ["pointerenter", "focusin"]) lab.addEventListener(name, () => files.prefer(model));
  followAttributes(lab, model);
  followTheme(lab, model, signal);
  keepKeys(lab, signal);
  synchronize(lab, model);
  replacePicture(lab, model);
  container.replaceChildren(lab);
}

export default {
  initialize({ model }: { model: Model }): () => void {
    files.add(model);
    return () => files.remove(model);
  },

  // Not `async`, because the notebook would hold back its other outputs until the kernel has answered.
  render({ model, el }: { model: Model; el: HTMLElement }): () => void {
    const removal = new AbortController();
    show(model, el, removal.signal).catch((error) => {
      el.textContent = `Talweg could not load: ${error}`;
    });
    return () => removal.abort();
  },
};
