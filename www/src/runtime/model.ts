/** What wasm says about a spec and its figures. These mirror src/core/spec/param.rs and src/web/bindings/report.rs. */

import type { PackedReport } from "#wasm/race";
import type { LinkedTable } from "../element/labs/linked.js";
import { guarded, TalwegError, toJson } from "../error.js";
import type { FigureSummary, Patch, Report, Spec } from "../types.js";
import { findLab, loadedModule, type ModuleName } from "./modules.js";

export interface Swatch {
  colour: number;
  dash: number;
}

export interface Shortcut {
  label: string;
  patch: Patch;
}

export interface Option {
  value: string;
  label: string;
  section: string;
}

export interface Sheet {
  rows: string[][];
  numbers: number[];
  faulty: [number, number][];
  awaited: [number, number][];
  inputs: number[];
  starred: number[];
  star: string;
}

export type Widget =
  | { type: "menu"; options: Shortcut[]; chosen: number }
  | { type: "toggle"; flip: Shortcut; on: boolean }
  | { type: "interval"; path: string; value: [number, number] }
  | { type: "entry"; label: string; text: string; holds: "number" | "numbers" | "names"; patch: Patch; at: string[] };

export interface PanelRow {
  label: string;
  widgets: Widget[];
}

/** A suggested experiment. */
export interface Try extends Shortcut {
  /** The id of the figure that shows its point. */
  figure: string;
  look_for: string;
}

export interface Paper {
  name: string;
  title: string;
  citation: string;
  idea: string;
  task: string;
  formula: string[];
  terms: [string, string][];
  fidelity: string;
  tries: Try[];
  more_figures: string[];
}

export type Control = {
  name: string;
  path: string;
  label: string;
  help: string;
  prominence: "main" | "more" | "figure" | "hidden";
  default: unknown;
  value: unknown;
} & (
  | { type: "number"; value: number; slider: [number, number]; log: boolean; whole: boolean }
  | { type: "seed" | "flag" | "action" | "text" | "prose" | "numbers" | "bounds" | "json" }
  | { type: "file"; options: Option[]; chosen: string; noun: string; sheet: Sheet | null }
  | { type: "checkpoint"; options: Option[] }
  | { type: "panel"; rows: PanelRow[] }
  | { type: "choice" | "choices"; options: Option[] }
  | { type: "math"; value: string | string[]; multiline: boolean; reading: string[][] }
  | { type: "group"; controls: Control[]; swatch: Swatch | null; shortcuts: Shortcut[] }
  | { type: "list"; controls: Control[]; new_item: Record<string, unknown>; most: number }
);

export type ControlOf<T extends Control["type"]> = Control & { type: T };

export interface Prepared {
  lab: { id: string; title: string; long: boolean };
  /** The module that has read it, and can run it. */
  module: ModuleName;
  paper?: Paper | null;
  warnings: string[];
  spec: Spec;
  controls: Control[];
  shortcuts: Shortcut[];
}

export type Point = [number, number];

export interface Axis {
  label: string;
  range: [number, number];
  log: boolean;
  path: string | null;
  home: [number, number] | null;
}

export interface Handle {
  label: string;
  at: Point;
  paths: [string | null, string | null];
}

export interface Plot {
  handles: Handle[];
  opens: boolean;
  click: string | null;
  grab: string | null;
}

export interface Table {
  columns: string[];
  rows: { swatch: Swatch | null; paint: unknown; math: string[]; cells: string[] }[];
}

export interface Figure extends FigureSummary {
  aside: boolean;
  inspects: boolean;
  toolbar: string[];
  tile: boolean;
  control: string | null;
  excerpt: number | null;
  tokens: number | null;
  has_files: boolean;
  shortcuts: Shortcut[];
  frames: { from: number; title: string; has_handles: boolean }[];
  body: { plot?: Plot; surface?: Plot; space?: Plot; table?: Table };
}

export type FullReport = Report & {
  figures: Figure[];
  bodies: Uint8Array;
  resume?: number;
  linked_table?: LinkedTable;
};

function prepareIn(module: ModuleName, spec: unknown, patch?: Patch): Prepared {
  const { labs } = loadedModule(module);
  return { ...JSON.parse(guarded(() => labs.prepare(toJson(spec), patch && toJson(patch)))), module };
}

/** Checks and completes a spec, after `patch` if there is one. Throws `Unloaded` if that needs another module. */
export function prepare(spec: unknown, patch?: Patch): Prepared {
  const { lab, seed, backend } = (spec ?? {}) as Spec;
  const before = findLab(lab);
  const { id, module } = patch?.lab === undefined ? before : findLab(patch.lab);
  // One module cannot read another's spec, of which a change of lab keeps only these keys anyway.
  const base = id === before.id ? spec : { lab: id, seed, backend };
  if (id === "landscape") {
    try {
      return prepareIn("race", base, patch);
    } catch (error) {
      // The first module refuses in this way what only the full one has. No caller sees that kind.
      if ((TalwegError.from(error).kind as string) !== "unavailable") throw error;
    }
  }
  return prepareIn(module, base, patch);
}

export function flatten(controls: Control[]): Control[] {
  return controls.flatMap((control) => [control, ...flatten("controls" in control ? control.controls : [])]);
}

function nested(data: Float64Array, [rows = 0, ...inner]: number[], names?: string[]): unknown[] {
  if (inner.length === 0) return Array.from(data, (value) => names?.[value] ?? (Number.isFinite(value) ? value : null));
  const width = data.length / rows;
  return Array.from({ length: rows }, (_, row) => nested(data.subarray(row * width, (row + 1) * width), inner, names));
}

/** The result's arrays are nested only when it is first read, because a large sweep's take a while. */
export function unpack([json, packed, bodies, files]: PackedReport): FullReport {
  const arrays = new Map(packed.map(([name, shape, data]) => [name, { shape, data }]));
  const { result: references, ...report } = JSON.parse(json);
  const writeOut = (_: string, value: { $array?: string; names?: string[] } | null): unknown => {
    const array = arrays.get(value?.$array ?? "");
    return array ? nested(array.data, array.shape, value?.names) : value;
  };
  let result: unknown;
  const read = (): unknown => {
    result ??= JSON.parse(JSON.stringify(references), writeOut);
    return result;
  };
  return Object.defineProperties(report, {
    arrays: { value: arrays },
    bodies: { value: bodies },
    files: { value: new Map(files) },
    result: { get: read, enumerable: true },
  });
}
