import { downloaded, dragBy, expect, expectDrawn, figure, settled, specInAddress, specOf, test } from "./support.js";

const QUICK = { lab: "covering", preset: "quick" };
const ROOM = {
  type: "Feature",
  geometry: {
    type: "Polygon",
    coordinates: [
      [
        [0, 0],
        [8, 0],
        [8, 6],
        [0, 6],
      ],
    ],
  },
};

/** Clicks at shares of the main picture. */
async function clickAt(lab, shares) {
  const picture = figure(lab, "cover").locator(".canvases");
  for (const [across, down] of shares) {
    const { width, height } = await picture.boundingBox();
    await picture.click({ position: { x: across * width, y: down * height } });
  }
}

test("a dragged centre is measured exactly, and the search can go on from there @once", async ({ page, lab }) => {
  const before = (await settled(lab, QUICK)).result;
  await expectDrawn(lab, "cover");
  await dragBy(page, lab.getByRole("button", { name: /^centre 2:/ }), [45, 30]);
  const { result, spec } = await settled(lab);
  expect(spec.steps).toBe(0);
  expect(result.centres.toSpliced(1, 1)).toEqual(before.centres.toSpliced(1, 1));
  expect(result.radius).toBeGreaterThan(before.radius + 0.01);
  const distances = result.centres.map(([x, y]) => Math.hypot(x - result.worst[0], y - result.worst[1]));
  expect(Math.min(...distances)).toBeCloseTo(result.radius, 12);
  await expect(figure(lab, "cover").locator(".title")).toContainText(result.radius.toFixed(6).slice(0, -2));

  await figure(lab, "centres").locator("summary").click();
  const csv = await downloaded(page, figure(lab, "centres").getByRole("button", { name: "CSV" }));
  expect(String(csv).trim().split("\n")[2].split(",").map(Number).slice(0, 2)).toEqual(result.centres[1]);

  await lab.getByRole("button", { name: "Optimize from here" }).click();
  expect((await settled(lab)).result.radius).toBeLessThan(1.01 * before.radius);
});

test("a shape with a hole is drawn by hand and covered @once", async ({ lab }) => {
  await settled(lab, { ...QUICK, shape: "drawn" });
  await clickAt(lab, [
    [0.2, 0.2],
    [0.9, 0.8],
    [0.9, 0.2],
    [0.2, 0.8],
  ]);
  await expect(figure(lab, "cover")).toContainText("The outline crosses itself at");
  await expect(lab.getByRole("button", { name: "Cover it" })).toHaveCount(0);
  await lab.getByRole("button", { name: "Remove the last corner" }).click();
  await lab.getByRole("button", { name: "Begin a hole" }).click();
  await settled(lab);
  await clickAt(lab, [
    [0.6, 0.28],
    [0.82, 0.28],
    [0.82, 0.55],
  ]);
  await settled(lab);
  await lab.getByRole("button", { name: "Cover it" }).click();
  const { spec, result } = await settled(lab);
  expect([spec.sketch.map((ring) => ring.length), result.centres.length]).toEqual([[3, 3], 5]);
});

test("an imported floor plan answers how many balls it takes, and a bad one changes nothing @once", async ({ lab }) => {
  await settled(lab, { ...QUICK, radius: 0.5 });
  const bring = (text) =>
    lab
      .getByLabel("Import", { exact: true })
      .setInputFiles({ name: "plan.geojson", mimeType: "text/plain", buffer: Buffer.from(text) });
  await bring(JSON.stringify(ROOM));
  await expect(lab.getByRole("combobox", { name: "Shape" })).toHaveValue("Your own");
  await lab.locator('[data-path="radius"] input.number').fill("2.55");
  await lab.locator('[data-path="radius"] input.number').press("Enter");
  expect((await settled(lab)).result.n).toBe(4);

  const spec = await specOf(lab);
  await bring("0\nSECTION\n2\nHEADER\n");
  await expect(lab.getByRole("dialog")).toContainText("This is a DXF drawing");
  expect(await specOf(lab)).toEqual(spec);
});

test("a district is asked about, covered in metres, taken away and reloaded @once", async ({ page }) => {
  await page.goto("./#sensors");
  const lab = page.locator("#lab");
  const radius = lab.locator('[data-path="radius"] input.number');
  await radius.fill("4.2 km");
  await radius.press("Enter");
  const buffer = Buffer.from("POLYGON ((10 60, 10.2 60, 10.2 60.1, 10 60.1, 10 60))");
  await lab.getByLabel("Import", { exact: true }).setInputFiles({ name: "town.wkt", mimeType: "text/plain", buffer });
  await lab.getByRole("dialog").getByRole("button", { name: "They are longitude and latitude" }).click();
  await expect(figure(lab, "cover").locator(".title")).toHaveText("4 balls of radius 4200 m cover the shape");
  const { result } = await settled(lab);

  const centres = JSON.parse(await downloaded(page, lab.getByRole("button", { name: "centres.geojson" })));
  expect(centres.features.map(({ geometry }) => geometry.coordinates)).toEqual(result.centres);
  await expect.poll(() => specInAddress(page)).toMatchObject({ crs: "lonlat" });
  await page.reload();
  expect((await settled(lab)).result).toEqual(result);
});

test("a wall is drawn, and a sensor that is dragged through it leaves a room uncovered", async ({ page, lab }) => {
  // In SVG, y points down.
  const shape = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 8 6"><rect width="8" height="6"/></svg>';
  await settled(lab, { ...QUICK, shape, radius: 12, inside: true, through_wall: 0, effort: 0.05 });
  await lab.getByRole("button", { name: "Draw walls" }).click();
  await expect(figure(lab, "cover")).toContainText("Click where a wall begins");
  await clickAt(lab, [[0.5, 0.04]]);
  await expect(figure(lab, "cover")).toContainText("Click where the wall ends");
  await clickAt(lab, [[0.5, 0.88]]);
  await lab.getByRole("button", { name: "Cover it" }).click();
  const { result } = await settled(lab);
  expect([result.n, result.share]).toEqual([2, 1]);
  await expect(figure(lab, "cover")).toContainText("checked by sampling");

  const left = result.centres[0][0] < result.centres[1][0] ? 1 : 2;
  const [from, to] = [left, 3 - left].map((number) => lab.getByRole("button", { name: `centre ${number}:` }));
  const [a, b] = [await from.boundingBox(), await to.boundingBox()];
  await dragBy(page, from, [b.x - a.x + 5, b.y - a.y]);
  expect((await settled(lab)).result.share).toBeLessThan(0.7);
});

test("a solid turns, and its timeline replays the search @once", async ({ page, lab }) => {
  await settled(lab, { ...QUICK, shape: "cube", baselines: [] });
  await expectDrawn(lab, "cover");
  const svg = () => lab.evaluate(async (element) => (await element.export("svg")).text());
  const first = await svg();
  await dragBy(page, figure(lab, "cover").locator(".canvases"), [80, 0]);
  expect(await svg()).not.toBe(first);
  await lab.evaluate((element) => element.seek(0));
  await expect(figure(lab, "cover").locator(".title")).toContainText("at step 0");
});

test("a long search shows a cover at once, and stops", async ({ lab }) => {
  await lab.evaluate((element) => {
    element.spec = { lab: "covering", n: 30, restarts: 500 };
  });
  await expectDrawn(lab, "cover");
  await lab.getByRole("button", { name: "Stop" }).click();
  await expect(lab.locator(".work")).toContainText("Stopped");
  expect((await settled(lab, QUICK)).result.n).toBe(5);
});
