/** The wasm planner as a `Planner`. Like the other wrappers, it loads with its module and borrows the class of errors. */

import * as api from "#wasm/methods";
import type * as errors from "../error.js";
import type { Planner, PlannerOptions } from "../planner.js";

export function createPlanner(options: PlannerOptions, { guarded, inputError, toJson }: typeof errors): Planner {
  /** A typed array would turn `null` into 0. */
  function numbers(values: number | ArrayLike<number>): Float64Array {
    const list = typeof values === "object" && values !== null ? Array.from(values) : [values];
    if (list.some((value) => typeof value !== "number"))
      throw inputError(`Expected numbers, not ${JSON.stringify(values)}.`);
    return Float64Array.from(list);
  }

  const inner = guarded(() => new api.Planner(toJson(options)));
  return {
    ask(count = 1) {
      if (!Number.isInteger(count) || count < 0 || count > 1e9)
        throw inputError(`Expected a whole number, not ${count}.`, "count");
      return JSON.parse(guarded(() => inner.ask(count)));
    },
    tell: (x, outcomes) => guarded(() => inner.tell(numbers(x), numbers(outcomes))),
    cancel: (x) => guarded(() => inner.cancel(numbers(x))),
    get observations() {
      return JSON.parse(inner.observations());
    },
    get best() {
      return JSON.parse(inner.best());
    },
    free: () => inner.free(),
  };
}
