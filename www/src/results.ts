/** The results of the labs that optimize without gradients. */

import type { Measured } from "./types.js";

export type Goal = "min" | "max";

export interface CoveringResult {
  /** Exact in the plane, and the upper end of `interval` in a solid; `null` while the shape is being drawn. */
  radius: Measured;
  centres: number[][];
  interval?: [number, number];
  n?: number;
  /** The point that is farthest from every centre. */
  worst?: number[];
  methods?: { method: string; radius: number; evaluations: number; starts: number }[];
  best_known?: number;
  /** When the number of balls was asked for: no cover has fewer. */
  at_least?: number;
}

/** An experiment to run. */
export interface Suggestion {
  x: number[];
  /** For each outcome; empty until there is a model. `sd` leaves out the noise of measuring. */
  predicted: number[];
  sd: number[];
}

/** With a table of several outcomes, the `bayes` lab gives a `MoboResult` instead. */
export interface BayesResult {
  /** For a formula, the recommended point with its true value; for a table, the best row, if there is one. */
  best: { x: number[]; value: number; measured?: number } | null;
  history: { x: number[]; value: Measured; true_value?: Measured }[];
  suggestions: Suggestion[];
  optimum?: number;
  /** Each method's final regret on each seed. */
  methods?: { method: string; regret: Measured[]; median_regret: Measured }[];
}

export interface MoboResult {
  points: { x: number[]; f: Measured[]; on_front: boolean }[];
  hypervolume: number;
  /** Each method's final hypervolume on each seed. */
  methods?: { method: string; hypervolume: number[]; mean_hypervolume: Measured }[];
  /** For a table. */
  suggestions?: Suggestion[];
  reference?: number[];
}
