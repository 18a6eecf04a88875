/** The results of the papers' labs. */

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

export type ActionVerdict = "same" | "relabelled" | "different type" | "not equivariant";

export interface EquivarianceResult {
  /** Where the constrained run ended, which `is_trap` if that is a local minimum other than the teacher. */
  trap: {
    a: number;
    b: number;
    loss: number;
    is_trap: boolean;
    steps: number;
    weights: number[][];
    /** The least eigenvalue of the Hessian there. */
    curvature: { equivariant: Measured; full: Measured };
  };
  relaxed: {
    loss: number;
    verdict: ActionVerdict;
    escaped: boolean;
    steps: number;
    weights: number[][];
    residual: number;
    /** For each generator, the image of each hidden neuron. */
    action: number[][] | null;
    orbits: { size: number; stabiliser_order: number; block: string | null }[] | null;
  };
  /** For each seed's nudge, the verdict if the run learned the teacher. */
  escapes: (ActionVerdict | null)[];
}
