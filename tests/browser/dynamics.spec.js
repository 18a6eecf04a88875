import { readFileSync } from "node:fs";
import { built, downloads, dragBy, expect, expectDrawn, figure, settled, specOf, test } from "./support.js";

const { maps } = JSON.parse(readFileSync("tests/reference/dynamics.json", "utf8"));

test("a map of training holds to PyTorch, with an invocation or a workgroup for each network", async ({
  lab,
  backend,
}) => {
  for (const { spec, result: expected } of [maps[2], maps[3]]) {
    const { result, backend: used, warnings } = await settled(lab, { ...spec, backend });
    expect([used, warnings]).toEqual([backend, []]);
    const misses = expected.loss.flat().map((loss, cell) => Math.abs(result.loss.flat()[cell] - loss));
    expect(Math.max(...misses)).toBeLessThan(2e-5);
  }
});

test("the fractal sharpens and stops, pans and zooms, and a click opens a run with its very loss @once", async ({
  page,
  lab,
}) => {
  const columns = () => lab.evaluate((element) => element.report?.arrays.get("x")?.data.length ?? 0);
  await page.getByRole("link", { name: "The fractal boundary of trainability" }).click();
  await expect.poll(columns).toBeGreaterThan(20);
  await lab.getByRole("button", { name: "Stop" }).click();
  await expect(lab.getByRole("button", { name: "Run", exact: true })).toBeVisible();
  expect(await columns()).toBeLessThan(304);
  await expectDrawn(lab);

  await lab.evaluate((element) => element.patch({ resolution: 24 }));
  const before = (await settled(lab)).spec;
  const map = figure(lab, "map").getByRole("img");
  await figure(lab, "map").getByRole("button", { name: "Zoom in" }).click();
  await settled(lab);
  await dragBy(page, map, [40, 0]);
  const { spec, result } = await settled(lab);
  const ratio = ({ x }) => x.range[1] / x.range[0];
  expect(ratio(spec)).toBeLessThan(ratio(before));
  expect(spec.x.range[0] * spec.x.range[1]).toBeLessThan(before.x.range[0] * before.x.range[1]);

  await map.click({ position: { x: 120, y: 380 } });
  const opened = await settled(lab);
  const [column, row] = [result.x, result.y].map((values, layer) => values.indexOf(opened.spec.layer_rates[layer]));
  expect(opened.result.runs[0].train.loss.at(-1)).toBe(result.loss[row][column]);
  await page.goBack();
  await expect.poll(() => specOf(lab)).toEqual(spec);
});

test("a race loads what measures its sharpness when the menu asks for it @once", async ({ page, lab }) => {
  await settled(lab, { formula: "x^2 + 10y^2", runs: [{ optimizer: "sgd", lr: 0.05 }] });
  const files = downloads(page);
  await figure(lab, "convergence").getByRole("combobox", { name: "Measure" }).selectOption("sharpness");
  const [run] = (await settled(lab)).result.runs;
  expect([run.sharpness[0], run.threshold[0]]).toEqual([20, 40]);
  expect(files).toContain(built("talweg-full.wasm"));
  await expectDrawn(lab, "convergence");
});
