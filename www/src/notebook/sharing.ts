/** Stands in for element/sharing.ts in a notebook, which is no site that a link could lead to. */

import { html, type TemplateResult } from "lit-html";
import { fragmentOf, shareEntry } from "../element/sharing.js";
import type { Sharing, Spec } from "../types.js";

export { download } from "../element/sharing.js";

export function sharing(_: HTMLElement, spec: Spec): Sharing {
  const link = fragmentOf(spec);
  return { link, tag: `<talweg-lab spec="${link}"></talweg-lab>`, iframe: "" };
}

export function sharingMarkup({ link, tag }: Sharing): TemplateResult {
  return html`${shareEntry("Python", "opens this experiment in a notebook.", `talweg.Lab("${link}")`)}
    ${shareEntry("Link", "replays it, at the end of the address of any Talweg site.", link)}
    ${shareEntry("Tag", "puts it in a page that has Talweg's script.", tag)}`;
}
