/** The page of verdicts. `make generate` writes its rows. */

import { html, nothing, render, type TemplateResult } from "lit-html";
import { setUpTheme } from "./chrome.js";
import rows from "./claims.json" with { type: "json" };

function markup(row: (typeof rows)[number]): TemplateResult {
  const seeds = row.seeds > 1 ? `, ${row.seeds} seeds` : nothing;
  const failure = row.failure ? ` Among those that fail: ${row.failure}` : nothing;
  return html`<li>
    <div>
      <h2><a href="./#${row.link}">${row.paper}</a></h2>
      <span class="verdict ${row.verdict}">${row.verdict}</span>
    </div>
    <div>
      <p class="claim">${row.claim}</p>
      <p>${row.measured} <i>${row.study}${seeds}.</i></p>
      <p>All its tests: ${row.tally}.${failure}</p>
    </div>
    <p class="fidelity"><b>Fidelity.</b> ${row.fidelity}</p>
  </li>`;
}

render(rows.map(markup), document.querySelector("#papers-claims") as HTMLElement);
setUpTheme();
