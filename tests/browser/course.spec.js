/** Constraints, sums and curve fitting, as a reader types them. */

import { dragBy, expect, expectDrawn, figure, settled, specOf, test } from "./support.js";

const box = (lab, name) => lab.getByRole("textbox", { name, exact: true });

test("typed constraints get a slider, pause on the KKT conditions, and go to the map", async ({ page, lab }) => {
  await box(lab, "Formula").fill("(x - 2)^2 + (y - 1)^2");
  await box(lab, "Constraints").fill("x + y <= a\ny >= 0.25");
  await expect.poll(() => specOf(lab)).toMatchObject({ constraints: ["x + y <= a", "y >= 0.25"] });
  await box(lab, "a").fill("2");
  await box(lab, "a").blur();
  await expect.poll(async () => (await settled(lab)).result.minima[0].loss).toBeCloseTo(0.5, 9);
  await expect(figure(lab, "summary")).toContainText("projected");

  await lab.evaluate((element) => element.patch({ runs: [{ optimizer: "sgd", lr: 0.2 }], pause: 50 }));
  await settled(lab);
  await expect(figure(lab, "kkt").getByText("holds", { exact: true })).toHaveCount(4);

  await page.reload();
  await expect(box(lab, "Constraints")).toHaveValue("x + y <= a\ny >= 0.25");
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "sweep", constraints: ["x + y <= a", "y >= 0.25"] });
  expect((await settled(lab)).result.handling).toBe("projected");
});

test("a sum's slider sets the number of variables @once", async ({ lab }) => {
  await box(lab, "Formula").fill(String.raw`\sum_{i=1}^{n-1} [100(x_{i+1} - x_i^2)^2 + (1 - x_i)^2]`);
  await box(lab, "n").fill("50");
  await box(lab, "n").blur();
  await expect.poll(async () => (await specOf(lab)).start.length).toBe(50);
  await expect(lab.locator(".reading")).toContainText("⋯");
  await expectDrawn(lab);
});

test("a table is imported and fitted, and its start is dragged @once", async ({ page, lab }) => {
  await page.getByRole("link", { name: "Fit", exact: true }).click();
  await expect.poll(async () => (await specOf(lab)).lab).toBe("fit");
  const rows = Array.from(
    { length: 12 },
    (_, t) => `${t};${(3 * Math.exp(-t / 4) + (t % 2) / 50).toFixed(3).replace(".", ",")}`,
  );
  const buffer = Buffer.from(`Time (s);Signal\n${rows.join("\n")}`);
  await lab.getByLabel("Import", { exact: true }).setInputFiles({ name: "decay.csv", mimeType: "text/csv", buffer });
  await expect(box(lab, "Model")).toHaveValue("Signal = a + b*Time");
  await box(lab, "Model").fill("signal = height*exp(-time/tau)");
  await expect.poll(async () => (await settled(lab)).result.parameters.tau).toBeCloseTo(4, 0);

  const before = (await settled(lab)).result;
  await dragBy(page, figure(lab, "landscape").locator(".handle"), [12, 9]);
  const after = (await settled(lab)).result;
  expect(after.start.tau).not.toBe(before.start.tau);
  expect(after.parameters.tau).toBeCloseTo(before.parameters.tau, 8);

  await page.reload();
  expect((await settled(lab)).result).toEqual(after);
});
