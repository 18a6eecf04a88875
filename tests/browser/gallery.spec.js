import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { MAX_PICTURE_BYTES, PICTURE_SIZE, PICTURES, pictureName, readSite, THEMES } from "../../scripts/pages.js";
import { expect, LABS, settled, specOf, test } from "./support.js";

const CARDS = (await readSite()).sections.flatMap((section) => section.cards);
/** For everything that the home page fetches, uncompressed: its script, its module, its fonts and every picture. */
const MAX_PAGE_BYTES = 2_000_000;

/** The name of the file that a picture has loaded. */
async function loadedName(picture) {
  return basename(await picture.evaluate((image) => (image.complete && image.naturalWidth ? image.currentSrc : "")));
}

test("every lab has a card, and every card has its pictures @once", () => {
  expect(new Set(CARDS.map(({ spec }) => spec.lab))).toEqual(new Set(LABS));

  const names = CARDS.flatMap((card) => THEMES.map((theme) => pictureName(card, theme)));
  for (const name of names) {
    const path = join(PICTURES, name);
    expect(existsSync(path), `${path} is missing. Run make gallery.`).toBe(true);
    expect(statSync(path).size, path).toBeLessThan(MAX_PICTURE_BYTES);
  }
  expect(new Set(readdirSync(PICTURES))).toEqual(new Set(names));
});

test("scrolling through the home page shows every picture, and fetches no lab's module @once", async ({ page }) => {
  const responses = [];
  page.context().on("response", (response) => responses.push(response));
  await page.goto("./");
  await settled(page.locator("#lab"));

  await expect(page.locator("talweg-lab")).toHaveCount(1);
  await expect(page.locator("a.card")).toHaveCount(CARDS.length);
  for (const [index, card] of CARDS.entries()) {
    const picture = page.locator("a.card img").nth(index);
    await picture.scrollIntoViewIfNeeded();
    await expect.poll(() => loadedName(picture)).toBe(pictureName(card, "light"));
    await expect(picture).toHaveJSProperty("naturalWidth", 2 * PICTURE_SIZE.width);
  }
  await page.waitForLoadState("networkidle");

  const downloads = responses.filter((response) => response.url().startsWith("http"));
  const names = downloads.map((response) => basename(response.url()));
  expect(names.filter((name) => name.endsWith(".wasm"))).toEqual([expect.stringMatching(/^talweg\.\w+\.wasm$/)]);
  expect(names.filter((name) => name.endsWith("-dark.webp"))).toEqual([]);

  let bytes = 0;
  for (const response of downloads) bytes += (await response.request().sizes()).responseBodySize;
  console.log(`home page, scrolled through: ${bytes} bytes`);
  expect(bytes).toBeLessThan(MAX_PAGE_BYTES);
});

test("the pictures follow the system's theme, and then the reader's choice @once", async ({ page }) => {
  const picture = page.locator("a.card img").first();
  const expectTheme = async (theme) => {
    await picture.scrollIntoViewIfNeeded();
    await expect.poll(() => loadedName(picture)).toBe(pictureName(CARDS[0], theme));
  };
  await page.emulateMedia({ colorScheme: "dark" });
  await page.goto("./");
  await expectTheme("dark");

  await page.locator("#theme").click();
  await expectTheme("light");
  await page.reload();
  await expectTheme("light");

  await page.emulateMedia({ colorScheme: "light" });
  await page.locator("#theme").click();
  await expectTheme("dark");
});

test("a card leads to its experiment @once", async ({ page, lab }) => {
  await page.getByRole("link", { name: "A field of traps" }).click();
  await expect(lab.getByRole("combobox", { name: "Landscape" })).toHaveValue("rastrigin");
  await expect(page.locator(".masthead")).toBeInViewport();

  await page.getByRole("link", { name: "Hamiltonian descent RHGD" }).click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "rhgd" });
});
