import { dragBy, expect, expectDrawn, figure, SCRIPT, settled, specOf, test } from "./support.js";

test("a sweep says where it ran, and a click opens that pixel's run", async ({ page, lab, backend }) => {
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await expect(lab.locator(".compute")).toContainText(
    backend === "gpu" ? "Sweep: WebGPU" : "Sweep: CPU, because no WebGPU adapter",
  );
  const { result, backend: used } = await settled(lab);
  expect(used).toBe(backend);
  await expectDrawn(lab);

  await figure(lab, "map")
    .getByRole("img")
    .click({ position: { x: 200, y: 120 } });
  const opened = await settled(lab);
  const column = result.x.indexOf(opened.spec.start[0]);
  const row = result.y.indexOf(opened.spec.start[1]);
  expect(opened.result.runs[0].loss.at(-1)).toBeCloseTo(result.loss[row][column], 6);
  await page.goBack();
  await expect.poll(async () => (await specOf(lab)).lab).toBe("sweep");
});

test("a click opens the very pixel that was read out @once", async ({ page, lab }) => {
  await settled(lab, { lab: "sweep", resolution: 1024, steps: 1 });
  const { x, y } = await figure(lab, "map").getByRole("img").boundingBox();
  await page.mouse.move(x + 200.9, y + 120.9);
  const readout = lab.locator(".readout b");
  await expect(readout.first()).toBeVisible();
  const shown = (await readout.allTextContents()).slice(0, 2).map((text) => Number(text.replace("−", "-")));
  await page.mouse.down();
  await page.mouse.up();
  expect((await specOf(lab)).start.map((coordinate) => Number(coordinate.toPrecision(4)))).toEqual(shown);
});

test("a map that its lab cannot move is magnified, and the spec stays @once", async ({ page, article }) => {
  const lab = await article(`${SCRIPT}<talweg-lab lab="bayes" preset="table" figures="posterior"></talweg-lab>`);
  const { spec } = await settled(lab);
  const map = figure(lab, "posterior").getByRole("img");
  const temperatureAtLeft = async () => {
    await map.hover({ position: { x: 260, y: 200 } });
    await page.evaluate(() => new Promise(requestAnimationFrame));
    return Number(await lab.locator(".readout b").first().textContent());
  };
  const whole = await temperatureAtLeft();
  await lab.getByRole("button", { name: "Zoom in" }).click();
  const zoomed = await temperatureAtLeft();
  expect(zoomed).toBeGreaterThan(whole + 3);
  await dragBy(page, map, [100, 0]);
  expect(await temperatureAtLeft()).toBeLessThan(zoomed - 3);
  await lab.getByRole("button", { name: "Reset the view" }).click();
  expect([await temperatureAtLeft(), await specOf(lab)]).toEqual([whole, spec]);
});

test("a 1024 × 1024 sweep refines, and can be stopped", async ({ lab }) => {
  const columns = () => lab.evaluate((element) => element.report?.arrays.get("x")?.data.length ?? 0);
  await lab.evaluate((element) => (element.spec = { lab: "sweep", resolution: 1024, steps: 20_000 }));
  await expect.poll(columns).toBeGreaterThanOrEqual(32);
  await lab.getByRole("button", { name: "Stop" }).click();
  await expect(lab.getByRole("button", { name: "Run", exact: true })).toBeVisible();
  expect(await columns()).toBeLessThan(1024);
  await expectDrawn(lab);

  await lab.evaluate((element) => element.patch({ steps: 20 }));
  await expect.poll(columns, { timeout: 60_000 }).toBe(1024);
});

test("two hyperparameters can be swept @once", async ({ lab }) => {
  await settled(lab, { lab: "sweep", preset: "quick" });
  for (const [shortcut, param] of [
    ["Rate × momentum", "momentum"],
    ["Rate × φ", "phi"],
  ]) {
    await lab.getByRole("button", { name: shortcut }).click();
    const { spec, result } = await settled(lab);
    expect([spec.x.param, spec.y.param]).toEqual(["lr", param]);
    expect(result.loss[0][10]).not.toBe(result.loss[31][10]);
  }
});

test("Himmelblau's basins agree between GPU and CPU @gpu", async ({ page, lab: _ }) => {
  const [gpu, cpu] = await page.evaluate(async () => {
    const { run } = await import("./talweg.js");
    const map = (backend) => run({ lab: "sweep", preset: "himmelblau", resolution: 256, outputs: ["basin"], backend });
    return [await map("gpu"), await map("cpu")].map(({ backend, result }) => ({
      backend,
      basins: result.basin.flat(),
    }));
  });
  expect([gpu.backend, cpu.backend, gpu.basins.length]).toEqual(["gpu", "cpu", 256 * 256]);
  expect([0, 1, 2, 3].every((basin) => cpu.basins.includes(basin))).toBe(true);
  // The README states that all pixels agree. Another driver's rounding may move up to four on a basin's boundary.
  expect(gpu.basins.filter((basin, cell) => basin !== cpu.basins[cell]).length).toBeLessThanOrEqual(4);
});

test("insisting on the GPU works, or is an error", async ({ lab, backend }) => {
  const outcome = await settled(lab, { backend: "gpu" }).then((report) => report.backend, String);
  expect(outcome).toMatch(backend === "gpu" ? /^gpu$/ : /asks for the GPU, but no WebGPU adapter was found/);
});

test("a refused choice says why, until the next change @once", async ({ lab }) => {
  await settled(lab, { lab: "sweep", preset: "quick", precision: "double" });
  await lab.getByText("More settings").click();
  await lab.getByRole("combobox", { name: "Compute on" }).selectOption("gpu");
  await expect(lab.getByText("A GPU has no double precision")).toBeVisible();
  await lab.getByRole("combobox", { name: "Precision" }).selectOption("single");
  await expect(lab.getByText("A GPU has no double precision")).toHaveCount(0);
  expect((await settled(lab)).result.precision).toBe("single");
});
