/** Covering and Bayesian optimization. */

import { type Planner, planner, run, type Spec } from "../../talweg.js";
import { backends, digits, median, ms, repeated, type Table, timed, withLab } from "./measure.js";

const SEEDS = 30;
const HARTMANN_MINIMUM = -3.322368011415512;
/** Each bump's height, sharpness and centre. */
const HARTMANN: [number, number[], number[]][] = [
  [1, [10, 3, 17, 3.5, 1.7, 8], [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886]],
  [1.2, [0.05, 10, 17, 0.1, 8, 14], [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991]],
  [3, [3, 3.5, 1.7, 10, 17, 8], [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.665]],
  [3.2, [17, 8, 0.05, 10, 0.1, 14], [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381]],
];

function hartmann(x: number[]): number {
  const exponent = (sharpness: number[], centre: number[]): number =>
    x.reduce((sum, value, axis) => sum + (sharpness[axis] ?? 0) * (value - (centre[axis] ?? 0)) ** 2, 0);
  return HARTMANN.reduce(
    (sum, [height, sharpness, centre]) => sum - height * Math.exp(-exponent(sharpness, centre)),
    0,
  );
}

export function kernels(): Promise<Table[]> {
  const covering = { lab: "covering", baselines: [], seeds: 1 };
  const bayes = { lab: "bayes", preset: "hartmann6", baselines: [], seeds: 1 };
  const specs = [
    ["Covering, 10 balls × 4 restarts", { ...covering, restarts: 4 }],
    ["Covering, 10 balls × 40 restarts", { ...covering, restarts: 40 }],
    ["LogEI, 50 evaluations", { ...bayes, evaluations: 50 }],
    ["LogEI, 160 evaluations", { ...bayes, evaluations: 160 }],
  ] as [string, Spec][];
  return withLab({ lab: "covering", preset: "quick" }, async () => {
    const places = await backends();
    const rows = specs.map(([name]) => [name]);
    for (const [index, [, spec]] of specs.entries()) {
      for (const [backend] of places) rows[index]?.push(ms(await timed(() => run({ ...spec, backend }))));
    }
    return [
      {
        title: "Whole labs, with and without their kernels",
        columns: ["One run", ...places.map(([, name]) => `On ${name}`)],
        rows,
      },
    ];
  });
}

function step(campaign: Planner): void {
  for (const { x } of campaign.ask()) campaign.tell(x, hartmann(x));
}

/** One long search on one thread, with its figures. */
async function longSearch(): Promise<Table> {
  const rows = [] as string[][];
  for (const [preset, name] of [
    ["hartmann6", "Hartmann-6"],
    ["branin", "Branin"],
  ] as const) {
    const started = performance.now();
    const report = await run({ lab: "bayes", preset, evaluations: 400, baselines: [], seeds: 1, backend: "cpu" });
    const time = performance.now() - started;
    const { methods } = report.result;
    rows.push([name, ms(time), digits(methods?.[0]?.median_regret ?? Number.NaN)]);
  }
  return { title: "LogEI for 400 evaluations, on the CPU", columns: ["Function", "Time", "Regret"], rows };
}

/** A batch from a list of candidates, in the planner alone and in the whole lab with its figures. */
async function screening(): Promise<Table> {
  const primes = [2, 3, 5, 7];
  const candidates = Array.from({ length: 5000 }, (_, index) => [
    `ligand ${index % 12}`,
    `solvent ${index % 5}`,
    ...primes.map((prime) => Math.round(1000 * ((index * Math.sqrt(prime)) % 1)) / 1000),
  ]);
  const names = ["ligand", "solvent", "a", "b", "c", "d"];
  const measure = (x: (string | number)[], index: number): number =>
    hartmann([(index % 12) / 12, (index % 5) / 5, ...x.slice(2).map(Number)]);
  const results = candidates
    .flatMap((x, index) => (index % 49 === 0 ? [{ x, y: measure(x, index) }] : []))
    .slice(0, 100);

  const alone = await repeated(5, async () => {
    const campaign = await planner({ candidates: [names, ...candidates] });
    for (const { x, y } of results) campaign.tell(x, y);
    campaign.ask(5);
    campaign.free();
  });
  const data = [[...names, "y"], ...results.map(({ x, y }) => [...x, y])];
  const list = [names, ...candidates].join("\n");
  const inLab = await repeated(5, () => run({ lab: "bayes", data, candidates: list, batch: 5, backend: "cpu" }));
  return {
    title: "A batch of 5, from 5,000 candidates and 100 results",
    columns: ["In the planner, with reading and fitting", "In the lab, with its validation and figures"],
    rows: [[ms(median(alone)), ms(median(inLab))]],
  };
}

export async function suggestions(): Promise<Table[]> {
  const bounds = Array.from({ length: 6 }, () => [0, 1]);
  const times = [] as number[];
  const regrets = [] as number[];
  for (let seed = 0; seed < SEEDS; seed++) {
    const campaign = await planner({ bounds, seed, noisy: false });
    // The planner works on this thread, which must come up for air.
    await repeated(50, () => new Promise((resolve) => setTimeout(() => resolve(step(campaign)))));
    regrets.push((campaign.best[0]?.y[0] ?? Number.NaN) - HARTMANN_MINIMUM);
    times.push(...(await repeated(5, () => step(campaign))));
    campaign.free();
  }
  const crowded = await planner({ bounds, noisy: false });
  for (let index = 1; index <= 499; index++) {
    const x = [2, 3, 5, 7, 11, 13].map((prime) => (index * Math.sqrt(prime)) % 1);
    crowded.tell(x, hartmann(x));
  }
  const slow = await repeated(2, () => step(crowded));
  crowded.free();
  const columns = ["Who", "At 50 points", "At 500 points", `Median regret after 50, over ${SEEDS} seeds`];
  const mean = times.reduce((sum, time) => sum + time) / times.length;
  return [
    {
      title: "A suggestion on Hartmann-6",
      columns,
      rows: [["Talweg, in the browser", ms(mean), ms(median(slow)), digits(median(regrets))]],
    },
    await withLab({ lab: "bayes", preset: "quick" }, screening),
    await withLab({ lab: "bayes", preset: "quick" }, longSearch),
  ];
}
