/** Links, tags and files that carry an experiment elsewhere. */

import { html, type TemplateResult } from "lit-html";
import * as race from "#wasm/race";
import { toJson } from "../error.js";
import type { Sharing, Spec } from "../types.js";

/** The attributes that choose what shows, which a shared figure keeps. */
const VIEW_ATTRIBUTES = ["controls", "figures"];

function escaped(text: string, quote: string): string {
  return text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(quote, `&#${quote.charCodeAt(0)};`);
}

/** What a try has set aside may be a private table, which is not part of the experiment on show. */
const shown = (spec: Spec): string => toJson({ ...spec, set_aside: undefined });

export const fragmentOf = (spec: Spec): string => `#${race.encodeLink(shown(spec))}`;

/** The site is taken to be where this script is, unless the `site` attribute says otherwise. */
export function sharing(element: HTMLElement, spec: Spec): Sharing {
  const script = import.meta.url;
  const site = new URL(element.getAttribute("site") ?? ".", element.hasAttribute("site") ? document.baseURI : script);
  const fragment = fragmentOf(spec);
  const view = VIEW_ATTRIBUTES.filter((name) => element.hasAttribute(name)).map((name) => [
    name,
    element.getAttribute(name) ?? "",
  ]);
  const attributes = view.map(([name, value = ""]) => ` ${name}="${escaped(value, '"')}"`).join("");
  const frame = new URL(`embed.html${view.length > 0 ? "?" : ""}${new URLSearchParams(view)}${fragment}`, site);
  const height = Math.min(Math.max(element.offsetHeight, 400), 900);
  return {
    link: new URL(fragment, site).href,
    tag: `<script type="module" src="${new URL("talweg.js", site)}"></script>\n<talweg-lab${attributes} spec='${escaped(shown(spec), "'")}'></talweg-lab>`,
    iframe: `<iframe src="${escaped(frame.href, '"')}" title="Talweg figure" width="100%" height="${height}" frameborder="0" loading="lazy"></iframe>`,
  };
}

export function shareEntry(label: string, use: string, text: string): TemplateResult {
  const copy = async (event: Event): Promise<void> => {
    const button = event.currentTarget as HTMLButtonElement;
    const box = button.parentElement?.querySelector("textarea");
    box?.select();
    try {
      await navigator.clipboard.writeText(box?.value ?? "");
      button.textContent = "Copied";
    } catch {
      // Frames and plain http have no clipboard, but the text is selected.
      button.textContent = "Press Ctrl+C";
    }
    setTimeout(() => (button.textContent = "Copy"), 2000);
  };
  return html`<div class="share">
    <span><b>${label}</b> ${use}</span><button @click=${copy}>Copy</button>
    <textarea readonly rows="3" aria-label=${label} .value=${text}></textarea>
  </div>`;
}

export function sharingMarkup({ link, tag, iframe }: Sharing): TemplateResult {
  return html`${shareEntry("Link", "replays this experiment.", link)}${shareEntry("Tag", "puts it in your own page.", tag)}
    ${shareEntry("Iframe", "is for hosts that allow no scripts.", iframe)}`;
}

export function download(file: Blob, name: string): void {
  const href = URL.createObjectURL(file);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
