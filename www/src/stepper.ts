import { guarded, inputError, toJson } from "./error.js";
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
  /** Frees its memory now, without waiting for the garbage collector. */
  free(): void;
}

function whole(value: number, name: string, most: number): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw inputError(`Expected a whole number from 0 to ${most}, not ${value}.`, name);
}

/** `run` is an entry of a spec's `runs`: any first-order optimizer, with any schedule. */
export async function stepper(run: RunSpec, { start, steps, seed = 0 }: StepperOptions): Promise<Stepper> {
  const { api } = await load.full();
  const budget = whole(steps, "steps", 2 ** 31);
  const inner = guarded(
    () => new api.Stepper(toJson(run), Float64Array.from(start), budget, whole(seed, "seed", Number.MAX_SAFE_INTEGER)),
  );
  return {
    ask: () => inner.ask(),
    tell: (gradient, loss) => guarded(() => inner.tell(Float64Array.from(gradient), loss)),
    get x() {
      return inner.x();
    },
    get step() {
      return inner.step();
    },
    get lr() {
      return inner.lr();
    },
    get done() {
      return inner.isDone();
    },
    free: () => inner.free(),
  };
}

/** The rate of each step of a schedule whose peak is `lr`. */
export async function rates(
  schedule: ScheduleSpec,
  { lr, steps }: { lr: number; steps: number },
): Promise<Float64Array> {
  const { api } = await load.full();
  if (!Number.isFinite(lr)) throw inputError(`Expected a finite number, not ${lr}.`, "lr");
  return guarded(() => api.rates(toJson(schedule), lr, whole(steps, "steps", 10_000_000)));
}
