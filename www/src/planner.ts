import * as errors from "./error.js";
import { load } from "./runtime/modules.js";
import type { Goal, Suggestion } from "./types.js";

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

export interface Observation {
  x: number[];
  y: number[];
}

/** Chooses experiments that you run yourself. It works on the calling thread. */
export interface Planner {
  /** The next experiments. They steer clear of those asked for earlier and not yet told. */
  ask(count?: number): Suggestion[];
  /** Records a result. The experiment need not have been suggested, and results may come in any order. */
  tell(x: ArrayLike<number>, outcomes: number | ArrayLike<number>): void;
  /** Stops waiting for a suggested experiment, such as one that failed. */
  cancel(x: ArrayLike<number>): void;
  readonly observations: Observation[];
  /** The results that no other beats in every outcome: with one outcome, the best. */
  readonly best: Observation[];
  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void;
}

export async function planner(options: PlannerOptions): Promise<Planner> {
  return (await load.methods()).createPlanner(options, errors);
}
