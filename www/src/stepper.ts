import * as errors from "./error.js";
import { load } from "./runtime/modules.js";
import type { RunSpec, ScheduleSpec } from "./types.js";

export interface StepperOptions {
  start: ArrayLike<number>;
  /** The budget that the schedule spans. */
  steps: number;
  /** For the rules that draw random numbers. */
  seed?: number;
}

/** An optimizer driven with your own gradients: evaluate at `ask()`, then `tell` what you found. */
export interface Stepper {
  /** The point whose gradient is wanted. Some methods ask about more than one point per step. */
  ask(): Float64Array;
  /** Returns whether that completed a step. Only adaptive steps and rules that call `loss` need the loss. */
  tell(gradient: ArrayLike<number>, loss?: number): boolean;
  readonly x: Float64Array;
  readonly step: number;
  /** The scheduled rate of the next step. */
  readonly lr: number;
  /** The budget is used up, or a typed rule has stopped. */
  readonly done: boolean;
  /** Names the first step so far at which the scheduled rate was negative or not finite. */
  readonly warning?: string | undefined;
  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void;
}

/** `run` is an entry of a spec's `runs`: any first-order optimizer, with any schedule. */
export async function stepper(run: RunSpec, options: StepperOptions): Promise<Stepper> {
  return (await load.full()).createStepper(run, options, errors);
}

/** The rate of each step of a schedule whose peak is `lr`. */
export async function rates(
  schedule: ScheduleSpec,
  { lr, steps }: { lr: number; steps: number },
): Promise<Float64Array> {
  return (await load.full()).scheduleRates(schedule, lr, steps, errors);
}
