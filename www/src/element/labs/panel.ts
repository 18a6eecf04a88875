/** A panel: rows of small widgets, each of which sends the patch that its lab has prepared. */

import type { TemplateResult } from "lit-html";
import type { PanelRow, Widget } from "../../runtime/model.js";
import type { Patch } from "../../types.js";
import { html, live, parseNumber } from "./borrowed.js";

type WidgetOf<Type> = Extract<Widget, { type: Type }>;
type Apply = (patch: Patch) => void;

/** A comma within a name, as in 1,4-dioxane or N,N-dimethylaniline, separates nothing. */
const NAME_COMMA = /(?<![\dN]),|,(?![\dN])/;
/** Nor does a decimal comma, if spaces set the numbers apart. */
const NUMBER_SEPARATOR = /,?\s+/;

function typedValue(text: string, holds: WidgetOf<"entry">["holds"]): unknown {
  const typed = text.trim();
  if (typed === "") return null;
  if (holds === "number") return parseNumber(typed);
  const usual = holds === "names" ? NAME_COMMA : /\s/.test(typed) ? NUMBER_SEPARATOR : ",";
  const items = typed.split(/[;\n]/.test(typed) ? /[;\n]/ : usual).map((item) => item.trim());
  const filled = items.filter((item) => item !== "");
  return holds === "names" ? filled : filled.map(parseNumber);
}

/** A copy of `container` with `value` at the place that the `keys` lead to. */
function withValue(container: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  if (Array.isArray(container)) return container.with(Number(key), withValue(container[Number(key)], rest, value));
  const object = container as Record<string, unknown>;
  return { ...object, [key]: withValue(object[key], rest, value) };
}

function entry({ label, text, holds, patch, at }: WidgetOf<"entry">, name: string, apply: Apply): TemplateResult {
  const change = ({ target }: Event): void =>
    apply(withValue(patch, at, typedValue((target as HTMLInputElement).value, holds)) as Patch);
  const fullLabel = label ? `${name}: ${label}` : name;
  const finishOnEnter = (event: KeyboardEvent): void => {
    if (event.key === "Enter") (event.target as HTMLElement).blur();
  };
  const box =
    holds === "number"
      ? html`<input aria-label=${fullLabel} autocomplete="off" .value=${text} @change=${change} />`
      : html`<textarea aria-label=${fullLabel} rows="1" spellcheck="false" autocapitalize="off" .value=${text}
          @change=${change} @keydown=${finishOnEnter}></textarea>`;
  return html`<label class="entry">${label}${box}</label>`;
}

function menu({ options, chosen }: WidgetOf<"menu">, name: string, apply: Apply): TemplateResult {
  const change = ({ target }: Event): void => apply(options[(target as HTMLSelectElement).selectedIndex]?.patch ?? {});
  return html`<select aria-label=${name} @change=${change}>
    ${options.map((option, index) => html`<option .selected=${live(index === chosen)}>${option.label}</option>`)}
  </select>`;
}

function toggle({ flip, on }: WidgetOf<"toggle">, name: string, apply: Apply): TemplateResult {
  return html`<label class="flag"><input type="checkbox" aria-label="${name}: ${flip.label}" .checked=${live(on)}
    @change=${() => apply(flip.patch)} />${flip.label}</label>`;
}

function interval({ path, value }: WidgetOf<"interval">, name: string, apply: Apply): TemplateResult {
  // Both ends are sent together, so that an interval can be moved past its old place one end at a time.
  const change = (event: Event): void => {
    const ends = (event.currentTarget as HTMLElement).querySelectorAll("input");
    apply({ [path]: [...ends].map(({ value }) => parseNumber(value)) });
  };
  const end = (side: string, value: number): TemplateResult =>
    html`<input aria-label="${name}: ${side}" autocomplete="off" .value=${String(value)} />`;
  return html`<span class="interval" @change=${change}>${end("from", value[0])}to${end("to", value[1])}</span>`;
}

function widgetMarkup(widget: Widget, index: number, name: string, apply: Apply): TemplateResult {
  switch (widget.type) {
    case "entry":
      return entry(widget, name, apply);
    case "menu":
      return menu(widget, index === 0 ? name : `${name}: kind`, apply);
    case "toggle":
      return toggle(widget, name, apply);
    case "interval":
      return interval(widget, name, apply);
  }
}

export function panelRows(rows: PanelRow[], apply: Apply): TemplateResult[] {
  return rows.map(
    ({ label, widgets }) => html`<div class="row">
      <span class="name" title=${label}>${label}</span>${widgets.map((widget, index) => widgetMarkup(widget, index, label, apply))}
    </div>`,
  );
}
