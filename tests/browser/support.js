/**
 * What the browser tests share. A test runs with and without WebGPU, unless it is tagged
 * `@gpu` (it needs an adapter) or `@once` (the adapter is beside the point).
 */

import { readdirSync, readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { test as base, expect } from "@playwright/test";

export { expect };

export const SITE = "http://localhost:8471/dist/";
export const SCRIPT = `<script type="module" src="${SITE}talweg.js"></script>`;

/** The name in dist/ of a module's file, which has the build's hash before its extension. */
export function built(name) {
  const found = readdirSync("dist").find((file) => file.replace(/\.[0-9a-f]{10}\./, ".") === name);
  if (!found) throw new Error(`dist/ has no ${name}.`);
  return found;
}

/** The files of the site that the page and its workers fetch from now on. */
export function downloads(page) {
  const files = [];
  page
    .context()
    .on("request", (request) => request.url().startsWith(SITE) && files.push(request.url().slice(SITE.length)));
  return files;
}

export const test = base.extend({
  /** Any uncaught error fails the test. */
  page: async ({ page }, use) => {
    const errors = [];
    page.on("pageerror", (error) => errors.push(error.stack));
    await use(page);
    expect(errors).toEqual([]);
  },

  /** The backend that wide work should get. */
  backend: async ({ browserName: _ }, use, { project }) => use(project.name === "webgpu" ? "gpu" : "cpu"),

  /** Opens an article with this body on a second origin. */
  article: async ({ page }, use) => {
    const server = createServer();
    await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
    await use(async (body, headers = {}) => {
      server.removeAllListeners("request").on("request", (_, response) => {
        response.writeHead(200, { "Content-Type": "text/html; charset=utf-8", ...headers });
        response.end(`<!doctype html><meta name="viewport" content="width=device-width">${body}`);
      });
      await page.goto(`http://127.0.0.1:${server.address().port}/posts/one/`);
      return page.locator("talweg-lab").first();
    });
    server.closeAllConnections();
    server.close();
  },

  /** The playground's lab, once its first race is ready. */
  lab: async ({ page }, use) => {
    await page.goto("./");
    await settled(page.locator("#lab"));
    await use(page.locator("#lab"));
  },
});

/** The lab's report, after setting `spec` if one is given. */
export function settled(lab, spec) {
  return lab.evaluate(async (element, spec) => {
    await customElements.whenDefined("talweg-lab");
    // The playground may still be loading the lab that its address names.
    while (element.closest("[aria-busy]")) await new Promise(requestAnimationFrame);
    if (spec) element.spec = spec;
    const { figures: _, ...report } = await element.settled();
    return report;
  }, spec);
}

/** Lets timelines play by themselves. */
export const allowMotion = (page) => page.emulateMedia({ reducedMotion: "no-preference" });

export const specOf = (lab) => lab.evaluate((element) => element.spec);

/** The address follows an edit within a third of a second. */
export const specInAddress = (page) =>
  page.evaluate(async () => (await import("./talweg.js")).decodeLink(location.href));

export const figure = (lab, id) => lab.locator(`[data-figure="${id}"]`);

/** A paper's lab shows only some of its figures at first. */
export async function showAllFigures(lab) {
  await lab.evaluate(() => new Promise(requestAnimationFrame));
  const button = lab.getByRole("button", { name: "More figures" });
  if (await button.count()) await button.click();
}

/** The number of different colours on a figure's canvases, of which a blank one has one. */
export function colours(lab, id) {
  return figure(lab, id).evaluate((element) => {
    const found = new Set();
    for (const canvas of element.querySelectorAll("canvas:not([hidden])")) {
      const pixels = canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data ?? [];
      for (const colour of new Uint32Array(pixels.buffer)) found.add(colour);
    }
    return found.size;
  });
}

export async function expectDrawn(lab, id = "map") {
  await expect.poll(() => colours(lab, id)).toBeGreaterThan(100);
}

export async function dragBy(page, locator, [dx, dy]) {
  await locator.scrollIntoViewIfNeeded();
  const { x, y, width, height } = await locator.boundingBox();
  await page.mouse.move(x + width / 2, y + height / 2);
  await page.mouse.down();
  await page.mouse.move(x + width / 2 + dx, y + height / 2 + dy, { steps: 6 });
  await page.mouse.up();
}

export async function downloaded(page, button) {
  const [download] = await Promise.all([page.waitForEvent("download"), button.click()]);
  return readFile(await download.path());
}

export const cell = (lab, name, row) => lab.getByRole("textbox", { name: `${name}, row ${row}`, exact: true });

/** A finger that moves from the middle of an element. */
export async function swipe(page, locator, [dx, dy]) {
  const touch = await page.context().newCDPSession(page);
  const { x, y, width, height } = await locator.boundingBox();
  for (const [index, type] of ["touchStart", ...Array(8).fill("touchMove")].entries()) {
    const touchPoints = [{ x: x + width / 2 + (dx * index) / 8, y: y + height / 2 + (dy * index) / 8 }];
    await touch.send("Input.dispatchTouchEvent", { type, touchPoints });
  }
  await touch.send("Input.dispatchTouchEvent", { type: "touchEnd", touchPoints: [] });
}

/** The id of every lab. */
export const LABS = Object.values(JSON.parse(readFileSync("www/src/generated/labs.json", "utf8"))).flat();
