import {
  allowMotion,
  downloaded,
  dragBy,
  expect,
  expectDrawn,
  figure,
  settled,
  specInAddress,
  specOf,
  swipe,
  test,
} from "./support.js";

test("the home page opens on a moving race, and fetches nothing from elsewhere", async ({ page }) => {
  await allowMotion(page);
  const origins = new Set();
  page.on("request", (request) => origins.add(new URL(request.url()).origin));
  await page.goto("./");
  const lab = page.locator("#lab");
  await expect.poll(() => lab.evaluate((element) => element.playing && element.step > 0)).toBe(true);
  for (const id of ["map", "convergence", "rate", "surface"]) await expectDrawn(lab, id);
  expect([...origins]).toEqual(["http://localhost:8471"]);
});

test("a typed formula is read back, gets sliders, and a mistake loses nothing @once", async ({ lab }) => {
  const box = lab.getByRole("textbox", { name: "Formula" });
  await box.fill("a x^2 + 10y^2");
  await expect(lab.locator(".reading msup")).toHaveCount(2);
  await lab.getByRole("textbox", { name: "a", exact: true }).fill("0,5");
  await box.focus();
  expect((await settled(lab)).result.runs[0].loss[0]).toBeCloseTo(0.5 * 5.6 ** 2 + 10 * 2.8 ** 2, 10);

  await box.fill("x +* y");
  await expect(lab.getByRole("alert").locator("mark")).toHaveText("*");
  await box.blur();
  await expect(box).toHaveValue("x +* y");
  expect((await specOf(lab)).formula).toBe("a x^2 + 10y^2");
  await lab.getByRole("combobox", { name: "Landscape" }).selectOption("beale");
  await expect(box).toHaveValue(/^\(1\.5 - x/);
  await expect(lab.getByRole("alert")).toHaveCount(0);
});

test("whole paths follow the start and a slider, by mouse and by keyboard", async ({ page, lab }) => {
  await lab.getByRole("button", { name: "Play" }).click();
  const handle = lab.getByRole("button", { name: /^start/ });
  await dragBy(page, handle, [150, 200]);
  const dragged = await settled(lab);
  expect(dragged.spec.start[0]).toBeGreaterThan(-4);
  expect(dragged.spec.start[1]).toBeLessThan(1);
  expect(dragged.result.runs.map(({ path }) => path[0])).toEqual(Array(3).fill(dragged.spec.start));
  expect(await lab.evaluate((element) => element.step)).toBe(200);

  await handle.press("ArrowUp");
  expect((await specOf(lab)).start[1]).toBeGreaterThan(dragged.spec.start[1]);
  await lab.getByRole("slider", { name: "Rate" }).first().press("ArrowRight");
  const { spec, result } = await settled(lab);
  expect(spec.runs[0].lr).toBeGreaterThan(dragged.spec.runs[0].lr);
  expect(result.runs[0].lr[0]).toBe(spec.runs[0].lr);
  await expect(lab.getByRole("textbox", { name: "Rate" }).first()).toHaveValue(String(spec.runs[0].lr));
});

test("a drag redraws just the canvases that change, and one out of sight once it ends @once", async ({ page, lab }) => {
  await page.setViewportSize({ width: 1440, height: 700 });
  for (const id of ["map", "convergence", "rate", "surface"]) await expectDrawn(lab, id);
  await expect(figure(lab, "surface").locator(".plot")).not.toBeInViewport();
  await page.evaluate(() => {
    const { clearRect } = CanvasRenderingContext2D.prototype;
    window.redrawn = new Set();
    CanvasRenderingContext2D.prototype.clearRect = function (...rect) {
      const layer = this.canvas.nextElementSibling ? "backdrop" : "foreground";
      window.redrawn.add(`${this.canvas.closest("figure").dataset.figure} ${layer}`);
      clearRect.apply(this, rect);
    };
  });
  const redrawn = () => page.evaluate(() => [...window.redrawn].sort());
  const inSight = ["convergence backdrop", "convergence foreground", "map foreground"];

  const { x, y } = await lab.getByRole("button", { name: /^start/ }).boundingBox();
  await page.mouse.move(x + 20, y + 20);
  await page.mouse.down();
  await page.mouse.move(x + 120, y + 120, { steps: 4 });
  await settled(lab);
  await expect.poll(redrawn).toEqual(inSight);
  await page.mouse.up();
  await expect.poll(redrawn).toEqual([...inSight, "surface foreground"]);
  const linked = () => specInAddress(page);
  await expect.poll(linked).toEqual(await specOf(lab));
});

test("pan and zoom recompute the field, and a bare wheel scrolls the page @once", async ({ page, lab }) => {
  const map = figure(lab, "map").getByRole("img");
  const corner = () => lab.evaluate(async (element) => (await element.settled()).arrays.get("field").data[0]);
  const home = (await specOf(lab)).bounds;
  const homeCorner = await corner();
  await dragBy(page, map, [100, 0]);
  const [x, y] = (await specOf(lab)).bounds;
  expect(x[0]).toBeLessThan(home[0][0] - 1);
  expect(await corner()).toBeCloseTo(x[0] ** 2 / 20 + (y[0] - Math.sin(x[0])) ** 2, 10);

  await lab.getByRole("button", { name: "Zoom in" }).click();
  await expect.poll(async () => (await specOf(lab)).bounds[1][1]).toBeLessThan(y[1] - 0.5);
  await figure(lab, "map").getByRole("button", { name: "Reset the view" }).click();
  expect(await corner()).toBe(homeCorner);

  await map.hover();
  await expect(lab.locator(".readout")).toContainText("loss");
  await page.mouse.wheel(0, 300);
  await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(0);
  expect((await specOf(lab)).bounds).toEqual(home);
});

test("the surface turns, on the GPU where there is one", async ({ page, lab, backend }) => {
  await lab.evaluate((element) => element.seek(Number.POSITIVE_INFINITY));
  const surface = figure(lab, "surface").getByRole("img");
  await surface.hover();
  await expect(surface.locator("canvas").nth(backend === "gpu" ? 1 : 0)).toBeVisible();
  const withoutPaths = async () => {
    await surface
      .locator("canvas")
      .last()
      .evaluate((canvas) => canvas.style.setProperty("opacity", "0"));
    return surface.screenshot();
  };
  const before = await withoutPaths();
  // A blank picture compresses to far less.
  expect(before.length).toBeGreaterThan(20_000);
  await dragBy(page, surface, [90, 20]);
  await expect.poll(async () => (await withoutPaths()).equals(before)).toBe(false);
});

test("pausing shows the update's live terms, and the link keeps the step @once", async ({ page, lab }) => {
  await settled(lab, { formula: "x^2", start: [1], runs: [{ optimizer: "adam", lr: 0.1 }] });
  await lab.getByRole("button", { name: "Back to the start" }).click();
  await lab.getByRole("button", { name: "One step forward" }).click();
  await expect(figure(lab, "rule")).toContainText("Update t = 1");
  await expect(figure(lab, "rule").locator("tr").last()).toContainText("0.8004");
  await expect.poll(() => specInAddress(page).then(({ pause }) => pause)).toBe(1);
  await page.reload();
  await expect(figure(lab, "rule")).toContainText("Update t = 1");
});

test("divergence is a result with a reason @once", async ({ lab }) => {
  await settled(lab, { formula: "x^2+10y^2", start: [1, 1], runs: [{ lr: 0.09 }, { lr: 0.11 }] });
  await expect(figure(lab, "summary")).toContainText(
    "diverged at step 77: the rate 0.11 is above the stability limit 2/λ = 0.1",
  );
  await expect(lab.locator(".stage")).not.toContainText("NaN");
});

test("tuning fairly shows what it chose, and the controls take it", async ({ lab, backend }) => {
  // Tuning is too little work for `auto` to take a GPU.
  await lab.evaluate((element, backend) => element.patch({ backend }), backend);
  const before = await settled(lab);
  await lab.getByRole("button", { name: "Tune fairly" }).click();
  const { spec, result, compute } = await settled(lab);
  expect(compute.find(({ task }) => task === "tuning").backend).toBe(backend);
  expect(result.runs[0].loss.at(-1)).toBeLessThan(before.result.runs[0].loss.at(-1));
  await expect(figure(lab, "tuning")).toContainText(`SGD ${spec.runs[0].lr}`);
  await expect(lab.getByRole("textbox", { name: "Rate" }).first()).toHaveValue(String(spec.runs[0].lr));
});

test("the address replays a noisy race, and a cut link says so @once", async ({ page, lab, context }) => {
  await lab.getByRole("combobox", { name: "Landscape" }).selectOption("noisy");
  await lab.getByText("More settings").click();
  await lab.getByRole("button", { name: "New seed" }).click();
  const { result, spec } = await settled(lab);
  await expect
    .poll(() => page.evaluate(async () => (await import("./talweg.js")).decodeLink(location.href).catch(String)))
    .toEqual(spec);

  const afresh = await context.newPage();
  await afresh.goto(page.url());
  await expect(afresh.locator("#lab").getByRole("combobox", { name: "Landscape" })).toHaveValue("noisy");
  expect((await settled(afresh.locator("#lab"))).result).toEqual(result);
  await afresh.goto("about:blank");
  await afresh.goto(page.url().slice(0, -30));
  await expect(afresh.locator("#notice")).toContainText("damaged");
});

test("a copy of a built-in rule can be edited, and its letters get sliders @once", async ({ lab }) => {
  const adam = lab.getByRole("group", { name: "Adam" });
  await adam.getByText("More").click();
  await adam.getByRole("button", { name: "Edit a copy" }).click();
  const { runs } = (await settled(lab)).result;
  expect(runs[3].loss[50]).toBeCloseTo(runs[2].loss[50], 12);
  await lab.getByRole("textbox", { name: "Update rule" }).fill("m = drag*m + g; x = x - lr*sign(m)");
  await expect(lab.getByRole("slider", { name: "drag" })).toBeVisible();
  await lab.getByRole("button", { name: "Remove SGD" }).click();
  expect((await settled(lab)).result.runs.map(({ label }) => label)).toEqual(["Momentum", "Adam", "My Adam"]);
});

test("figures export, and a saved spec opens again @once", async ({ page, lab }) => {
  const label = "<img src=x onerror=alert(1)>";
  const { spec } = await settled(lab, { preset: "quick", runs: [{ optimizer: "adam", label }] });
  await lab.evaluate((element) => element.seek(Number.POSITIVE_INFINITY));
  await expect(figure(lab, "summary")).toContainText(label);
  const exported = async (format) => {
    await figure(lab, "map").getByLabel("Export").click();
    return downloaded(page, figure(lab, "map").getByRole("button", { name: format }));
  };
  expect(String(await exported("SVG"))).toMatch(/^<svg[\s\S]*&lt;img src=x[\s\S]*<\/svg>\n$/);
  await expect(figure(lab, "map").getByLabel("Export")).toBeFocused();
  for (const key of ["Enter", "Tab", "Escape"]) await page.keyboard.press(key);
  await expect(figure(lab, "map").getByRole("button", { name: "SVG" })).toBeHidden();
  await expect(figure(lab, "map").getByLabel("Export")).toBeFocused();
  expect((await exported("PNG")).length).toBeGreaterThan(50_000);
  expect(
    String(await exported("CSV"))
      .trim()
      .split("\n"),
  ).toHaveLength(32);
  expect(String(await downloaded(page, lab.getByRole("button", { name: "Python" })))).toContain(
    "optim.Adam(params, lr=0.2",
  );
  await figure(lab, "map").getByLabel("Export").click();
  await lab.getByRole("button", { name: "Show numbers" }).click();
  await expect(lab.getByRole("dialog").getByRole("row")).toHaveCount(32);
  await page.keyboard.press("Escape");

  const saved = await downloaded(page, lab.getByRole("button", { name: "Save" }));
  const open = (buffer) =>
    lab.getByLabel("Open", { exact: true }).setInputFiles({ name: "race.json", mimeType: "application/json", buffer });
  await settled(lab, { preset: "beale" });
  await open(saved.subarray(0, 50));
  await expect(lab.getByRole("dialog")).toContainText("not valid JSON");
  await page.keyboard.press("Escape");
  await open(Buffer.from(`\ufeff${saved}`, "utf16le"));
  await expect.poll(() => specOf(lab)).toEqual(spec);
});

test("every figure and button of the tutorial works @once", async ({ page }) => {
  await page.goto("tutorial.html");
  await expect(page.locator("talweg-lab")).toHaveCount(15);
  for (const section of await page.locator("section").all()) {
    const lab = section.locator("talweg-lab");
    await lab.scrollIntoViewIfNeeded();
    await expectDrawn(lab, (await lab.getAttribute("figures")).split(" ")[0]);
    await expect(lab.locator(".controls :is(input, textarea)").first()).toBeVisible();
    for (const button of await section.locator("button[data-patch]").all()) {
      const before = await specOf(lab);
      await button.click();
      const { spec, warnings } = await settled(lab);
      expect(spec).not.toEqual(before);
      expect(warnings).toEqual([]);
    }
  }
});

test.describe("on a phone", () => {
  test.use({
    viewport: { width: 360, height: 740 },
    hasTouch: true,
    isMobile: true,
    reducedMotion: "reduce",
    colorScheme: "dark",
  });

  test("the page fits, holds still, and scrolls under a swipe unless it is on a handle @once", async ({
    page,
    lab,
  }) => {
    await expectDrawn(lab);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
    expect(await lab.evaluate(({ playing, step }) => [playing, step])).toEqual([false, 200]);
    const before = await specOf(lab);
    await swipe(page, lab.getByRole("button", { name: /^start/ }), [0, 80]);
    await expect.poll(async () => (await specOf(lab)).start[1]).toBeLessThan(before.start[1] - 1);
    await swipe(page, figure(lab, "map").getByRole("img"), [0, -100]);
    await expect.poll(() => page.evaluate(() => scrollY)).toBeGreaterThan(30);
    expect((await specOf(lab)).bounds).toEqual(before.bounds);
  });
});

test("one variable gives a curve, typing on loses nothing, and the formula comes along to the map @once", async ({
  page,
  lab,
}) => {
  const box = lab.getByRole("textbox", { name: "Formula" });
  await box.fill("(x-20)^2");
  await expect.poll(async () => (await specOf(lab)).start).toEqual([-5.6]);
  await box.fill("(x-20)^2 + (y+30)^2");
  await expect.poll(async () => (await specOf(lab)).start).toEqual([-5.6, 2.8]);
  await expect(figure(lab, "map")).toContainText("is at (20, −30)");
  await figure(lab, "map").getByRole("button", { name: "Reset the view" }).click();
  await expect(figure(lab, "map")).toContainText("A star marks");
  await lab.evaluate((element) => element.patch({ goal: "max" }));
  await page.getByRole("link", { name: "Map", exact: true }).click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "sweep", formula: "(x-20)^2 + (y+30)^2", goal: "max" });
});
