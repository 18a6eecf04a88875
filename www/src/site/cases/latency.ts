/** How soon the page answers: under a huge sweep, during a drag, and after a new formula. */

import { run, type TalwegLab } from "../../talweg.js";
import { backends, digits, median, ms, nextFrame, quantile, type Table, timed, withLab } from "./measure.js";
import { ROSENBROCK, sweepSpec } from "./sweeps.js";

const DRAG_FRAMES = 120;
/** A gap this long, in milliseconds, between two messages to ourselves means that the thread had other work. */
const BUSY = 0.5;

async function shownSweep(lab: TalwegLab, steps: string): Promise<void> {
  while (!lab.shadowRoot?.textContent.includes(`${steps} steps each`)) await nextFrame();
}

export async function hugeSweep(): Promise<Table[]> {
  const rows = [];
  for (const [backend, name] of await backends()) {
    const small = sweepSpec(ROSENBROCK, backend, 32, 10);
    const huge = sweepSpec(ROSENBROCK, backend, 1024, 1000);
    const measure = async (lab: TalwegLab): Promise<string[]> => {
      const times = [];
      for (const side of [256, 512, 1024]) times.push(await timed(() => run({ ...huge, resolution: side })));
      const firsts = [] as number[];
      const stops = [] as number[];
      for (let round = 0; round < 5; round++) {
        firsts.push(await timed(() => shownSweep(Object.assign(lab, { spec: { ...huge, seed: round } }), "1000")));
        await new Promise((resolve) => setTimeout(resolve, 700 + 37 * round));
        // The work has stopped once the next sweep has had its turn.
        lab.stop();
        stops.push(await timed(() => run(small)));
        await shownSweep(Object.assign(lab, { spec: small }), "10");
      }
      const perStep = times.map((time, index) => digits((1e3 * time) / (256 << index) ** 2));
      return [name, ms(times[2] ?? 0), perStep.join(", "), ms(median(firsts)), ms(Math.max(...stops))];
    };
    rows.push(await withLab(small, measure));
  }
  const columns = ["On", "Time", "ns for a step, at 256², 512² and 1024²", "First picture", "Slowest Stop"];
  return [{ title: "1024 × 1024 starts for 1,000 steps", columns, rows }];
}

/** Tells `busy` of each stretch in which the thread did other work, until `signal` is aborted. */
function watchThread(busy: (milliseconds: number) => void, signal: AbortSignal): void {
  const { port1, port2 } = new MessageChannel();
  let last = performance.now();
  port1.onmessage = () => {
    const now = performance.now();
    if (now - last > BUSY) busy(now - last);
    last = now;
    if (signal.aborted) port1.close();
    else port2.postMessage(null);
  };
  port2.postMessage(null);
}

export function drag(): Promise<Table[]> {
  const runs = ["sgd", "momentum", "nesterov", "rmsprop", "adam", "lion"].map((optimizer) => ({ optimizer }));
  return withLab({ preset: "rosenbrock", steps: 1000, runs }, async (lab) => {
    const watching = new AbortController();
    const frames = [] as number[];
    let work = 0;
    watchThread((milliseconds) => {
      work += milliseconds;
    }, watching.signal);
    const began = performance.now();
    for (let frame = 0; frame < DRAG_FRAMES; frame++) {
      await lab.patch({ start: [-1.6 + frame / 100, 0.4 + Math.sin(frame / 20) ** 2] });
      await lab.settled();
      await nextFrame();
      frames.push(work);
      work = 0;
    }
    watching.abort();
    const rate = digits((1000 * DRAG_FRAMES) / (performance.now() - began));
    const columns = ["The page's thread, for each new picture", "90% are within", "Pictures a second"];
    return [
      {
        title: "Dragging the start of 6 optimizers × 1,000 steps",
        columns,
        rows: [[ms(median(frames)), ms(quantile(frames, 0.9)), rate]],
      },
    ];
  });
}

export async function newFormula(): Promise<Table[]> {
  const rows = [];
  for (const id of ["landscape", "sweep"]) {
    // Each is new in its structure, so nothing that was compiled can serve again.
    const formula = (round: number): string => `(x^2 + y - 11)^2 + (x + y^2 - 7)^2 + sin(x)^${round + 2}`;
    const type = async (lab: TalwegLab, round: number): Promise<void> => {
      await lab.patch({ formula: formula(round), steps: 101 + round });
      await (id === "sweep" ? shownSweep(lab, `${101 + round}`) : lab.settled().then(nextFrame));
    };
    const times = await withLab({ lab: id, preset: "himmelblau" }, async (lab) => {
      const times = [];
      for (let round = 0; round < 9; round++) {
        times.push(await timed(() => type(lab, round)));
        await lab.settled();
      }
      return times;
    });
    rows.push([id, ms(median(times)), ms(Math.max(...times))]);
  }
  return [{ title: "From a new formula to its first picture", columns: ["Lab", "Median", "Slowest"], rows }];
}
