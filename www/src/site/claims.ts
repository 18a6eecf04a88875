/** The page of verdicts. `make claims` writes its rows. */

import { html, nothing, render, type TemplateResult } from "lit-html";
import { setUpTheme } from "./chrome.js";
import rows from "./claims.json" with { type: "json" };

type Row = Record<"paper" | "study" | "link" | "claim" | "measured" | "verdict" | "tally" | "fidelity", string> & {
  seeds: number;
  failure: string | null;
};

function markup({
  paper,
  study,
  link,
  claim,
  measured,
  seeds,
  verdict,
  tally,
  failure,
  fidelity,
}: Row): TemplateResult {
  return html`<li>
    <div><h2><a href="./#${link}">${paper}</a></h2><span class="verdict ${verdict}">${verdict}</span></div>
    <div>
      <p class="claim">${claim}</p>
      <p>${measured} <i>${study}${seeds > 1 ? `, ${seeds} seeds` : nothing}.</i></p>
      <p>All its tests: ${tally}.${failure ? ` Among those that fail: ${failure}` : nothing}</p>
    </div>
    <p class="fidelity"><b>Fidelity.</b> ${fidelity}</p>
  </li>`;
}

render((rows as Row[]).map(markup), document.querySelector("#papers-claims") as HTMLElement);
setUpTheme();
