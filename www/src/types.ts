/** Reports, as `run` and the element give them. The spec types are generated from the labs' declarations. */

import type {
  BayesSpec,
  ClippedScionSpec,
  CoidoSpec,
  CoveringSpec,
  DataRemovalSpec,
  EqualityConstraintsSpec,
  EquivarianceSpec,
  FoarlSpec,
  FsnetSpec,
  HessianTradeoffSpec,
  InfinityGpSpec,
  LandscapeSpec,
  LearningToWatermarkSpec,
  MoboOsdSpec,
  ReditSpec,
  RepoSpec,
  RhgdSpec,
  RobustAlignmentSpec,
  SdpgoSpec,
  SweepSpec,
  TrainingSpec,
  TyrPrunerSpec,
  UbaSpec,
} from "./generated/specs.js";
import type {
  AlignmentResult,
  BayesResult,
  CoidoResult,
  CoveringResult,
  EqualityResult,
  EquivarianceResult,
  FoarlResult,
  FsnetResult,
  MoboResult,
  ReditResult,
  RemovalResult,
  RepoResult,
  RhgdResult,
  ScionResult,
  SdpgoResult,
  TradeoffResult,
  TrainingResult,
  TyrResult,
  UbaResult,
  WatermarkResult,
} from "./results.js";

export type * from "./generated/specs.js";
export type * from "./results.js";

/** Each lab's resolved spec and its result. Some keys of a paper's lab exist only in some of its experiments. */
interface Labs {
  landscape: [Required<LandscapeSpec>, LandscapeResult];
  sweep: [Required<SweepSpec>, SweepResult];
  equivariance: [Required<EquivarianceSpec>, EquivarianceResult];
  training: [TrainingSpec, TrainingResult];
  uba: [UbaSpec, UbaResult];
  "clipped-scion": [ClippedScionSpec, ScionResult];
  rhgd: [RhgdSpec, RhgdResult];
  "hessian-tradeoff": [HessianTradeoffSpec, TradeoffResult];
  covering: [CoveringSpec, CoveringResult];
  bayes: [BayesSpec, BayesResult];
  "infinity-gp": [InfinityGpSpec, BayesResult];
  "mobo-osd": [MoboOsdSpec, MoboResult];
  fsnet: [FsnetSpec, FsnetResult];
  "equality-constraints": [EqualityConstraintsSpec, EqualityResult];
  "data-removal": [DataRemovalSpec, RemovalResult];
  sdpgo: [SdpgoSpec, SdpgoResult];
  coido: [CoidoSpec, CoidoResult];
  redit: [ReditSpec, ReditResult];
  repo: [RepoSpec, RepoResult];
  "robust-alignment": [RobustAlignmentSpec, AlignmentResult];
  foarl: [FoarlSpec, FoarlResult];
  "tyr-pruner": [Required<TyrPrunerSpec>, TyrResult];
  "learning-to-watermark": [Required<LearningToWatermarkSpec>, WatermarkResult];
}
type LabOf<S extends Spec> = Labs[S extends { lab: infer Id extends keyof Labs } ? Id : "landscape"];

export type Spec =
  | LandscapeSpec
  | SweepSpec
  | TrainingSpec
  | EquivarianceSpec
  | UbaSpec
  | ClippedScionSpec
  | RhgdSpec
  | HessianTradeoffSpec
  | CoveringSpec
  | BayesSpec
  | InfinityGpSpec
  | MoboOsdSpec
  | FsnetSpec
  | EqualityConstraintsSpec
  | DataRemovalSpec
  | SdpgoSpec
  | CoidoSpec
  | ReditSpec
  | RepoSpec
  | RobustAlignmentSpec
  | FoarlSpec
  | TyrPrunerSpec
  | LearningToWatermarkSpec;
/** Dotted paths to new values, such as `{"runs.0.lr": 0.1}`. `null` restores a default or removes a list's item. */
export type Patch = Record<string, unknown>;
/** `null` stands for a number that is not finite. */
export type Measured = number | null;
export type StopReason = "budget" | "diverged" | "undefined" | "converged";

export interface Minimum {
  x: number[];
  loss: number;
  lowest: boolean;
}

export interface RunResult {
  label: string;
  optimizer: string;
  /** One point per step, the start included; likewise `loss`, `gradient_norm`, `evaluations` and `distance`. */
  path: Measured[][];
  loss: Measured[];
  gradient_norm: Measured[];
  evaluations: number[];
  distance?: Measured[];
  /** The rate that each update applied. */
  lr: Measured[];
  stop: { reason: StopReason; step: number; message: string; stability_limit?: number };
  tuning?: { lr: Measured; rates: number[]; loss: Measured[] };
}

export interface LandscapeResult {
  read_as: string;
  minima: Minimum[];
  runs: RunResult[];
}

/** Grids are `[row][column]`, with rows along `y`. */
export interface SweepResult {
  x: number[];
  y: number[];
  loss: Measured[][];
  end?: Measured[][][];
  steps?: Measured[][];
  stop?: StopReason[][];
  basin?: Measured[][];
  /** Absent if there are no pictures and `outputs` has no `basin`. */
  minima?: Minimum[];
  diverged: number;
  undefined: number;
  /** False for a coarse preview. */
  complete: boolean;
}

export type ResultOf<S extends Spec> = LabOf<S>[1];

export interface Claim {
  claim: string;
  measured: string;
  seeds: number;
  verdict: "holds" | "ties" | "fails" | "inconclusive";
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

export interface Report<S extends Spec = Spec> {
  /** The spec with every default filled in. */
  spec: LabOf<S>[0];
  backend: "cpu" | "gpu";
  compute: Usage[];
  result: ResultOf<S>;
  figures: FigureSummary[];
  /** The last step of the figures' timeline, if they have one. */
  timeline: number | null;
  claims: Claim[];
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
  spec: Spec | undefined;
  readonly report: Report | undefined;
  readonly step: number;
  readonly playing: boolean;
  /** Changes the experiment. A patch that is refused changes nothing, and rejects. */
  patch(patch: Patch): Promise<void>;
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
