/** Times several ways to compute the same numbers, and checks that they do. */

import { digits, median, ms, timed } from "./measure.js";

const ROUNDS = 9;
/** In milliseconds. A slow rival sits out all but three rounds, and a very slow one all but the first. */
const SLOW = 500;
const VERY_SLOW = 10_000;
const LEAST_AGREEMENT = 0.99;

export const RACE_COLUMNS = ["Who", "Median", "Over Talweg's", "First run, with compiling", "Answers that agree"];

/** Gives the final loss of every run, row by row. Uploading and reading back are part of it. */
export type Sweep = () => Promise<ArrayLike<number>>;

export interface Entrant {
  name: string;
  prepare(): Promise<Sweep>;
}

function takesPart(times: number[]): boolean {
  return times.length === 0 || median(times) < (times.length < 3 ? VERY_SLOW : SLOW);
}

/** The first entrant is the one that the others are compared with. They take turns, so that a busy moment hits all alike. */
export async function race(entrants: Entrant[], exact: ArrayLike<number>, tolerance: number): Promise<string[][]> {
  const entries = [];
  for (const { name, prepare } of entrants) {
    const began = performance.now();
    const sweep = await prepare();
    const found = Array.from(await sweep());
    const first = performance.now() - began;
    const agrees = (value: number, cell: number): boolean =>
      Math.abs(value - (exact[cell] ?? 0)) <= tolerance * (0.01 + Math.abs(value));
    const agreement = found.filter(agrees).length / exact.length;
    if (agreement < LEAST_AGREEMENT) throw new Error(`${name} agrees on only ${digits(100 * agreement)}% of the runs.`);
    entries.push({ name, sweep, first, agreement, times: [] as number[] });
  }
  for (let round = 0; round < ROUNDS; round++) {
    for (const { sweep, times } of entries.filter(({ times }) => takesPart(times))) times.push(await timed(sweep));
  }
  const own = median(entries[0]?.times ?? []);
  return entries.map(({ name, first, agreement, times }) => [
    name,
    ms(median(times)),
    `${digits(median(times) / own)}×`,
    ms(first),
    `${(100 * agreement).toFixed(2)}%`,
  ]);
}
