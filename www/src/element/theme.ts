/** Reads the colours that CSS has settled on, for wasm to draw with. */

import type { Theme } from "./parts.js";

let converter: CanvasRenderingContext2D | null | undefined;

/** A host may write its colours in any space, and a canvas turns them all into bytes. */
function bytes(...layers: string[]): number[] {
  converter ??= document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  if (!converter) return [128, 128, 128];
  for (const colour of layers) {
    converter.fillStyle = colour;
    converter.fillRect(0, 0, 1, 1);
  }
  return [...converter.getImageData(0, 0, 1, 1).data.slice(0, 3)];
}

/** `probe` holds the colours in properties that layout.css sets. */
export function readTheme(probe: HTMLElement): Theme {
  const style = getComputedStyle(probe);
  // A transparent background counts as the colour scheme's own.
  const behind = [style.outlineColor, style.backgroundColor];
  return {
    paper: bytes(...behind),
    ink: bytes(...behind, style.color),
    terrain: bytes(...behind, style.borderTopColor),
    font: style.fontFamily,
  };
}
