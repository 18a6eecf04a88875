/**
 * Makes the gallery's pictures from real runs on the built site: node scripts/gallery.js [--site FOLDER] [LAB…]
 *
 * Without labs it makes them all. The README's picture of the home page goes with `landscape`.
 * It also deletes the pictures that no card shows.
 */

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdir, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { chromium } from "@playwright/test";
import { executablePath, QUIET } from "../tests/browser/chromium.js";
import { MAX_PICTURE_BYTES, PICTURE_SIZE, PICTURES, pictureName, readSite, THEMES } from "./pages.js";

const PORT = 8472;
/** A picture gets the first of the WebP qualities that fits in this many bytes. */
const TARGET_BYTES = 20_000;
const QUALITIES = [0.92, 0.85, 0.8, 0.7, 0.6, 0.5, 0.3, 0.2, 0.1];
/** From this quality down, the limit is enough. A fractal needs the lower ones even for that. */
const LOW_QUALITY = 0.5;

async function startServer(folder) {
  const server = spawn(process.execPath, ["scripts/serve.js", folder, PORT], { stdio: ["ignore", "pipe", "inherit"] });
  await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  if (server.exitCode !== null) throw new Error("The site could not be served.");
  return server;
}

/** Opens an empty page that has the site's script, colours and fonts. */
async function openEmptyPage(browser) {
  const page = await browser.newPage({ viewport: PICTURE_SIZE, deviceScaleFactor: 2 });
  const address = `http://127.0.0.1:${PORT}/empty.html`;
  const body = `<!doctype html>
    <link rel="stylesheet" href="site.css" />
    <script type="module" src="talweg.js"></script>
    <style>
      body { padding: 0; }
      talweg-lab { height: 100vh; align-content: safe center; overflow: hidden; }
    </style>`;
  await page.route(address, (route) => route.fulfill({ contentType: "text/html", body }));
  await page.goto(address);

  // A canvas does not wait for its font.
  await page.evaluate(() => document.fonts.load("14px Inter", "aφ"));
  return page;
}

/** Runs in the page. */
async function runCard({ spec, figure }) {
  await customElements.whenDefined("talweg-lab");
  document.body.innerHTML = '<talweg-lab bare inert autoplay="false" controls="none"></talweg-lab>';
  const lab = document.querySelector("talweg-lab");
  lab.setAttribute("figures", figure);
  lab.spec = spec;

  const { figures } = await lab.settled();
  const ids = figures.map(({ id }) => id);
  if (!ids.includes(figure)) throw new Error(`There is no figure “${figure}”. The figures are ${ids.join(", ")}.`);
}

/** Runs in the page. Both the PNG and the WebP are in base64. */
async function encodeWebp({ png, quality }) {
  const image = new Image();
  image.src = `data:image/png;base64,${png}`;
  await image.decode();

  const canvas = document.createElement("canvas");
  canvas.width = image.width;
  canvas.height = image.height;
  canvas.getContext("2d", { alpha: false }).drawImage(image, 0, 0);
  return canvas.toDataURL("image/webp", quality).split(",")[1];
}

/** A screenshot, once the figure has been drawn and has stopped changing. */
async function steadyScreenshot(page) {
  let previous;
  let current = await page.screenshot();
  do {
    await page.waitForTimeout(300);
    previous = current;
    current = await page.screenshot();
  } while (!current.equals(previous));
  return current;
}

async function capture(page) {
  const png = (await steadyScreenshot(page)).toString("base64");
  let webp;
  for (const quality of QUALITIES) {
    webp = Buffer.from(await page.evaluate(encodeWebp, { png, quality }), "base64");
    if (webp.length < (quality > LOW_QUALITY ? TARGET_BYTES : MAX_PICTURE_BYTES)) break;
  }
  return webp;
}

async function makePictures(page, card) {
  await page.evaluate(runCard, card);
  for (const theme of THEMES) {
    await page.emulateMedia({ colorScheme: theme });
    const webp = await capture(page);
    const path = join(PICTURES, pictureName(card, theme));
    await writeFile(path, webp);
    console.log(`${path}: ${webp.length} bytes`);
  }
}

async function makeReadmePicture(browser) {
  const viewport = { width: 1440, height: 1058 };
  const page = await browser.newPage({ viewport, deviceScaleFactor: 1.25, reducedMotion: "reduce" });
  await page.goto(`http://127.0.0.1:${PORT}/`);
  await page.locator('[data-figure="surface"] canvas').first().waitFor({ state: "attached" });
  await writeFile("docs/screenshot.png", await steadyScreenshot(page));
}

async function deleteUnusedPictures(cards) {
  const used = cards.flatMap((card) => THEMES.map((theme) => pictureName(card, theme)));
  for (const name of await readdir(PICTURES)) {
    if (!used.includes(name)) await rm(join(PICTURES, name));
  }
}

const options = { site: { type: "string", default: "dist" } };
const { values, positionals: labs } = parseArgs({ options, allowPositionals: true });
const cards = (await readSite()).sections.flatMap((section) => section.cards);

const unknown = labs.find((lab) => !cards.some(({ spec }) => spec.lab === lab));
if (unknown) {
  console.error(`No card shows the lab “${unknown}”. If it is new, run make generate first.`);
  process.exit(1);
}

await mkdir(PICTURES, { recursive: true });
const server = await startServer(values.site);
let browser;
try {
  browser = await chromium.launch({ executablePath, args: QUIET });
  const page = await openEmptyPage(browser);
  for (const card of cards) {
    if (labs.length === 0 || labs.includes(card.spec.lab)) await makePictures(page, card);
  }
  if (labs.length === 0 || labs.includes("landscape")) await makeReadmePicture(browser);
  await deleteUnusedPictures(cards);
} finally {
  await browser?.close();
  server.kill();
}
