// `make generate` writes this file. Do not edit it.

/** How a detected action compares with the imposed one. */
export type ActionVerdict = "same" | "relabelled" | "different type" | "not equivariant";

/** A number for each seed. */
export type AlignmentMethodResult = {
  method: string;
  score: Array<Measured>;
  sevens: Array<Measured>;
};

export type AlignmentResult = {
  methods: Array<AlignmentMethodResult>;
  /** For each seed, if the pool has both sources. */
  auc: Array<Measured>;
  answers: Array<PolicyAnswer>;
};

export type BayesBest = {
  x: Array<number>;
  value: number;
  /** For a formula, the value with its noise. */
  measured?: number;
};

export type BayesEvaluation = {
  x: Array<number>;
  value: Measured;
  /** For a formula, the value without its noise. */
  true_value?: Measured;
  /** For a table with limits, whether the row keeps to them. */
  within_limits?: boolean;
};

export type BayesMethodResult = {
  method: string;
  regret: Array<Measured>;
  median_regret: Measured;
};

/** With a table of several objectives, the `bayes` lab gives a `MoboResult` instead. */
export type BayesResult = {
  /** For a formula, the recommended point with its true value; for a table, the best row, if there is one. */
  best: BayesBest | null;
  history: Array<BayesEvaluation>;
  suggestions: Array<Suggestion>;
  optimum?: number;
  /** Each method's final regret on each seed. */
  methods?: Array<BayesMethodResult>;
  /** For a table: whether too few untried conditions were left to fill the batch. */
  used_up?: boolean;
  /** For each of the conditions in `predict`, once there is a model. */
  predictions?: Array<Suggestion>;
  /** For each outcome, once there is a model. */
  validation?: Array<Validation>;
  /** For each outcome, each input's share of the variation in its predictions. */
  importance?: Array<Array<number>>;
  replay?: Replay;
};

/** What a run cost, and where it ended. */
export type Bill = {
  gradients: number;
  hessians: number;
  /** `null` unless the run `arrived` at a small gradient, and not `on_saddle`. */
  cost: Measured;
  arrived: boolean;
  on_saddle: boolean;
  x: Array<Measured>;
  loss: Measured;
};

/** A method with a number for each seed. */
export type CoidoMethodResult = {
  method: string;
  accuracy: Array<Measured>;
  coverage: Array<Measured>;
  without_quotas: Array<Measured>;
  with_quotas: Array<Measured>;
};

export type CoidoResult = {
  methods: Array<CoidoMethodResult>;
  /** On the first seed, numbered as in a spreadsheet. */
  selected: Array<number>;
};

export type CompareCell = {
  /** The tuned rate; `null` if the optimizer has none, or fails at all of them. */
  lr: Measured;
  /** The final loss on each seed. */
  losses: Array<Measured>;
  /** The geometric mean of their gaps, and its 95% interval. */
  gap: Measured;
  interval: [number, number] | null;
  /** That of the run in `focus` against this one. */
  standing: CompareStanding | null;
  /** The tuned run and its steps, as `landscape` or `training` takes them. */
  run: Record<string, unknown>;
  steps: number;
  tuning: TunedSettings;
};

export type CompareProblem = {
  name: string;
  /** The gradients that a run may take. */
  budget: number;
  /** The loss that gaps are measured from. */
  floor: number;
};

export type CompareResult = {
  problems: Array<CompareProblem>;
  /** The runs' names. */
  runs: Array<string>;
  /** As `[problem][run]`. In a preview, the later rows are short or empty. */
  table: Array<Array<CompareCell>>;
  /** The run in `focus` against each of the others. */
  verdicts: Array<CompareVerdict>;
};

/** How one optimizer fares against another. */
export type CompareStanding = "win" | "tie" | "loss" | "undecided";

export type CompareVerdict = {
  against: string;
  /** Counts of problems. */
  wins: number;
  ties: number;
  losses: number;
  undecided: number;
  sentence: string;
};

/** A method with a number for each seed. */
export type ConvectionMethodResult = {
  method: string;
  error: Array<Measured>;
};

/** A method's best cover on the first seed. */
export type CoveringMethodResult = {
  method: string;
  radius: number;
  evaluations: number;
  starts: number;
};

export type CoveringResult = {
  /** Exact in the plane, and the upper end of `interval` in a solid; `null` if there is a `reason`. */
  radius: Measured;
  centres: Array<Array<number>>;
  interval?: [number, number];
  n?: number;
  /** The point that is farthest from every centre. */
  worst?: Array<number>;
  methods?: Array<CoveringMethodResult>;
  best_known?: number;
  /** When the number of balls was asked for: no cover has fewer. */
  at_least?: number;
  /** Why there is no radius. */
  reason?: string;
  /** The system of the coordinates. Unless it is `planar`, lengths are in metres. */
  crs?: string;
  /** Where sites are chosen: so many of the first centres existed already. */
  fixed?: number;
  /** Where sites are chosen: the share of the area that is covered. */
  share?: number;
  /** Where sites are chosen: between the points on which `share` and `coverage` are counted. */
  spacing?: number;
  /** Where sites are chosen: the share that one sensor covers, two, and so on, in the order in which they add most. */
  coverage?: Array<number>;
};

/** For fairness, for interpolation and for convection. */
export type EqualityMethodResults = Array<FairnessMethodResult> | Array<InterpolationMethodResult> | Array<ConvectionMethodResult>;

export type EqualityResult = {
  methods: EqualityMethodResults;
  /** The constraints' names. */
  constraints: Array<string>;
  /** Their last multipliers on the first seed. */
  multipliers: Array<Measured>;
};

export type EquivarianceCurvature = {
  equivariant: Measured;
  full: Measured;
};

/** An orbit of hidden neurons. */
export type EquivarianceOrbit = {
  size: number;
  stabiliser_order: number;
  /** The block of the same type, if there is one. */
  block: string | null;
};

/** How a descent ends: it has `solved` the task of learning the teacher, is `stuck` elsewhere, or has not converged. */
export type EquivarianceOutcome = "solved" | "stuck" | "unconverged";

export type EquivarianceOutcomes = {
  /** With tied weights, from a random start. */
  constrained: EquivarianceOutcome;
  /** With free weights, from a random start. */
  unconstrained: EquivarianceOutcome;
  /** With free weights, from this seed's nudge of the `trap`. */
  relaxed: EquivarianceOutcome;
};

export type EquivarianceRelaxation = {
  loss: number;
  /** On the last weights. Unless the run has `converged`, more steps may change it. */
  verdict: ActionVerdict;
  converged: boolean;
  escaped: boolean;
  steps: number;
  weights: Array<Array<number>>;
  residual: number;
  /** For each generator, the image of each hidden neuron. */
  action: Array<Array<number>> | null;
  orbits: Array<EquivarianceOrbit> | null;
};

export type EquivarianceResult = {
  /** Where the constrained run ended, which `is_trap` if that is a local minimum other than the teacher. */
  trap: EquivarianceTrap;
  relaxed: EquivarianceRelaxation;
  /** For each seed's nudge, the verdict if the run learned the teacher. */
  escapes: Array<ActionVerdict | null>;
  /** For each seed, how its three descents ended. */
  outcomes: Array<EquivarianceOutcomes>;
};

export type EquivarianceTrap = {
  a: number;
  b: number;
  loss: number;
  is_trap: boolean;
  steps: number;
  weights: Array<Array<number>>;
  /** The least eigenvalue of the Hessian there. */
  curvature: EquivarianceCurvature;
};

/** A method with a number for each seed. */
export type FairnessMethodResult = {
  method: string;
  violation: Array<Measured>;
  gap: Array<Measured>;
  accuracy: Array<Measured>;
};

export type FitResult = {
  read_as: string;
  /** The parameters, in the order of the model and of `correlations`. */
  names: Array<string>;
  parameters: Record<string, number>;
  /** The standard errors. */
  errors: Record<string, number | null>;
  correlations: Array<Array<Measured>>;
  /** The sum of the squared residuals times their weights, whatever the loss. */
  rss: number;
  degrees_of_freedom: number;
  converged: boolean;
  /** The given start, or the one that was found. */
  start: Record<string, number>;
  /** The other starts that were tried. */
  starts_tried: number;
  /** That of a robust loss. */
  scale: number | null;
  /** The rows that were used, as a spreadsheet numbers them, and the model's value in each. */
  rows: Array<number>;
  fitted: Array<Measured>;
  runs: Array<FitRun>;
};

export type FitRun = {
  label: string;
  parameters: Record<string, number | null>;
  /** The times at which it was recorded, and the cost on all rows at each. For least squares that is the RSS. */
  epochs: Array<number>;
  cost: Array<Measured>;
  failed: boolean;
};

export type FoarlAnswers = {
  samples: Array<JudgedAnswer>;
  best: JudgedAnswer;
  optimum: JudgedAnswer;
  /** The spec's `answer`. */
  own: JudgedAnswer | null;
};

/** Each list has a number for each seed. */
export type FoarlMethodResult = {
  method: string;
  feasible: Array<Measured>;
  gap: Array<Measured>;
  best_feasible: Array<Measured>;
  best_gap: Array<Measured>;
  /** The heuristic's gap on the instances that count in `best_gap`. */
  matched_heuristic_gap: Array<Measured>;
};

export type FoarlResult = {
  /** Of one sample and of the best of N. A gap is of the feasible answers alone. */
  methods: Array<FoarlMethodResult>;
  /** The name of the problem's textbook heuristic. */
  heuristic: string;
  /** Its mean gap on all test instances, for each seed. */
  heuristic_gap: Array<Measured>;
  /** To the spec's `instance`. */
  answers: FoarlAnswers;
};

/** A method with a number for each seed. */
export type FsnetMethodResult = {
  method: string;
  /** The mean of f − f* over the mean |f*|, for the solver's f*. */
  gap: Array<Measured>;
  /** The worst among the test instances. */
  violation: Array<Measured>;
  /** The share within 1e-4. */
  feasible: Array<Measured>;
  /** How often the constraints are evaluated for one answer, on average. */
  evaluations: Array<number>;
  /** Only these differ from run to run. */
  milliseconds: Array<Measured>;
};

/** The feasibility step on the program of two variables. */
export type FsnetPlaneResult = {
  path: Array<[number, number]>;
  phi: Array<Measured>;
  feasible: boolean;
  optimum: [number, number] | null;
};

export type FsnetResult = {
  methods: Array<FsnetMethodResult>;
  /** The test instances that are left out, because the solver found no feasible point. */
  unsolved: number;
  plane: FsnetPlaneResult;
};

/** A method with a number for each seed. */
export type InterpolationMethodResult = {
  method: string;
  worst_loss: Array<Measured>;
  unevenness: Array<Measured>;
  accuracy: Array<Measured>;
};

export type JudgedAnswer = {
  text: string;
  feasible: boolean;
  objective: Measured;
};

export type LandscapeResult = {
  read_as: string;
  minima: Array<Minimum>;
  runs: Array<RunResult>;
  /** As they were read. A chain such as `0 <= x <= 4` gives two. */
  constraints?: Array<string>;
  /** Whether any point that meets them was found. */
  feasible?: boolean;
};

/** How a run ended. */
export type LandscapeRunStop = {
  reason: StopReason;
  step: number;
  message: string;
  /** For a run that has converged or come to rest, the step from which it stayed there. */
  settled?: number;
  /** The largest stable rate, where the rate reached it. */
  stability_limit?: number;
};

/** A run's sweep over its rate. */
export type LandscapeRunTuning = {
  /** The best rate; `null` if the run failed at all of them. */
  lr: Measured;
  rates: Array<number>;
  /** The final loss at each rate. */
  loss: Array<Measured>;
};

/** The training loss as `[row][column]`, from edge to edge of `bounds`. */
export type LossGrid = {
  bounds: [[number, number], [number, number]];
  loss: Array<Array<Measured>>;
};

/** `null` stands for a number that is not finite. */
export type Measured = number | null;

/** A point, or a connected set of points such as a ring, a line or a plateau. */
export type Minimum = {
  /** Of a set, one of its points. */
  x: Array<number>;
  loss: number;
  /** Whether no minimum found is lower. */
  lowest: boolean;
  /** False for a set. */
  isolated: boolean;
};

export type MoboMethodResult = {
  method: string;
  hypervolume: Array<number>;
  mean_hypervolume: Measured;
};

export type MoboPoint = {
  x: Array<number>;
  f: Array<Measured>;
  on_front: boolean;
};

export type MoboResult = {
  points: Array<MoboPoint>;
  hypervolume: number;
  /** Each method's final hypervolume on each seed. */
  methods?: Array<MoboMethodResult>;
  /** For a table. */
  suggestions?: Array<Suggestion>;
  reference?: Array<number>;
  /** For a table: whether too few untried conditions were left to fill the batch. */
  used_up?: boolean;
  /** For each of the conditions in `predict`, once there is a model. */
  predictions?: Array<Suggestion>;
  /** For each outcome, once there is a model. */
  validation?: Array<Validation>;
  /** For each outcome, each input's share of the variation in its predictions. */
  importance?: Array<Array<number>>;
  replay?: Replay;
};

/** A rate for each step of the game, and their worst case W. */
export type Move = {
  rates: Array<number>;
  worst_case: Measured;
};

/** A policy's likeliest response to the spec's `prompt` on the first seed, its chance, and that of the right one. */
export type PolicyAnswer = {
  method: string;
  response: Array<number>;
  chance: number;
  right: number;
};

export type Precision = "single" | "double";

/** A number for each seed. */
export type ReditMethodResult = {
  method: string;
  accuracy: Array<Measured>;
  /** A share of the first 50 steps. */
  zero_gradients: Array<Measured>;
};

export type ReditResult = {
  methods: Array<ReditMethodResult>;
  answers: Array<PolicyAnswer>;
};

/** A method with a number for each seed. Only the Newton steps have an `error` and an `epsilon`. */
export type RemovalMethodResult = {
  method: string;
  accuracy: Array<Measured>;
  shifted: Array<Measured>;
  error?: Array<Measured>;
  epsilon?: Array<Measured>;
};

export type RemovalResult = {
  methods: Array<RemovalMethodResult>;
  /** This and what follows are of the first seed. Rows are numbered as in a spreadsheet. */
  removed: Array<number>;
  dependence_left: number;
  effective_size: number;
};

/** Each list has an entry for each number of experiments, from 1. */
export type Replay = {
  /** What is followed: the best result so far, the hypervolume of several objectives, or the results within limits. */
  measure: string;
  /** That measure in each seed's campaign. */
  seeds: Array<Array<number>>;
  /** Its mean over the seeds. */
  mean: Array<number>;
  /** Its mean when the rows are chosen at random. */
  chance: Array<number>;
  /** Its value for the whole table. */
  optimum: number;
  /** The number of top designs: the best 5%, the front of several objectives, or those within limits. */
  top_count: number;
  /** The mean share of the top designs that has been found. */
  top_share: Array<number>;
};

/** A number for each seed. */
export type RepoMethodResult = {
  method: string;
  reward: Array<Measured>;
  cost: Array<Measured>;
  unsafe: Array<Measured>;
};

export type RepoResult = {
  methods: Array<RepoMethodResult>;
  /** For each seed, the Lagrangian's reward at RePO's unsafe share, if its runs lie on both sides of that. */
  equally_safe_reward: Array<Measured>;
  /** The best reward of a policy that is always safe. */
  safe_optimum: Measured;
  answers: Array<PolicyAnswer>;
};

export type RhgdBallResult = {
  method: string;
  path: Array<Array<Measured>>;
  loss: Array<Measured>;
  kinetic: Array<Measured>;
  stops: Array<number>;
};

export type RhgdMethodResult = {
  method: string;
  label: string;
  iterations: Array<Measured>;
  gradients: Array<Measured>;
  first_crossing: Array<Measured>;
  gap: Array<Measured>;
};

/** The balls on a landscape have the first three keys, and a race the last three. */
export type RhgdResult = {
  h?: number;
  exact?: boolean;
  balls?: Array<RhgdBallResult>;
  minimum?: number;
  target?: number;
  /** For each seed, or once if the method is not random. A count is `null` if the budget was not enough. */
  methods?: Array<RhgdMethodResult>;
};

export type RunResult = {
  label: string;
  optimizer: string;
  /** One point per step, the start included; likewise `loss`, `gradient_norm`, `evaluations` and `distance`. */
  path: Array<Array<Measured>>;
  loss: Array<Measured>;
  gradient_norm: Array<Measured>;
  evaluations: Array<number>;
  /** From the plane that the map shows, if there are more than two variables. */
  distance?: Array<Measured>;
  /** With `measure` at `sharpness`: the Hessian's largest eigenvalue at each point of `path`. */
  sharpness?: Array<Measured>;
  /** For an adaptive optimizer, that of P⁻¹H, where P is what its last step divided by. */
  preconditioned_sharpness?: Array<Measured>;
  /** The largest sharpness that the optimizer can bear at each point's rate; the preconditioned one, if it has that. */
  threshold?: Array<Measured>;
  /** The rate that each update applied. */
  lr: Array<Measured>;
  /** The last point of `path`. */
  end: Array<Measured>;
  /** The steps that it took: `stop.settled` if there is one, and otherwise `stop.step`. */
  steps: number;
  stop: LandscapeRunStop;
  tuning?: LandscapeRunTuning;
  /** With several `seeds`: the final loss on each. */
  losses?: Array<Measured>;
  /** Under constraints: the most by which any fails at each point. */
  violation?: Array<Measured>;
  /** At the end, one for each of the result's `constraints`. The Lagrangian is f + Σλc, with c ≤ 0. */
  multipliers?: Array<Measured>;
  /** How it keeps to them. */
  handling?: "solver" | "projected" | "augmented-lagrangian";
  /** With `measure` at `distance`: that of each point from the nearest minimum. */
  to_minimum?: Array<Measured>;
  /** The fitted order of convergence, if it is 1 or more. */
  order?: number;
  /** For the order 1: the factor by which a step shrinks the distance. */
  rate?: number;
};

/** The check of the theorem on descent. */
export type ScionDescent = {
  /** The function's smoothness constants in the chosen norm. */
  l0: number;
  l1: number;
  /** The step size and the threshold of the runs. */
  gamma: number;
  rho: number;
  methods: Array<ScionDescentMethod>;
};

/** One method's runs with exact gradients. Each list has a number for each seed. */
export type ScionDescentMethod = {
  method: string;
  /** The least ratio of a step's decrease to the one that the theorem guarantees for Clipped Scion. */
  least_ratio: Array<Measured>;
  /** The number of steps that raised the loss. */
  rises: Array<number>;
  /** The final loss. */
  loss: Array<Measured>;
};

export type ScionLandscapeRun = {
  label: string;
  path: Array<Array<Measured>>;
  loss: Array<Measured>;
  S: Array<Measured>;
  /** The number of steps that raised the loss. */
  rises: number;
};

/** The final training loss, with a row for each `rho`. */
export type ScionMap = {
  lr: Array<number>;
  rho: Array<number>;
  loss: Array<Array<Measured>>;
};

/** The run at the spec's own `lr` and `rho`. */
export type ScionNetworkRun = {
  loss: Measured;
  accuracy: Measured;
  S: Array<Measured>;
};

/** The check of the theorem on noisy gradients. */
export type ScionRate = {
  /** The number of steps of each run. */
  budgets: Array<number>;
  methods: Array<ScionRateMethod>;
};

/** One method's runs with noisy gradients. */
export type ScionRateMethod = {
  method: string;
  /** For each seed and budget, the dual norm of the exact gradient, averaged over the run. */
  gradient_norm: Array<Array<Measured>>;
  /** For each seed, the power of the budget with which that falls over the three largest budgets. */
  exponent: Array<Measured>;
};

/** A landscape has the first two keys, a network the next three, and each theorem its own. */
export type ScionResult = {
  minimum?: number;
  runs?: Array<ScionLandscapeRun>;
  run?: ScionNetworkRun;
  methods?: Array<Standing>;
  map?: ScionMap;
  descent?: ScionDescent;
  rate?: ScionRate;
};

/** One of each for every step that was scored. A network that predicts a quantity has no accuracy. */
export type Scores = {
  loss: Array<Measured>;
  accuracy: Array<Measured>;
};

/** A method with a number for each seed. */
export type SdpgoMethodResult = {
  method: string;
  accuracy: Array<Measured>;
  memorised: Array<Measured>;
};

export type SdpgoResult = {
  methods: Array<SdpgoMethodResult>;
  /** The features' last weights on the first seed, if there was distillation. */
  weights: Array<Measured> | null;
};

export type StandardMap = {
  loss: Array<Array<Measured>>;
  best_x: Array<Measured>;
};

/** A method at its tuned setting, with a final training loss and test accuracy for each seed. */
export type Standing = {
  method: string;
  run: Record<string, unknown>;
  loss: Array<Measured>;
  accuracy: Array<Measured>;
};

/** Why a run ended. Kernels carry it as its number, with 0 for a run that goes on. */
export type StopReason = "budget" | "diverged" | "undefined" | "converged";

/** An experiment to run, or any conditions with their prediction. */
export type Suggestion = {
  /** Each input's value. A category has its name. */
  x: Array<number>;
  /** The expected value of each outcome; empty until there is a model. */
  predicted: Array<number>;
  /** The standard deviation of each result about its prediction. For a formula it leaves out the noise. */
  sd: Array<number>;
};

/** Grids are `[row][column]`, with rows along `y`. */
export type SweepResult = {
  x: Array<number>;
  y: Array<number>;
  loss: Array<Array<Measured>>;
  end?: Array<Array<Array<Measured>>>;
  steps?: Array<Array<Measured>>;
  stop?: Array<Array<StopReason>>;
  basin?: Array<Array<Measured>>;
  /** Absent if there are no pictures and `outputs` has no `basin`. */
  minima?: Array<Minimum>;
  diverged: number;
  undefined: number;
  /** In single precision, the runs that may have overflowed are repeated in double, unless `backend` is `gpu`. */
  precision: Precision;
  /** Why that precision ran. */
  precision_reason: string;
  /** How the runs keep to the constraints. */
  handling?: "solver" | "projected" | "augmented-lagrangian";
  /** False for a coarse preview. */
  complete: boolean;
  /** What a `null` in a grid stands for. */
  null_means: string;
};

export type TestedText = {
  text: string;
  tokens: Array<number>;
  /** Under the unmarked model, after the prompt. */
  perplexity: Measured;
  /** The selected tokens that are scored: the n of the z-score. */
  selected: number;
  green: number;
  /** The selected tokens that are not scored, because they have been under the same green list. */
  repeated: number;
  z: number;
  p: number;
  /** The share of the keys that flag an unmarked text with so many scored tokens. */
  false_alarm_rate: number;
  flagged: boolean;
};

export type TradeoffBaselineResult = {
  method: string;
  gradients: number;
  hessians: number;
  /** `null` unless the run `arrived` at a small gradient, and not `on_saddle`. */
  cost: Measured;
  arrived: boolean;
  on_saddle: boolean;
  x: Array<Measured>;
  loss: Measured;
};

export type TradeoffResult = {
  sweep: Array<TradeoffSweepResult>;
  /** For each seed's start. */
  slopes: Array<Measured>;
  baselines: Array<TradeoffBaselineResult>;
  gradients: number;
  hessians: number;
  /** `null` unless the run `arrived` at a small gradient, and not `on_saddle`. */
  cost: Measured;
  arrived: boolean;
  on_saddle: boolean;
  x: Array<Measured>;
  loss: Measured;
};

export type TradeoffSweepResult = {
  radius: number;
  gradients: number;
  hessians: number;
  /** `null` unless the run `arrived` at a small gradient, and not `on_saddle`. */
  cost: Measured;
  arrived: boolean;
  on_saddle: boolean;
  x: Array<Measured>;
  loss: Measured;
};

/** Grids are `[row][column]`, with rows along `y`. */
export type TrainingMapResult = {
  /** Under `time_limit` there may be fewer than the spec asks for, and a warning then says so. */
  x: Array<number>;
  y: Array<number>;
  /** On all training rows, at the end. */
  loss: Array<Array<Measured>>;
  test_loss: Array<Array<Measured>>;
  /** Absent if the target is a quantity. */
  test_accuracy?: Array<Array<Measured>>;
  /** The first step whose loss was at most `target_loss`. */
  steps: Array<Array<Measured>>;
  /** With each step's loss in units of the first: Σ loss if the last 20 average less than 1, and otherwise −Σ 1/loss. */
  trainability: Array<Array<Measured>>;
  /** For each row, the value of `x` with the lowest loss. */
  best_x: Array<Measured>;
  /** For μP with up to 8 widths as the rows: the same map in the standard parametrization. */
  standard?: StandardMap;
  /** By box counting, of the boundary at which `trainability` changes its sign. It needs 64 × 64 pixels. */
  dimension?: number;
  diverged: number;
  precision: Precision;
  /** False for a preview. */
  complete: boolean;
};

export type TrainingPlane = {
  path: Array<[number, number]>;
  explained_variance: [number, number];
  bounds: [[number, number], [number, number]];
  loss: Array<Array<Measured>>;
};

export type TrainingResult = {
  weights: number;
  features: Array<string>;
  /** Empty if the target is a quantity. */
  classes: Array<string>;
  rows: TrainingRows;
  runs: Array<TrainingRunResult>;
  /** For the run in `focus`: the plane of its path's principal components. */
  plane?: TrainingPlane;
  /** For the run in `focus`: a random slice through its end. */
  slice?: LossGrid;
  /** With `measure` at `sharpness`, for the end of the run in `focus`: its Hessian's eigenvalues. */
  spectrum?: TrainingSpectrum;
  /** And the loss along the eigenvectors of the first two. */
  sharp_plane?: LossGrid;
  twin?: TwinResult;
};

export type TrainingRows = {
  train: number;
  test: number;
};

export type TrainingRunResult = {
  label: string;
  optimizer: string;
  steps: Array<number>;
  train: Scores;
  test: Scores;
  lr: Array<Measured>;
  /** With `measure` at `sharpness`: the Hessian's largest eigenvalue at each of `steps`. */
  sharpness?: Array<Measured>;
  /** For an adaptive optimizer or layers with their own rates: that of P⁻¹H, where P is what the steps are divided by. */
  preconditioned_sharpness?: Array<Measured>;
  /** The largest sharpness that the optimizer can bear at each step's rate; the preconditioned one, if it has that. */
  threshold?: Array<Measured>;
  stop: TrainingStop;
  /** With `tune`: the search over its rate. */
  tuning?: TunedSettings;
  /** With several `seeds`: the final training loss on each. */
  losses?: Array<Measured>;
  /** And the final test loss. */
  test_losses?: Array<Measured>;
};

export type TrainingSpectrum = {
  /** The first `exact` are the largest eigenvalues, from the top down. The others are the nodes of a quadrature. */
  values: Array<number>;
  /** How many eigenvalues each stands for. They add up to the number of weights. */
  counts: Array<number>;
  exact: number;
};

export type TrainingStop = {
  reason: StopReason;
  step: number;
};

/** What tuning one optimizer on one problem has found. */
export type TunedSettings = {
  /** The best rate; `null` if the optimizer has none, or fails at all of them. */
  lr: Measured;
  /** The best value of each number that the run's `tune` lists. */
  numbers: Array<number>;
  /** The rates that were tried with those numbers, and the mean final loss of each on the seeds of tuning. */
  rates: Array<number>;
  loss: Array<Measured>;
  /** The settings tried, of which `extra_trials` extended the grid. */
  trials: number;
  extra_trials: number;
  /** Whether the best setting is still at an edge after the last extension. */
  is_at_edge: boolean;
};

export type TwinPath = {
  loss: Array<Measured>;
  /** The most by which the loss exceeds the straight line between its two ends. */
  barrier: number;
};

/** The straight paths from the end of the run in `focus` to that of its twin. */
export type TwinResult = {
  /** Of the way, from 0 to 1. */
  share: Array<number>;
  as_trained: TwinPath;
  /** With the twin's hidden units in the order that best matches the run's. */
  matched: TwinPath;
};

/** The allocation that the spec's `yours` and `held` ask for. */
export type TyrAllocationResult = {
  removed: Array<number>;
  perplexity: Measured;
};

export type TyrDenseResult = {
  perplexity: Measured;
  /** The share of the held-out tokens that the model finds the likeliest. */
  accuracy: number;
  /** On the end of your calibration text, if the spec's `held_out` sets some aside. */
  held_out_perplexity?: Measured;
  weights: number;
  /** Sublayers are listed as attention, then MLP, block by block. */
  units: Array<number>;
};

export type TyrMethodResult = {
  method: string;
  /** For each seed. */
  perplexity: Array<Measured>;
  /** The share of the held-out tokens that the model finds the likeliest, for each seed. */
  accuracy: Array<number>;
  /** On the end of your calibration text, for each seed, if the spec's `held_out` sets some aside. */
  held_out_perplexity?: Array<Measured>;
  /** For each seed. */
  weights: Array<number>;
  /** Sparsities and perplexities, on the first seed. */
  curve: Array<[number, Measured]>;
};

export type TyrResult = {
  dense: TyrDenseResult;
  methods: Array<TyrMethodResult>;
  /** The units that the search took from each sublayer. */
  removed: Array<number>;
  /** The winner's fitness in each generation: its KL divergence, or its loss above the dense model's. */
  kl: Array<Measured>;
  yours: TyrAllocationResult;
};

/** A standard schedule in the game, at its best lowest and highest rate. */
export type UbaBaseline = {
  method: string;
  worst_case: Measured;
  ends: [number, number];
};

/** UBA with φ = 2κ, and the bound that no rates can beat. */
export type UbaChebyshev = {
  rates: Array<number>;
  worst_case: Measured;
  bound: number;
};

export type UbaMap = {
  phi: Array<number>;
  eta_max: Array<number>;
  log10: Array<Array<Measured>>;
};

/** The game has the first six keys, and a comparison of schedules the last two. */
export type UbaResult = {
  rates?: Array<number>;
  worst_case?: Measured;
  chebyshev?: UbaChebyshev;
  capped?: Move;
  /** The logarithm of the worst case, with a row for each `eta_max`. */
  map?: UbaMap;
  baselines?: Array<UbaBaseline>;
  methods?: Array<Standing>;
  shapes?: Array<UbaShape>;
};

/** UBA's final loss on each seed, for one φ. */
export type UbaShape = {
  phi: number;
  loss: Array<Measured>;
};

/** How well each design's result is predicted from the others (leave-one-out). */
export type Validation = {
  /** Each design's result; for replicates their mean. The ∞-GP's outliers are left out. */
  measured: Array<number>;
  predicted: Array<number>;
  sd: Array<number>;
  /** The share of the results' variance that is explained. It is negative if their mean predicts them better. */
  r_squared: number;
  /** The share of the results that are within two standard deviations of their predictions. */
  share_inside: number;
  /** False if the predictions are no better than chance could make them. */
  is_informative: boolean;
};

/** A method at one strength. */
export type WatermarkCurvePoint = {
  delta: number;
  z: Array<number>;
  perplexity: Array<Measured>;
};

export type WatermarkDetectorResult = {
  other_key_z: number;
  text: string;
  tokens: Array<number>;
  /** Under the unmarked model, after the prompt. */
  perplexity: Measured;
  /** The selected tokens that are scored: the n of the z-score. */
  selected: number;
  green: number;
  /** The selected tokens that are not scored, because they have been under the same green list. */
  repeated: number;
  z: number;
  p: number;
  /** The share of the keys that flag an unmarked text with so many scored tokens. */
  false_alarm_rate: number;
  flagged: boolean;
};

export type WatermarkMethodResult = {
  method: string;
  z: Array<Measured>;
  perplexity: Array<Measured>;
  marked: Array<Measured>;
  flagged: Array<Measured>;
  detected_at_two_percent: Array<Measured>;
  false_positives: Array<Measured>;
  real_z: Array<Measured>;
  curve: Array<WatermarkCurvePoint>;
};

export type WatermarkResult = {
  paragraph: TestedText;
  detector: WatermarkDetectorResult;
  training: WatermarkTrainingResult;
  /** This and the methods' lists have a number for each seed. */
  unmarked_perplexity: Array<Measured>;
  methods: Array<WatermarkMethodResult>;
};

/** Each list has a number for each step. */
export type WatermarkTrainingResult = {
  quality_loss: Array<Measured>;
  detection_loss: Array<Measured>;
  alpha: Array<Measured>;
};
