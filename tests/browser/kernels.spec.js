import { readFileSync } from "node:fs";
import { expect, test } from "./support.js";

const FORMULAS = [
  "erf(x y)",
  "sin(3x) exp(-y^2) + cos(x y) + (x^2 + y^2)/4",
  "log(1 + x^2) + tanh(y)^2 + |x - y|^1.5 + atan2(y, 3 + x) + cosh(y)",
  "sqrt(x + 1.7) + max(x, y)^2 - min(x, floor(y)) + sign(x) y^2",
  "(x y - 1)^4 + sin(pi x)",
];
const RUNS = [
  { optimizer: "adam", lr: 0.05, weight_decay: 0.1 },
  { optimizer: "nesterov", lr: 0.05, schedule: { kind: "uba" } },
  { optimizer: "lion" },
  { optimizer: "clipped-scion", constrained: true, short_step: true },
  { optimizer: "cagd", adaptive: true, alpha_hat: 0.1 },
  { optimizer: "rhgd" },
];

test("a compiled kernel gives the interpreter's bits, on any number of threads @once", async ({ page, lab }) => {
  const specs = FORMULAS.flatMap((formula) =>
    RUNS.flatMap((run) => ["double", "single"].map((precision) => ({ formula, run, precision }))),
  );
  const workers = [];
  page.on("worker", (worker) => workers.push(worker));
  const found = await lab.evaluate(async (_, specs) => {
    const { run } = await import("./talweg.js");
    const outputs = ["loss", "end", "steps", "stop"];
    const axis = (param, n) => ({ param, range: [-2, 2], n });
    const sweep = (spec, n, threads) =>
      run(
        {
          lab: "sweep",
          backend: "cpu",
          steps: 60,
          noise: 0.01,
          outputs,
          x: axis("start.x", n),
          y: axis("start.y", n),
          ...spec,
        },
        { threads },
      );
    const found = [];
    for (const spec of specs) {
      // Every sixteenth cell of the large grid is one of the small grid, which in double precision is too little
      // work to compile.
      const small = await sweep(spec, 9, 1);
      const large = await sweep(spec, 129, 1);
      const shared = await sweep(spec, 129, 3);
      const sample = (grid) =>
        grid.filter((_, row) => row % 16 === 0).map((cells) => cells.filter((_, column) => column % 16 === 0));
      const isShared = JSON.stringify(shared.result) === JSON.stringify(large.result);
      found.push([
        outputs.map((name) => small.result[name]),
        outputs.map((name) => sample(large.result[name])),
        isShared,
      ]);
    }
    return found;
  }, specs);
  for (const [index, [interpreted, compiled, isShared]] of found.entries()) {
    expect([compiled, isShared], JSON.stringify(specs[index])).toEqual([interpreted, true]);
  }
  expect(new Set(found.flatMap(([outputs]) => outputs[3].flat()))).toEqual(
    new Set(["budget", "diverged", "undefined"]),
  );
  // The sweeps' own worker, and the two helpers that only a compiled kernel starts.
  expect(workers.length).toBeGreaterThanOrEqual(3);
});

test("single precision has the bits that it has natively @once", async ({ lab }) => {
  const { shared, cases } = JSON.parse(readFileSync("tests/reference/single-precision.json", "utf8"));
  const found = await lab.evaluate(
    async (_, specs) => {
      const { run } = await import("./talweg.js");
      const found = [];
      for (const spec of specs) found.push((await run(spec)).result.loss.flat());
      return found;
    },
    cases.map(({ spec }) => ({ ...shared, ...spec })),
  );
  expect(found).toEqual(cases.map(({ loss }) => loss));
});

test("the benchmark page measures and shows a case @once", async ({ page }) => {
  await page.goto("benchmark.html?only=formula");
  await page.getByRole("button", { name: "Run the benchmark" }).click();
  await expect(page.getByRole("status").first()).toHaveText("Done.", { timeout: 60_000 });
  await expect(page.getByRole("row")).toHaveText([/Median/, /landscape.* ms/, /sweep.* ms/]);
});
