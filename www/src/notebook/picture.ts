/** The picture of a lab that the kernel keeps for a saved notebook. */

import type { Report, TalwegLab } from "../types.js";
import type { Model } from "./model.js";

/** In pixels. An exported figure has more than a notebook should carry. */
const WIDTH = 1200;

async function reduced(png: Blob): Promise<ArrayBuffer> {
  const bitmap = await createImageBitmap(png, { resizeWidth: WIDTH, resizeQuality: "high" });
  const canvas = new OffscreenCanvas(bitmap.width, bitmap.height);
  canvas.getContext("2d")?.drawImage(bitmap, 0, 0);
  return (await canvas.convertToBlob()).arrayBuffer();
}

/** Sends the first plot of those that the `figures` attribute lists, or else of all. */
export async function sendPicture(lab: TalwegLab, { figures }: Report, model: Model): Promise<void> {
  const listed = (lab.getAttribute("figures") ?? "").split(/[\s,]+/);
  const preferred = listed.flatMap((id) => figures.filter((figure) => figure.id === id));
  for (const { id, caption } of [...preferred, ...figures]) {
    // A table is refused.
    const png = await lab.export("png", id).catch(() => undefined);
    if (png) return model.send({ kind: "picture", caption }, undefined, [await reduced(png)]);
  }
}
