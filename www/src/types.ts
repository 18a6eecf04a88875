/** Reports, as `run` and the element give them. The types of specs and results are generated from the labs. */

import type { Labs, Spec } from "./generated/lab-types.js";
import type { Measured } from "./generated/results.js";
import type { BayesSpec, InfinityGpSpec, MoboOsdSpec } from "./generated/specs.js";

export type * from "./generated/results.js";
export type * from "./generated/specs.js";
export type { Spec };

/** A spec without `lab` is for the one lab whose spec may leave that key out. */
type DefaultLab = Exclude<Spec, { lab: string }>["lab"] & string;
type LabOf<S extends Spec | PlanSpec> = Labs[S extends { lab: infer Id extends keyof Labs } ? Id : DefaultLab];

/** Dotted paths to new values, such as `{"runs.0.lr": 0.1}`. `null` restores a default or removes a list's item. */
export type Patch = Record<string, unknown>;
export type Goal = "min" | "max";
/** What is wanted of an outcome of experiments. */
export type Aim = Goal | { target: number } | { at_least?: number; at_most?: number };
/** The value of an input: a number, or the name of a category's level. */
export type Setting = number | string;

type WithAnySpace<S> = Omit<S, "bounds" | "goal"> & { bounds?: (number[] | null)[]; goal?: Aim | Aim[] };
/** A table's spec that has `null` among its bounds, or targets and limits among its goals. */
export type PlanSpec = WithAnySpace<BayesSpec> | WithAnySpace<InfinityGpSpec> | WithAnySpace<MoboOsdSpec>;

/** `T`, in which each `x` is a list of `X`. */
export type WithSettings<T, X = Setting> = T extends (infer Item)[]
  ? WithSettings<Item, X>[]
  : T extends object
    ? { [Key in keyof T]: Key extends "x" ? X[] : WithSettings<T[Key], X> }
    : T;

/** A method with a number for each seed under each of `Keys`. */
export type PerSeed<Keys extends string> = { method: string } & Record<Keys, Measured[]>;

/** A table with categories has their names in each `x`. Its type says so if the spec has `levels`, even as `{}`, or `candidates`. */
export type ResultOf<S extends Spec | PlanSpec> = S extends PlanSpec & ({ levels: object } | { candidates: string })
  ? WithSettings<LabOf<S>["result"]>
  : LabOf<S>["result"];

export interface Claim {
  claim: string;
  measured: string;
  seeds: number;
  verdict: "holds" | "ties" | "fails" | "inconclusive";
}

/** How a method compares with a baseline or a limit. */
export interface Effect {
  measure: string;
  /** The method's value over the other's, or minus it. `points` are percentage points. */
  unit: "ratio" | "points" | "difference";
  /** The direction that favours the claim. */
  better: "lower" | "higher";
  estimate: number;
  /** At 95%. There is none with fewer than five seeds, or if nothing is random. */
  interval: [number, number] | null;
  text: string;
}

/** What a claim bears on, and its measurement as numbers. */
export interface Evidence {
  scope: "main_claim" | "other_claim" | "scenario" | "target";
  label: string;
  effect: Effect | null;
}

export interface Usage {
  task: string;
  backend: "cpu" | "gpu";
  /** The adapter's name, or the reason for the CPU. */
  detail: string;
}

export interface FigureSummary {
  id: string;
  title: string;
  caption: string;
}

export interface Report<S extends Spec | PlanSpec = Spec> {
  /** The spec with every default filled in. */
  spec: LabOf<S>["spec"];
  backend: "cpu" | "gpu";
  compute: Usage[];
  result: ResultOf<S>;
  figures: FigureSummary[];
  /** The last step of the figures' timeline, if they have one. */
  timeline: number | null;
  claims: Claim[];
  /** One for each of `claims`, if there are any. */
  evidence?: Evidence[];
  /** For a paper's method: what is a reconstruction, and how the scale differs. */
  fidelity?: string;
  warnings: string[];
  /** By key of the result: what a `null` there means, where no warning or stop reason says so. */
  nulls?: Record<string, string>;
  /** The flat arrays that the figures and the result are made from. */
  arrays: ReadonlyMap<string, { shape: number[]; data: Float64Array }>;
  /** What the run has made besides figures, such as a pruned model, by file name. */
  files: ReadonlyMap<string, Uint8Array<ArrayBuffer>>;
}

export interface Evaluation {
  value: Measured;
  gradient: Measured[];
  hessian: Measured[][];
  read_as: string;
  reason?: string;
}

export type ExportFormat = "svg" | "png" | "csv" | "spec" | "python";

export interface Sharing {
  link: string;
  tag: string;
  iframe: string;
}

export interface TalwegEvents {
  /** The experiment changed. `navigated` is true if it was replaced, as when a pixel is opened. */
  "talweg-change": CustomEvent<{ spec: Spec; navigated: boolean }>;
  "talweg-report": CustomEvent<{ report: Report }>;
  "talweg-step": CustomEvent<{ step: number }>;
  "talweg-error": CustomEvent<{ error: Error }>;
}

/** `<talweg-lab>`. */
export interface TalwegLab extends HTMLElement {
  /** The resolved spec, once the element has started. Setting it replaces the experiment. */
  get spec(): Spec | undefined;
  set spec(spec: Spec | PlanSpec | undefined);
  readonly report: Report | undefined;
  readonly step: number;
  readonly playing: boolean;
  /** Changes the experiment. A patch that is refused changes nothing, and rejects. */
  patch(patch: Patch): Promise<void>;
  /** Takes back the latest change, if there is one. */
  undo(): void;
  redo(): void;
  /** The report of the current spec. This runs the lab even while it is off screen. */
  settled(): Promise<Report>;
  play(): void;
  pause(): void;
  seek(step: number): void;
  /** Cancels the run in progress, and keeps what it has shown. */
  stop(): void;
  share(): Promise<Sharing>;
  /** `figure` is an id from the report; it defaults to the first figure shown. */
  export(format: ExportFormat, figure?: string): Promise<Blob>;
}

declare global {
  interface HTMLElementTagNameMap {
    "talweg-lab": TalwegLab;
  }
  interface HTMLElementEventMap extends TalwegEvents {}
}
