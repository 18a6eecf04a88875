/** What a reader has typed or set up is not lost. */

import { downloaded, dragBy, expect, figure, SCRIPT, settled, specOf, test } from "./support.js";

const RULE = "m = drag*m + g; x = x - lr*sign(m)";
const ROSENBROCK = "(1-x)^2 + 100*(y-x^2)^2";

const press = (lab, name) => lab.getByRole("button", { name, exact: true }).click();
const linked = (page) =>
  page.evaluate(async () => (await import("./talweg.js")).decodeLink(location.href).catch(String));

test("typing, a drag, a preset and a script's patch are one step each, there and back @once", async ({ page, lab }) => {
  const specs = [await specOf(lab)];
  const step = async (change) => {
    await change();
    await expect.poll(() => specOf(lab)).not.toEqual(specs.at(-1));
    specs.push((await settled(lab)).spec);
  };
  await expect(lab.getByRole("button", { name: "Undo" })).toBeDisabled();
  await step(async () => {
    await lab.getByRole("textbox", { name: "Formula" }).fill("x^2");
    await page.keyboard.type("+y^4", { delay: 170 });
    await page.keyboard.press("Tab");
  });
  await step(() => dragBy(page, lab.getByRole("button", { name: /^start/ }), [90, 60]));
  await step(() => lab.getByRole("combobox", { name: "Landscape" }).selectOption("beale"));
  await step(() => lab.evaluate((element) => element.patch({ lab: "sweep", preset: "quick" })));

  for (const spec of specs.slice(0, -1).reverse()) {
    await press(lab, "Undo");
    expect(await specOf(lab)).toEqual(spec);
  }
  await page.keyboard.press("Control+Shift+Z");
  await expect(lab.getByRole("textbox", { name: "Formula" })).toHaveValue("x^2+y^4");
  await press(lab, "Redo");
  await page.keyboard.press("Control+Z");
  await expect.poll(() => linked(page)).toEqual(specs[1]);

  await lab.getByRole("slider", { name: "Rate" }).first().press("ArrowRight");
  await expect(lab.getByRole("button", { name: "Redo" })).toBeDisabled();
});

test("a typed rule outlasts another optimizer, and goes to the map and back @once", async ({ page, lab }) => {
  const typed = { optimizer: "custom", rule: RULE, drag: 0.7, lr: 0.003 };
  await settled(lab, { runs: [{ optimizer: "sgd" }, typed] });
  const menu = lab.getByRole("combobox", { name: "Optimizer" }).nth(1);
  await menu.selectOption("adam");
  await expect(lab.getByRole("textbox", { name: "Update rule" })).toHaveCount(0);
  await menu.selectOption("custom");
  expect((await specOf(lab)).runs[1]).toMatchObject(typed);

  await lab.getByRole("textbox", { name: "Formula" }).fill(ROSENBROCK);
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "sweep", formula: ROSENBROCK, run: { rule: RULE } });
  await lab.getByRole("textbox", { name: "drag", exact: true }).fill("0.6");
  await page.getByRole("link", { name: "Race", exact: true }).click();
  await expect
    .poll(() => specOf(lab))
    .toMatchObject({ formula: ROSENBROCK, runs: [{ optimizer: "sgd" }, { rule: RULE, drag: 0.6 }] });

  expect(String(await downloaded(page, lab.getByRole("button", { name: "Python" })))).toContain("drag=0.6");
});

test("an address that the reader goes to is not overwritten by the edit before it @once", async ({ page, lab }) => {
  await lab.evaluate(async (element) => {
    await element.patch({ steps: 50 });
    await element.patch({ steps: 60 });
    location.hash = "sweep";
    // The timer for the second edit is then due before the event for the new address.
    for (const start = performance.now(); performance.now() - start < 400; );
    dispatchEvent(new Event("beforeunload"));
  });
  await expect.poll(() => linked(page)).toMatchObject({ lab: "sweep" });
  expect((await specOf(lab)).lab).toBe("sweep");
});

test("neither an unrelated edit nor scrolling away starts a long stage again @once", async ({ page, article }) => {
  const lab = await article(`${SCRIPT}
    <talweg-lab lab="sweep" backend="cpu" formula="sin(x)*sin(y) + x^2/9" resolution="512" steps="5000"></talweg-lab>
    <div style="height: 5000px"></div>`);
  const progress = () => lab.getByRole("progressbar").evaluate(({ value }) => value);
  await expect.poll(progress, { intervals: [20] }).toBeGreaterThan(0.01);
  await lab.evaluate((element) => {
    // A stage that begins again tells its progress from 0.
    globalThis.told = [];
    const tell = () => told.push(element.shadowRoot.querySelector("progress").value) && requestAnimationFrame(tell);
    tell();
  });
  const expectNoSetback = async (interrupt) => {
    const before = await progress();
    await page.evaluate(() => told.splice(0));
    await interrupt();
    await expect.poll(progress, { intervals: [20] }).toBeGreaterThan(before + 0.01);
    const told = await page.evaluate(() => globalThis.told.filter((fraction) => fraction > 0));
    expect(Math.min(...told)).toBeGreaterThanOrEqual(before);
    expect(await progress()).toBeLessThan(1);
  };
  await expectNoSetback(() => lab.evaluate((element) => element.patch({ colour: "loss" })));
  await expectNoSetback(async () => {
    await page.evaluate(() => scrollTo(0, 4000));
    await page.waitForTimeout(300);
    await page.evaluate(() => scrollTo(0, 0));
  });

  // An edit that matters is not held up by the suspended run.
  await lab.evaluate((element) => element.patch({ resolution: 8, steps: 10 }));
  expect((await settled(lab)).result.loss).toHaveLength(8);
  await expect(figure(lab, "map")).toContainText("final loss");
});

test("a refused formula is a step of its own, which Undo removes and Redo brings back @once", async ({ lab }) => {
  await lab.evaluate((element) => element.patch({ "runs.0.lr": 0.03 }));
  const { formula } = await specOf(lab);
  const box = lab.getByRole("textbox", { name: "Formula" });
  await box.fill("x^4 + cos(x*y)*(3 +");
  await expect(lab.getByRole("alert")).toBeVisible();

  await lab.getByRole("button", { name: "Undo" }).click();
  await expect(box).toHaveValue(formula);
  expect((await specOf(lab)).runs[0].lr).toBe(0.03);
  await lab.getByRole("button", { name: "Redo" }).click();
  await expect(box).toHaveValue("x^4 + cos(x*y)*(3 +");
  await expect(lab.getByRole("alert")).toBeVisible();
});

test("the menu leads back to what the reader left in a lab @once", async ({ page, lab }) => {
  await lab.evaluate((element) => element.patch({ formula: "x^4 + 3y^2" }));
  const link = (name) => page.locator(".masthead").getByRole("link", { name, exact: true });
  await link("Race").click();
  // Not the map, which would carry the formula there and back by itself.
  await page.locator(".masthead").getByRole("button", { name: "Papers" }).click();
  await link("Symmetry Traps of equivariant networks").click();
  await expect.poll(async () => (await specOf(lab)).lab).toBe("equivariance");
  await link("Race").click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "landscape", formula: "x^4 + 3y^2" });
});
