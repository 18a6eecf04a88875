/** The results of the papers' labs. */

import type { Measured, StopReason } from "./types.js";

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

/** One of each for every step that was scored. A network that predicts a quantity has no accuracy. */
export interface Scores {
  loss: Measured[];
  accuracy: Measured[];
}

/** The training loss as `[row][column]`, from edge to edge of `bounds`. */
export interface LossGrid {
  bounds: [number, number][];
  loss: Measured[][];
}

export interface TrainingResult {
  weights: number;
  features: string[];
  /** Empty if the target is a quantity. */
  classes: string[];
  rows: { train: number; test: number };
  runs: {
    label: string;
    optimizer: string;
    steps: number[];
    train: Scores;
    test: Scores;
    lr: Measured[];
    stop: { reason: StopReason; step: number };
  }[];
  /** For the run in `focus`: the plane of its path's principal components, and a random slice through its end. */
  plane?: LossGrid & { path: [number, number][]; explained_variance: [number, number] };
  slice?: LossGrid;
}

/** A method at its tuned setting, with a final training loss and test accuracy for each seed. */
export interface Standing extends Scores {
  method: string;
  run: Record<string, unknown>;
}

export interface Move {
  rates: number[];
  worst_case: Measured;
}

/** The game has the first six keys, and a contest the last two. */
export interface UbaResult extends Partial<Move> {
  chebyshev?: Move & { bound: number };
  capped?: Move;
  /** The logarithm of the worst case, with a row for each `eta_max`. */
  map?: { phi: number[]; eta_max: number[]; log10: Measured[][] };
  baselines?: { method: string; worst_case: Measured; ends: [number, number] }[];
  methods?: Standing[];
  shapes?: { phi: number; loss: Measured[] }[];
}

/** A landscape has the first two keys, and a network the others. */
export interface ScionResult {
  minimum?: number;
  runs?: { label: string; path: Measured[][]; loss: Measured[]; S: Measured[]; rises: number }[];
  run?: { loss: Measured; accuracy: Measured; S: Measured[] };
  methods?: Standing[];
  map?: { lr: number[]; rho: number[]; loss: Measured[][] };
}

/** The ball has the first three keys, and a race the others. */
export interface RhgdResult {
  h?: number;
  exact?: boolean;
  balls?: { method: string; path: Measured[][]; loss: Measured[]; kinetic: Measured[]; stops: number[] }[];
  minimum?: number;
  target?: number;
  /** For each seed, or once if the method is not random. A count is `null` if the budget was not enough. */
  methods?: {
    method: string;
    label: string;
    iterations: Measured[];
    gradients: Measured[];
    first_crossing: Measured[];
    gap: Measured[];
  }[];
}

export interface Bill {
  gradients: number;
  hessians: number;
  /** `null` unless the run `arrived` at a small gradient, and not `on_saddle`. */
  cost: Measured;
  arrived: boolean;
  on_saddle: boolean;
  x: Measured[];
  loss: Measured;
}

export interface TradeoffResult extends Bill {
  sweep: (Bill & { radius: number })[];
  /** For each seed's start. */
  slopes: Measured[];
  baselines: (Bill & { method: string })[];
}

/** A method with a number for each seed under each of `Keys`. */
export type PerSeed<Keys extends string> = { method: string } & Record<Keys, Measured[]>;

export interface FsnetResult {
  /** `violation` is the worst, and `feasible` the share within 1e-4. Only the times differ from run to run. */
  methods: PerSeed<"gap" | "violation" | "feasible" | "milliseconds">[];
  /** The test instances that are left out, because the solver found no feasible point. */
  unsolved: number;
  plane: { path: [number, number][]; phi: Measured[]; feasible: boolean; optimum: [number, number] | null };
}

export interface EqualityResult {
  /** For fairness, for interpolation and for convection. */
  methods:
    | PerSeed<"violation" | "gap" | "accuracy">[]
    | PerSeed<"worst_loss" | "unevenness" | "accuracy">[]
    | PerSeed<"error">[];
  /** Their names, and their last multipliers on the first seed. */
  constraints: string[];
  multipliers: Measured[];
}

export interface RemovalResult {
  /** Only the Newton steps have an `error` and an `epsilon`. */
  methods: (PerSeed<"accuracy" | "shifted"> & Partial<PerSeed<"error" | "epsilon">>)[];
  /** These are of the first seed. Rows are numbered as in a spreadsheet. */
  removed: number[];
  dependence_left: number;
  effective_size: number;
}

export interface SdpgoResult {
  methods: PerSeed<"accuracy" | "memorised">[];
  /** The features' last weights on the first seed, if there was distillation. */
  weights: Measured[] | null;
}

export interface CoidoResult {
  methods: PerSeed<"accuracy" | "coverage" | "without_quotas" | "with_quotas">[];
  /** On the first seed, numbered as in a spreadsheet. */
  selected: number[];
}

/** A policy's likeliest response to the spec's `prompt` on the first seed, its chance, and that of the right one. */
export interface PolicyAnswer {
  method: string;
  response: number[];
  chance: number;
  right: number;
}

export interface ReditResult {
  /** `zero_gradients` is a share of the first 50 steps. */
  methods: PerSeed<"accuracy" | "zero_gradients">[];
  answers: PolicyAnswer[];
}

export interface RepoResult {
  methods: PerSeed<"reward" | "cost" | "unsafe">[];
  /** For each seed, the Lagrangian's reward at RePO's unsafe share, if its runs lie on both sides of that. */
  equally_safe_reward: Measured[];
  /** The best reward of a policy that is always safe. */
  safe_optimum: Measured;
  answers: PolicyAnswer[];
}

export interface AlignmentResult {
  methods: PerSeed<"score" | "sevens">[];
  /** For each seed, if the pool has both sources. */
  auc: Measured[];
  answers: PolicyAnswer[];
}

export interface JudgedAnswer {
  text: string;
  feasible: boolean;
  objective: Measured;
}

export interface FoarlResult {
  /** Of one sample and of the best of N. A gap is of the feasible answers alone. */
  methods: PerSeed<"feasible" | "gap" | "best_feasible" | "best_gap">[];
  heuristic_gap: Measured[];
  /** To the spec's `instance`. `own` is the spec's `answer`. */
  answers: { samples: JudgedAnswer[]; best: JudgedAnswer; optimum: JudgedAnswer; own: JudgedAnswer | null };
}

export interface TyrResult {
  /** Sublayers are listed as attention, then MLP, block by block. */
  dense: { perplexity: Measured; weights: number; units: number[] };
  /** With a number for each seed, and the first seed's `curve` of sparsities and perplexities. */
  methods: { method: string; perplexity: Measured[]; weights: number[]; curve: [number, Measured][] }[];
  /** The units that the search took from each sublayer. */
  removed: number[];
  /** The winner's, in each generation. */
  kl: Measured[];
  yours: { removed: number[]; perplexity: Measured };
}

export interface TestedText {
  text: string;
  tokens: number[];
  /** Under the unmarked model, after the prompt. */
  perplexity: Measured;
  selected: number;
  green: number;
  z: number;
  p: number;
  flagged: boolean;
}

export interface WatermarkResult {
  paragraph: TestedText;
  detector: TestedText & { other_key_z: number };
  training: Record<"quality_loss" | "detection_loss" | "alpha", Measured[]>;
  /** This and the methods' lists have a number for each seed. */
  unmarked_perplexity: Measured[];
  methods: ({ method: string; curve: { delta: number; z: number[]; perplexity: Measured[] }[] } & Record<
    "z" | "perplexity" | "marked" | "flagged" | "detected_at_two_percent" | "false_positives" | "real_z",
    Measured[]
  >)[];
}
