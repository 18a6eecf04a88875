import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { expect, SITE, test } from "./support.js";

const PROGRAM = `
import { evaluate, planner, rates, run, stepper, TalwegError, type TalwegLab } from "talweg";

const race = await run({ lab: "landscape", formula: "x^2", start: [1], steps: 3, runs: [{ optimizer: "adam", lr: 0.1 }] });
let progress = 0;
const sweep = await run({ lab: "sweep", resolution: 40 }, { onProgress: (fraction) => (progress = fraction) });

const adam = await stepper({ optimizer: "adam", lr: 0.1 }, { start: [1], steps: 3 });
while (!adam.done) adam.tell(adam.ask().map((x) => 2 * x));

const falling = await stepper({ optimizer: "sgd", schedule: { kind: "custom", formula: "lr*(1 - t)" } }, { start: [1], steps: 5 });
while (!falling.done) falling.tell([1]);

const cover = await run({ lab: "covering", centres: [[0.5, 0.5]], steps: 0 });
const pruned = await run({ lab: "tyr-pruner", preset: "quick", baselines: [] });
const plan = await planner({ bounds: [[0, 20]], whole: [0], goal: "max" });
for (let round = 0; round < 4; round++) for (const { x } of plan.ask(2)) plan.tell(x, -((x[0] - 13) ** 2));

const screen = await planner({
  inputs: ["base", "heat"],
  bounds: [null, [20, 80]],
  levels: { base: ["KOH", "DBU"] },
  steps: { heat: 30 },
  constraints: "if base = DBU then heat < 80",
  goal: { target: 51 },
  noisy: false,
});
for (const { x } of screen.ask(9)) screen.tell(x, Number(x[1]) + (x[0] === "DBU" ? 1 : 0));
const table = await run({ lab: "bayes", preset: "suzuki", levels: {}, bounds: [null, [60, 600], [30, 110], [0.4, 2.6]] });
const isName = table.result.best?.x[0] === "P1-L4";

const aborter = new AbortController();
const aborted = run({ lab: "sweep", resolution: 1024, steps: 5000 }, { signal: aborter.signal, onProgress: () => aborter.abort() });
const name = (error: Error) => (error instanceof TalwegError ? error.path : error.name);

export const seek = (lab: TalwegLab) => lab.seek(3);
console.log(JSON.stringify({
  path: race.result.runs[0].path.flat(),
  stepped: adam.x[0],
  warned: [adam.warning ?? "", falling.warning?.includes("t = 2")],
  radius: cover.result.radius,
  pruned: [pruned.result.dense.weights, pruned.files.size],
  planned: plan.best[0].x,
  screened: [screen.best[0].x, screen.usedUp, Math.round(screen.predict({ heat: 50, base: "KOH" }).predicted[0]), isName],
  sweep: [sweep.backend, sweep.result.loss.length, progress],
  rates: [...(await rates({ kind: "linear" }, { lr: 1, steps: 2 }))],
  value: (await evaluate("2xy", [-2, 3])).value,
  aborted: await aborted.catch(name),
  thrown: await run({}, { onProgress() { throw new RangeError(); } }).catch(name),
  // @ts-expect-error The types know the keys too.
  refused: [await run({ stesp: 1 }).catch(name), await run({ steps: NaN }).catch(name)],
}));
`;

test("the packed tarball type-checks and runs in Node, outside the checkout @once", () => {
  const folder = mkdtempSync(join(tmpdir(), "talweg-"));
  const inFolder = (command, ...args) =>
    execFileSync(command, args, { cwd: folder, encoding: "utf8", timeout: 60_000 });
  try {
    writeFileSync(join(folder, "package.json"), '{"type": "module"}');
    writeFileSync(join(folder, "main.ts"), PROGRAM);
    inFolder(
      "npm",
      "install",
      "--offline",
      "--no-audit",
      resolve(
        "target/npm",
        readdirSync("target/npm").find((name) => name.endsWith(".tgz")),
      ),
    );
    inFolder(resolve("node_modules/.bin/tsc"), "--strict", "--module", "nodenext", "--target", "es2022", "main.ts");
    const { path, stepped, ...rest } = JSON.parse(inFolder("node", "main.js"));
    expect(path.map((x) => x.toFixed(6))).toEqual(["1.000000", "0.900000", "0.800412", "0.701586"]);
    expect(stepped).toBe(path[3]);
    expect(rest).toEqual({
      sweep: ["cpu", 40, 1],
      warned: ["", true],
      rates: [1, 0.5],
      value: -12,
      radius: Math.SQRT1_2,
      pruned: [241_024, 4],
      planned: [13],
      screened: [["DBU", 50], true, 50, true],
      aborted: "AbortError",
      thrown: "RangeError",
      refused: ["stesp", "steps"],
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
});

test("run works inside a worker", async ({ page, backend }) => {
  await page.goto("embed.html");
  const answer = await page.evaluate((site) => {
    const source = `import { run } from "${site}talweg.js"; postMessage((await run({ lab: "sweep" })).backend);`;
    const worker = new Worker(URL.createObjectURL(new Blob([source], { type: "text/javascript" })), { type: "module" });
    return new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.onerror = ({ message }) => resolve(message);
    });
  }, SITE);
  expect(answer).toBe(backend);
});
