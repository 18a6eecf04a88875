/** The wasm stepper as a `Stepper`, and a schedule's rates. */

import type * as errors from "../error.js";
import * as api from "../runtime/full.js";
import type { Stepper, StepperOptions } from "../stepper.js";
import type { RunSpec, ScheduleSpec } from "../types.js";

type Errors = typeof errors;

function whole(value: number, name: string, most: number, { inputError }: Errors): number {
  if (Number.isInteger(value) && value >= 0 && value <= most) return value;
  throw inputError(`Expected a whole number from 0 to ${most}, not ${value}.`, name);
}

export function createStepper(run: RunSpec, { start, steps, seed = 0 }: StepperOptions, errors: Errors): Stepper {
  const { guarded, toJson } = errors;
  const budget = whole(steps, "steps", 2 ** 31, errors);
  const wholeSeed = whole(seed, "seed", Number.MAX_SAFE_INTEGER, errors);
  const inner = guarded(() => new api.Stepper(toJson(run), Float64Array.from(start), budget, wholeSeed));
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
    get warning() {
      return inner.warning();
    },
    free: () => inner.free(),
  };
}

export function scheduleRates(schedule: ScheduleSpec, lr: number, steps: number, errors: Errors): Float64Array {
  if (!Number.isFinite(lr)) throw errors.inputError(`Expected a finite number, not ${lr}.`, "lr");
  return errors.guarded(() => api.rates(errors.toJson(schedule), lr, whole(steps, "steps", 10_000_000, errors)));
}
