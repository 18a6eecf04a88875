import { built, dragBy, expect, expectDrawn, figure, settled, specOf, test } from "./support.js";

const QUICK = { lab: "training", preset: "quick" };

test("a network's landscapes are the same from the shader and from the CPU @gpu", async ({ lab }) => {
  const gpu = await settled(lab, { ...QUICK, backend: "gpu" });
  const cpu = await settled(lab, { ...QUICK, backend: "cpu" });
  expect([gpu.backend, gpu.warnings]).toEqual(["gpu", []]);
  for (const view of ["plane", "slice"]) {
    const [found, twin] = [gpu, cpu].map(({ result }) => result[view].loss.flat());
    expect(Math.max(...found.map((loss, cell) => Math.abs(loss / twin[cell] - 1)))).toBeLessThan(1e-4);
  }
});

test("the networks load only when one is asked for, which then learns an imported table @once", async ({
  page,
  lab,
}) => {
  const fetched = [];
  page.on("request", (request) => fetched.push(request.url().split("/").pop()));
  await settled(lab, { lab: "rhgd", preset: "quick" });
  expect(fetched).not.toContain(built("talweg-learning.wasm"));
  await settled(lab, QUICK);
  for (const id of ["plane", "boundary", "surface", "slice"]) await expectDrawn(lab, id);

  const rows = Array.from(
    { length: 60 },
    (_, row) => `${row % 7},5;${(row * 13) % 11};${row % 7 > 3 ? "<b>yes</b>" : "no"}`,
  );
  const buffer = Buffer.from(["dose;age;cured", ...rows].join("\r\n"));
  await lab.locator(".control.file input").setInputFiles({ name: "trial.csv", mimeType: "text/csv", buffer });
  await expect(lab.getByRole("combobox", { name: "Predict" })).toHaveValue("cured");
  const { result } = await settled(lab);
  expect([result.classes, result.runs[0].test.accuracy.at(-1)]).toEqual([["<b>yes</b>", "no"], 1]);
  await expect(figure(lab, "boundary")).toContainText("“<b>yes</b>”");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Train a network");
});

test("no drag beats the rates that φ = 2κ gives @once", async ({ page, lab }) => {
  await page.getByRole("button", { name: "Papers" }).click();
  await page.getByRole("link", { name: "UBA A schedule for a budget" }).click();
  await lab.getByRole("button", { name: "φ = 2κ" }).click();
  await expect(figure(lab, "ripples").locator(".title")).toContainText("W = 1.906e−6, the least possible");
  await dragBy(page, figure(lab, "rates").getByRole("button", { name: /^rate 5:/ }), [0, 12]);
  const { spec, result } = await settled(lab);
  const changed = spec.rates.flatMap((rate, index) => (rate === result.chebyshev.rates[index] ? [] : [index]));
  expect(changed).toEqual([4]);
  expect(result.worst_case).toBeGreaterThan(2e-6);
  await expect(lab.getByRole("button", { name: "Run more seeds" })).toHaveCount(0);
});

test("the threshold is dragged, and the counters follow the timeline @once", async ({ page, lab }) => {
  await settled(lab, { lab: "clipped-scion" });
  await dragBy(page, figure(lab, "gap").getByRole("button", { name: /^ρ/ }), [0, 25]);
  expect((await specOf(lab)).rho).toBeLessThan(1.5);

  await settled(lab, { lab: "hessian-tradeoff", seeds: 1, radius: 0.1 });
  await lab.evaluate((element) => element.seek(1454));
  await expect(figure(lab, "map").locator(".title")).toContainText("1454 gradients and 31 Hessians");
  await lab.evaluate((element) => element.seek(5));
  await expect(figure(lab, "map").locator(".title")).toContainText("5 gradients and");
  await lab.getByRole("button", { name: "Make Hessians a hundred times dearer" }).click();
  await expect(figure(lab, "tradeoff").locator(".title")).toContainText("at a price of 200, R = 0.3 is cheapest");
});
