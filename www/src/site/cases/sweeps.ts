/** Adam from 256 × 256 starts for 100 steps: Talweg's `run()` beside code that is written for just this. */

import { run, type SweepSpec } from "../../talweg.js";
import { type Backend, backends, type Table, withLab } from "./measure.js";
import { RACE_COLUMNS, race, type Sweep } from "./rivals.js";

export const SIDE = 256;
export const STEPS = 100;
export const RATE = 0.02;
const REACH = 2;
/** Single precision drifts over a hundred steps, and a few runs are chaotic. */
const TOLERANCE = 0.01;

export interface Loss {
  name: string;
  formula: string;
  /** Statements that set `f`, `gx` and `gy` from `x` and `y`. */
  wgsl: string;
  /** Writes the same three into `out`. */
  plain(x: number, y: number, out: Float64Array): void;
}

export const ROSENBROCK: Loss = {
  name: "Rosenbrock",
  formula: "(1 - x)^2 + 100(y - x^2)^2",
  wgsl: "let r = y - x * x; f = (1.0 - x) * (1.0 - x) + 100.0 * r * r; gx = 2.0 * (x - 1.0) - 400.0 * x * r; gy = 200.0 * r;",
  plain(x, y, out) {
    const r = y - x * x;
    out[0] = (1 - x) * (1 - x) + 100 * r * r;
    out[1] = 2 * (x - 1) - 400 * x * r;
    out[2] = 200 * r;
  },
};

const RIPPLES: Loss = {
  name: "sin and exp",
  formula: "sin(3x) exp(-y^2) + (x^2 + y^2)/4",
  wgsl: `let e = exp(-y * y); let s = sin(3.0 * x) * e;
    f = s + (x * x + y * y) / 4.0; gx = 3.0 * cos(3.0 * x) * e + x / 2.0; gy = y * (0.5 - 2.0 * s);`,
  plain(x, y, out) {
    const e = Math.exp(-y * y);
    const s = Math.sin(3 * x) * e;
    out[0] = s + (x * x + y * y) / 4;
    out[1] = 3 * Math.cos(3 * x) * e + x / 2;
    out[2] = y * (0.5 - 2 * s);
  },
};

export interface Rival {
  name: string;
  backend: Backend;
  prepare(loss: Loss): Promise<Sweep>;
}

export function sweepSpec({ formula }: Loss, backend: Backend, resolution = SIDE, steps = STEPS): SweepSpec {
  const bounds = [0, 1].map(() => [-REACH, REACH]);
  return { lab: "sweep", formula, bounds, resolution, steps, backend, run: { optimizer: "adam", lr: RATE } };
}

export function coordinate(index: number): number {
  return REACH * ((2 * index) / (SIDE - 1) - 1);
}

/** Without `pictures` it does the work of the others. With them it also maps the landscape and finds the basins. */
function talweg(name: string, backend: Backend, settings: Partial<SweepSpec> = {}, threads = 1): Rival {
  const prepare = async (loss: Loss): Promise<Sweep> => {
    const spec: SweepSpec = { ...sweepSpec(loss, backend), precision: "single", pictures: false, ...settings };
    return async () => (await run(spec, { threads })).arrays.get("loss")?.data ?? [];
  };
  return { name, backend, prepare };
}

const PLAIN: Rival = {
  name: "plain JavaScript",
  backend: "cpu",
  async prepare({ plain }) {
    const unbias = (beta: number): Float64Array =>
      Float64Array.from({ length: STEPS }, (_, t) => 1 / (1 - beta ** (t + 1)));
    const first = unbias(0.9);
    const second = unbias(0.999);
    const out = new Float64Array(3);
    const descend = (cell: number): number => {
      let x = coordinate(cell % SIDE);
      let y = coordinate(Math.floor(cell / SIDE));
      let mx = 0;
      let my = 0;
      let vx = 0;
      let vy = 0;
      for (let t = 0; t < STEPS; t++) {
        plain(x, y, out);
        const gx = out[1] as number;
        const gy = out[2] as number;
        mx = 0.9 * mx + 0.1 * gx;
        my = 0.9 * my + 0.1 * gy;
        vx = 0.999 * vx + 0.001 * gx * gx;
        vy = 0.999 * vy + 0.001 * gy * gy;
        const rate = RATE * (first[t] as number);
        x -= (rate * mx) / (Math.sqrt(vx * (second[t] as number)) + 1e-8);
        y -= (rate * my) / (Math.sqrt(vy * (second[t] as number)) + 1e-8);
      }
      plain(x, y, out);
      return out[0] as number;
    };
    return async () => new Float64Array(SIDE * SIDE).map((_, cell) => descend(cell));
  },
};

const FUSED: Rival = {
  name: "a kernel written for this case",
  backend: "gpu",
  async prepare({ wgsl }) {
    const device = await (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" }))?.requestDevice();
    if (!device) throw new Error("The page was refused a GPU.");
    const code = `@group(0) @binding(0) var<storage, read_write> losses: array<f32>;
      fn slope(x: f32, y: f32) -> vec3f { var f: f32; var gx: f32; var gy: f32; ${wgsl} return vec3f(gx, gy, f); }
      @compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {
        var p = ${REACH} * (2.0 * vec2f(vec2u(id.x % ${SIDE}u, id.x / ${SIDE}u)) / ${SIDE - 1} - 1.0);
        var m = vec2f(); var v = vec2f(); var powers = vec2f(1.0);
        for (var t = 0u; t < ${STEPS}u; t++) {
          let g = slope(p.x, p.y).xy;
          m = 0.9 * m + 0.1 * g; v = 0.999 * v + 0.001 * g * g; powers *= vec2f(0.9, 0.999);
          let unbias = 1.0 / (1.0 - powers);
          p -= ${RATE} * unbias.x * m / (sqrt(v * unbias.y) + 1e-8);
        }
        losses[id.x] = slope(p.x, p.y).z;
      }`;
    const pipeline = await device.createComputePipelineAsync({
      layout: "auto",
      compute: { module: device.createShaderModule({ code }) },
    });
    // STORAGE | COPY_SRC, and MAP_READ | COPY_DST.
    const [losses, staging] = [0x84, 0x09].map((usage) => device.createBuffer({ size: 4 * SIDE * SIDE, usage })) as [
      GPUBuffer,
      GPUBuffer,
    ];
    const bindings = device.createBindGroup({
      layout: pipeline.getBindGroupLayout(0),
      entries: [{ binding: 0, resource: { buffer: losses } }],
    });
    return async () => {
      const encoder = device.createCommandEncoder();
      const pass = encoder.beginComputePass();
      pass.setPipeline(pipeline);
      pass.setBindGroup(0, bindings);
      pass.dispatchWorkgroups((SIDE * SIDE) / 64);
      pass.end();
      encoder.copyBufferToBuffer(losses, 0, staging, 0, staging.size);
      device.queue.submit([encoder.finish()]);
      await staging.mapAsync(1);
      const found = new Float32Array(staging.getMappedRange().slice(0));
      staging.unmap();
      return found;
    };
  },
};

export function sweeps(peers: Rival[]): Promise<Table[]> {
  return withLab({ lab: "sweep", preset: "quick", backend: "cpu" }, async () => {
    const ours = [
      talweg("Talweg", "gpu"),
      talweg("Talweg, with its pictures", "gpu", { pictures: true }),
      FUSED,
      talweg("Talweg, one thread", "cpu"),
      talweg("Talweg, one thread, with its pictures", "cpu", { pictures: true }),
      talweg("Talweg, all cores", "cpu", {}, navigator.hardwareConcurrency),
      talweg("Talweg in double precision, one thread", "cpu", { precision: "double" }),
      talweg("Talweg in double precision, all cores", "cpu", { precision: "double" }, navigator.hardwareConcurrency),
      PLAIN,
    ];
    const tables = [];
    for (const [backend, name] of await backends()) {
      const rows = [];
      for (const loss of [ROSENBROCK, RIPPLES]) {
        const exact = await (await PLAIN.prepare(loss))();
        const rivals = [...ours, ...peers].filter((rival) => rival.backend === backend);
        const entrants = rivals.map(({ name, prepare }) => ({ name, prepare: () => prepare(loss) }));
        rows.push(...(await race(entrants, exact, TOLERANCE)).map((row) => [loss.name, ...row]));
      }
      const columns = ["Formula", ...RACE_COLUMNS];
      tables.push({ title: `Adam from 65,536 starts for 100 steps, on ${name}`, columns, rows });
    }
    return tables;
  });
}
