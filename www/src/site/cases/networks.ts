/** 1,024 networks of 16-16-1 on 272 examples for 100 steps, and the presets of the two labs that train. */

import { run, type Spec, type TalwegLab, type TrainingMapSpec } from "../../talweg.js";
import { type Backend, backends, ms, nextFrame, type Table, withLab } from "./measure.js";
import { type Entrant, RACE_COLUMNS, race } from "./rivals.js";

/** The networks fit noise, so their losses differ little, and a loose tolerance would pass anything. */
const TOLERANCE = 1e-4;

/** benches/network_problem.py has the same. No run diverges, so each takes all its steps. */
const NETWORKS: TrainingMapSpec = {
  lab: "training-map",
  preset: "fractal",
  data: "noise-16",
  hidden: [16],
  resolution: 32,
  x: { range: [1, 100], log: true },
  y: { range: [0.1, 10], log: true },
  colour: "loss",
};

const PRESETS = {
  "training-map": [
    "digits",
    "spirals",
    "fractal-whole",
    "fractal-shore",
    "fractal",
    "fractal-zoom",
    "fractal-deep",
    "mup",
  ],
  training: ["digits", "edge-of-stability", "grokking", "mode-connectivity"],
};

export interface NetworkRival extends Entrant {
  backend: Backend;
}

function talweg(name: string, backend: Backend, precision: "single" | "double", threads: number): NetworkRival {
  const spec = { ...NETWORKS, backend, precision };
  return {
    name,
    backend,
    prepare: async () => async () => (await run(spec, { threads })).arrays.get("loss")?.data ?? [],
  };
}

export function networks(peers: NetworkRival[]): Promise<Table[]> {
  return withLab({ lab: "training-map", preset: "quick", backend: "cpu" }, async () => {
    const double = talweg("Talweg in double precision, all cores", "cpu", "double", navigator.hardwareConcurrency);
    const ours = [
      talweg("Talweg", "gpu", "single", 1),
      talweg("Talweg, one thread", "cpu", "single", 1),
      talweg("Talweg, all cores", "cpu", "single", navigator.hardwareConcurrency),
      double,
    ];
    const exact = await (await double.prepare())();
    const tables = [];
    for (const [backend, name] of await backends()) {
      const rivals = [...ours, ...peers].filter((rival) => rival.backend === backend);
      const title = `1,024 networks of 16-16-1 on 272 examples for 100 steps, on ${name}`;
      tables.push({ title, columns: RACE_COLUMNS, rows: await race(rivals, exact, TOLERANCE) });
    }
    return tables;
  });
}

/** From setting the spec to its first figure, and to its last report. */
async function timePreset(lab: TalwegLab, spec: Spec): Promise<string[]> {
  const figure = (): unknown => lab.shadowRoot?.querySelector("figure figcaption")?.textContent;
  const before = figure();
  const began = performance.now();
  lab.spec = spec;
  while (!figure() || figure() === before) await nextFrame();
  const first = performance.now() - began;
  await lab.settled();
  return [ms(first), ms(performance.now() - began)];
}

export async function presets(): Promise<Table[]> {
  const rows = [];
  for (const [lab, names] of Object.entries(PRESETS)) {
    for (const preset of names) {
      const spec = { lab, preset, backend: "cpu" } as Spec;
      rows.push([lab, preset, ...(await withLab({ preset: "quick" }, (element) => timePreset(element, spec)))]);
    }
  }
  return [
    { title: "The presets that train, on the CPU", columns: ["Lab", "Preset", "First picture", "All of it"], rows },
  ];
}
