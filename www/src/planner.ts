import * as errors from "./error.js";
import { load } from "./runtime/modules.js";
import type { Aim, Goal, Setting, Suggestion, Validation, WithSettings } from "./types.js";

export interface PlannerOptions {
  /** `[low, high]` for each input. */
  bounds: number[][];
  /** A list for two to six outcomes. The default is one outcome, to be lowered. */
  goal?: Goal | Goal[];
  /** The indices of the inputs that act through their order of magnitude, and of those that are whole numbers. */
  log?: number[];
  whole?: number[];
  /** As in the `bayes` lab for one outcome, and as in `mobo-osd` for several. */
  method?: string;
  kernel?: "matern" | "rbf";
  /** False if repeating an experiment always gives the same result. */
  noisy?: boolean;
  /** Until there are this many results, suggestions only fill the space. */
  initial?: number;
  /** The worst acceptable value of each of several outcomes. */
  reference?: number[];
  seed?: number;
}

/** The options of a planner with any space and any goals. An input is referred to by its name or its index. */
export interface PlanOptions extends Omit<PlannerOptions, "bounds" | "goal" | "log" | "whole"> {
  /** The names of the inputs and of the outcomes. The defaults are x1, x2, … and y1, y2, …. */
  inputs?: string[];
  outcomes?: string[];
  /** `[low, high]` for each input, or `null` for one that `levels` or `candidates` describe. */
  bounds?: (number[] | null)[];
  /** For some inputs, the numbers or names that each can have. With one, an input is held. */
  levels?: Record<string, Setting[]>;
  /** For some inputs, the step between their values. */
  steps?: Record<string, number>;
  log?: (number | string)[];
  whole?: (number | string)[];
  /** Such as `a + b <= 10`, or `if solvent = THF then heat <= 66`. */
  constraints?: string[] | string;
  /** The conditions to choose from, as CSV text or rows, with a header. */
  candidates?: string | Setting[][];
  goal?: Aim | Aim[];
}

export interface Observation {
  x: number[];
  y: number[];
}

/** Each input's setting, in order or by name. */
export type Conditions<X extends Setting> = ArrayLike<X> | Record<string, X>;

/** Chooses experiments that you run yourself. It works on the calling thread. `X` is the type of an input's setting. */
export interface Planner<X extends Setting = number> {
  /** The next experiments. They steer clear of those asked for earlier and not yet told. See also `usedUp`. */
  ask(count?: number): WithSettings<Suggestion, X>[];
  /** Records a result. The experiment need not have been suggested, and results may come in any order. */
  tell(x: Conditions<X>, outcomes: number | ArrayLike<number>): void;
  /** Stops waiting for a suggested experiment, which may then be suggested again. */
  cancel(x: Conditions<X>): void;
  /** Stops waiting for an experiment that gave no result, and never suggests it again. */
  fail(x: Conditions<X>): void;
  /** What an experiment would give. It need not keep to the bounds or the constraints. */
  predict(x: Conditions<X>): WithSettings<Suggestion, X>;
  /** For each outcome, how well its results are predicted from each other. Empty for fewer than three conditions. */
  validate(): Validation[];
  /** For each outcome, each input's share of the variation in its predictions. */
  importance(): number[][];
  /** Whether the latest `ask` ran out of untried conditions. It then gave repeats, or without noise fewer. */
  readonly usedUp: boolean;
  readonly observations: WithSettings<Observation, X>[];
  /** Of the results within the limits, those that no other beats in every objective: with one objective, the best. */
  readonly best: WithSettings<Observation, X>[];
  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void;
}

export function planner(
  options: PlanOptions & (Required<Pick<PlanOptions, "levels">> | Required<Pick<PlanOptions, "candidates">>),
): Promise<Planner<Setting>>;
export function planner(options: PlanOptions): Promise<Planner>;
export async function planner(options: PlanOptions): Promise<Planner<Setting>> {
  return (await load.methods()).createPlanner(options, errors);
}
