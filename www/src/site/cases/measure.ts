/** What the benchmark's cases share. */

import { run } from "../../talweg.js";

export interface Table {
  title: string;
  columns: string[];
  rows: string[][];
}

export type Case = () => Promise<Table[]>;
export type Backend = "cpu" | "gpu";

export function quantile(values: number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  const place = share * (values.length - 1);
  const [below = Number.NaN, above = below] = sorted.slice(Math.floor(place));
  return below + (above - below) * (place % 1);
}

export const median = (values: number[]): number => quantile(values, 0.5);

export const digits = (value: number): string => value.toLocaleString("en", { maximumSignificantDigits: 3 });

export const ms = (milliseconds: number): string => `${digits(milliseconds)} ms`;

export async function timed(work: () => unknown): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

/** The times of `count` runs, one after another. */
export async function repeated(count: number, work: (round: number) => unknown): Promise<number[]> {
  const times = [];
  for (let round = 0; round < count; round++) times.push(await timed(() => work(round)));
  return times;
}

/** The backends that there are here, each with the name of what it runs on. */
export async function backends(): Promise<[Backend, string][]> {
  const probe = await run({ lab: "sweep", preset: "quick", backend: "gpu" }).catch(() => undefined);
  const cpu: [Backend, string] = ["cpu", "the CPU"];
  return probe ? [["gpu", probe.compute[0]?.detail ?? "the GPU"], cpu] : [cpu];
}

/** Does `work` while a lab is open. A worker ends soon after its last lab, and its start would otherwise be timed. */
export async function withLab<T>(
  spec: object,
  work: (lab: HTMLElementTagNameMap["talweg-lab"]) => Promise<T>,
): Promise<T> {
  await customElements.whenDefined("talweg-lab");
  const lab = document.createElement("talweg-lab");
  lab.setAttribute("autoplay", "false");
  lab.setAttribute("spec", JSON.stringify(spec));
  document.querySelector("#stage")?.append(lab);
  lab.scrollIntoView();
  try {
    await lab.settled();
    await nextFrame();
    return await work(lab);
  } finally {
    lab.remove();
  }
}

/** Resolves once the next frame's own work is done. */
export function nextFrame(): Promise<void> {
  return new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
}
