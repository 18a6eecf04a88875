/** What comes along when the reader goes from the race to the map or back, or to the comparison. */

import type { LandscapeSpec, Spec, SweepSpec } from "../talweg.js";

type Run = NonNullable<SweepSpec["run"]>;
export type OnLandscape = LandscapeSpec | SweepSpec;

export function isOnLandscape(spec: Spec | undefined): spec is OnLandscape {
  return spec?.lab === "landscape" || spec?.lab === "sweep";
}

function runsOf(spec: OnLandscape): Run[] {
  return spec.lab === "sweep" ? [spec.run ?? {}] : (spec.runs ?? []);
}

function isTyped(run: Run): boolean {
  return run.optimizer === "custom" || run.schedule?.kind === "custom";
}

/** The map's typed run takes the place of the race's first, and the race's others stay. */
function raceRuns(typed: Run | undefined, earlier: Run[]): Run[] {
  if (!typed) return earlier;
  const index = earlier.findIndex(isTyped);
  return index < 0 ? [typed, ...earlier.slice(0, 3)] : earlier.with(index, typed);
}

/** The other lab's spec for the landscape and the typed run of `from`. `race` is the race that the reader last left. */
export function carried(from: OnLandscape, race: OnLandscape | undefined): Spec {
  const { preset, formula, goal, constraints, constants, noise, seed, start = [], bounds } = from;
  // A map needs two coordinates.
  const view = start.length > 1 ? { start, bounds } : {};
  const landscape = { preset, formula, goal, constraints, constants, noise, seed, ...view };
  const typed = runsOf(from).find(isTyped);
  if (from.lab !== "sweep") return { lab: "sweep", ...landscape, run: typed };

  // The rates of built-in optimizers suit only the formula that they were chosen for.
  const earlier = race ? runsOf(race).filter((run) => race.formula === formula || isTyped(run)) : [];
  const runs = raceRuns(typed, earlier);
  return { lab: "landscape", ...landscape, runs: runs.length > 0 ? runs : undefined };
}

/** The comparison with the typed rule of `from` in first place, if it has one. `last` is the one that the reader left. */
export function comparisonFor(from: Spec | undefined, last: Spec | undefined): Spec | undefined {
  const runs = from?.lab === "training" ? ((from.runs ?? []) as Run[]) : isOnLandscape(from) ? runsOf(from) : [];
  const typed = runs.find(({ optimizer }) => optimizer === "custom");
  if (!typed) return last;

  // The comparison tunes the rate, and has problems of many shapes. New rivals get the rule's own schedule.
  const { lr: _lr, shapes: _shapes, ...own } = typed;
  const rivals = ["adamw", "momentum"].map((optimizer) => ({ optimizer, weight_decay: 0, schedule: own.schedule }));
  const earlier = last?.lab === "compare" ? last : { lab: "compare", runs: rivals };
  return { ...earlier, runs: raceRuns(own, (earlier.runs ?? []) as Run[]) } as Spec;
}
