/** Turns an element's attributes into a spec. Any key that its lab declares can be an attribute. */

import * as race from "#wasm/race";
import { guarded, inputError } from "../error.js";
import { type Control, flatten, type Prepared, prepare } from "../runtime/model.js";
import { Unloaded } from "../runtime/modules.js";
import type { Patch } from "../types.js";

/** The element's own attributes, and HTML's. */
const NOT_KEYS =
  /^(spec|controls|figures|theme|autoplay|loop|bare|site|id|class|style|title|slot|part|role|lang|dir|hidden|inert|tabindex|(data|aria)-.*|on.*|_.*)$/;

export function isKey(attribute: string): boolean {
  return !NOT_KEYS.test(attribute);
}

export function words(text: string): string[] {
  return text.split(/[\s,]+/).filter(Boolean);
}

/** What is not a number stays text, so that the lab refuses it with the right message. */
export function parseNumber(text: string): number | string {
  const number = Number(
    text.replaceAll("−", "-").replace(/^(\s*-?\d+),(\d{1,2}|\d{4,})$|^(\s*-?0),(\d+)$/, "$1$3.$2$4"),
  );
  return text.trim() !== "" && Number.isFinite(number) ? number : text;
}

export function parseNumbers(text: string): (number | string)[] {
  return words(text.replace(/[[\]();]/g, " ")).map(parseNumber);
}

function parseJson(text: string, name: string): unknown {
  try {
    return JSON.parse(text);
  } catch (error) {
    throw inputError(`This is not valid JSON: ${(error as Error).message}`, name);
  }
}

function parseValue(control: Control, text: string): unknown {
  switch (control.type) {
    case "number":
    case "seed":
      return parseNumber(text);
    case "flag":
    case "action":
      return text !== "false";
    case "numbers":
      return parseNumbers(text);
    case "choices":
      return words(text);
    case "choice":
      return typeof control.value === "number" ? parseNumber(text) : text;
    case "group":
      // `schedule="cosine"` is short for its first key.
      return /^\s*{/.test(text) ? parseJson(text, control.name) : { [control.controls[0]?.name ?? ""]: text };
    case "list":
    case "bounds":
      return parseJson(text, control.name);
    case "json":
    case "math":
      return /^\s*\[\s*["[{\]]/.test(text) ? parseJson(text, control.name) : text;
    default:
      return text;
  }
}

/**
 * The patch that one attribute stands for. A key of the runs, such as `lr`, sets it in all of them, and the key
 * that names a run, as in `optimizer="sgd adam"`, makes the list.
 */
export function attributePatch({ controls }: Prepared, attribute: string, text: string | null): Patch {
  const named = (control: Control): boolean => control.name.toLowerCase() === attribute.replaceAll("-", "_");
  const list = controls.find((control) => control.type === "list" && attribute in control.new_item);
  if (list) return { [list.path]: text === null ? null : words(text).map((word) => ({ [attribute]: word })) };
  const matches = controls.some(named) ? controls.filter(named) : flatten(controls).filter(named);
  if (matches.length === 0) console.warn(`<talweg-lab> has no parameter “${attribute}”, so that attribute is ignored.`);
  return Object.fromEntries(matches.map((control) => [control.path, text === null ? null : parseValue(control, text)]));
}

function writtenSpec(element: HTMLElement): object {
  const text = (
    element.getAttribute("spec") ??
    element.querySelector("script[type$=json]")?.textContent ??
    "{}"
  ).trim();
  return /^[{[]/.test(text) ? (parseJson(text, "spec") as object) : JSON.parse(guarded(() => race.decodeLink(text)));
}

/** The lab's controls. A table or a radius brings keys of its own, so a probe with just those is asked too. */
function declaredBy({ lab }: { lab?: unknown }, attributes: Attr[]): Prepared {
  const declared = prepare({ lab });
  const isDeclared = (name: string): boolean => declared.controls.some((control) => control.name === name);
  for (const { name, value } of attributes.filter(
    ({ name }) => !isDeclared(name) || name === "preset" || name === "data",
  )) {
    try {
      const { controls } = prepare({ lab, [name]: parseNumber(value) });
      declared.controls.push(...controls.filter((control) => !isDeclared(control.name)));
    } catch (error) {
      if (error instanceof Unloaded) throw error;
      // The spec itself will be refused for it, or else it is a key of the runs.
    }
  }
  return declared;
}

export function readAttributes(element: HTMLElement): Prepared {
  const attributes = [...element.attributes].filter(({ name }) => isKey(name));
  if (attributes.length === 0) return prepare({ ...writtenSpec(element) });
  const lab = element.getAttribute("lab");
  const spec = { ...writtenSpec(element), ...(lab === null ? {} : { lab }) };
  // Top-level keys go into the spec together, so that they are given the same defaults as in a file.
  const declared = declaredBy(spec, attributes);
  const isTopLevel = ({ name }: Attr): boolean =>
    declared.controls.some((control) => control.name === name.replaceAll("-", "_"));
  const topLevel = attributes.filter(isTopLevel).map(({ name, value }) => attributePatch(declared, name, value));
  let prepared = prepare(Object.assign(spec, ...topLevel));
  // Choices come first, because they decide which numbers exist.
  const isNumeric = ({ value }: Attr): number => Number(typeof parseNumber(value) === "number");
  const depth = ({ name }: Attr): number =>
    flatten(declared.controls).findIndex((control) => control.name === name) >>> 0;
  const inner = attributes.filter((attribute) => !isTopLevel(attribute));
  for (const { name, value } of inner.sort((a, b) => isNumeric(a) - isNumeric(b) || depth(a) - depth(b))) {
    prepared = prepare(prepared.spec, attributePatch(prepared, name, value));
  }
  return prepared;
}
