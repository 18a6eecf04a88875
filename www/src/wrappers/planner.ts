/** The wasm planner as a `Planner`. Like the other wrappers, it loads with its module and borrows the class of errors. */

import * as api from "#wasm/methods";
import type * as errors from "../error.js";
import type { Conditions, Planner, PlanOptions } from "../planner.js";
import type { Setting } from "../types.js";

export function createPlanner(options: PlanOptions, { guarded, inputError, toJson }: typeof errors): Planner<Setting> {
  /** A typed array would turn `null` into 0. */
  function numbers(values: number | ArrayLike<number>): Float64Array {
    const list = typeof values === "object" && values !== null ? Array.from(values) : [values];
    if (list.some((value) => typeof value !== "number"))
      throw inputError(`Expected numbers, not ${JSON.stringify(values)}.`);
    return Float64Array.from(list);
  }

  const inner = guarded(() => new api.Planner(toJson(options)));

  function point(x: Conditions<Setting>): Float64Array {
    const isObject = typeof x === "object" && x !== null;
    if (!isObject) return inner.point(toJson([x]));
    // An input may be named `length`.
    const isList = Array.isArray(x) || ("length" in x && 0 in x);
    return inner.point(toJson(isList ? Array.from(x as ArrayLike<Setting>) : x));
  }

  return {
    ask(count = 1) {
      if (!Number.isInteger(count) || count < 0 || count > 1e9)
        throw inputError(`Expected a whole number, not ${count}.`, "count");
      return JSON.parse(guarded(() => inner.ask(count)));
    },
    tell: (x, outcomes) => guarded(() => inner.tell(point(x), numbers(outcomes))),
    cancel: (x) => guarded(() => inner.cancel(point(x))),
    fail: (x) => guarded(() => inner.fail(point(x))),
    predict: (x) => JSON.parse(guarded(() => inner.predict(point(x)))),
    validate: () => JSON.parse(guarded(() => inner.validate())),
    importance: () => JSON.parse(guarded(() => inner.importance())),
    get usedUp() {
      return inner.isUsedUp();
    },
    get observations() {
      return JSON.parse(inner.observations());
    },
    get best() {
      return JSON.parse(inner.best());
    },
    free: () => inner.free(),
  };
}
