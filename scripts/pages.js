/** Fills in the templates of www/pages. A slot is written `{{name}}`. */

import { createHash } from "node:crypto";
import { cp, mkdir, readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";

const PAGES = "www/pages";
export const PICTURES = `${PAGES}/gallery`;
/** In CSS pixels, which is a card's width on a phone. The files have twice as many. */
export const PICTURE_SIZE = { width: 328, height: 246 };
export const MAX_PICTURE_BYTES = 50_000;
export const THEMES = ["light", "dark"];

/** The labs and the gallery's sections, as `make generate` wrote them. */
export async function readSite() {
  return JSON.parse(await readFile("www/src/generated/site.json", "utf8"));
}

/** The name depends on the card's spec and figure, so a card that changes has no picture until `make gallery` runs. */
export function pictureName({ spec, figure }, theme) {
  const digest = createHash("sha256").update(JSON.stringify({ spec, figure })).digest("hex");
  return `${spec.lab}-${digest.slice(0, 6)}-${theme}.webp`;
}

const ENTITIES = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** A template tag that escapes every value. */
function html(strings, ...values) {
  const escaped = values.map((value) => String(value).replace(/[&<>"]/g, (symbol) => ENTITIES[symbol]));
  return String.raw({ raw: strings }, ...escaped);
}

/** A job opens its lab, unless that has an entry of its own in the menu. */
function jobLink({ title, link, spec }, labs, home) {
  const target = labs.some(({ id, menu }) => id === spec.lab && menu.place === "job") ? spec.lab : link;
  const [verb, ...object] = title.split(" ");
  return html`<a class="job" href="${home}#${target}" data-lab="${target}">${verb} <span aria-hidden="true">${object.join(" ")}</span></a>`;
}

function menuLink({ id, menu }, home) {
  return html`<a href="${home}#${id}" data-lab="${id}">${menu.name} <span>${menu.subject}</span></a>`;
}

/** The first lab is on show until the script has read the address. */
function introduction(lab, index) {
  return html`<div class="intro" data-lab="${lab.id}"${index === 0 ? "" : " hidden"}>
  <h1>${lab.heading}</h1>
  <p>${lab.introduction}</p>
</div>`;
}

function galleryCard(card) {
  const { width, height } = PICTURE_SIZE;
  return html`<a class="card" href="#${card.link}">
  <picture>
    <source data-dark media="(prefers-color-scheme: dark)" srcset="gallery/${pictureName(card, "dark")}" />
    <img loading="lazy" src="gallery/${pictureName(card, "light")}" width="${width}" height="${height}" alt="${card.alt}" />
  </picture>
  <h3>${card.title}</h3>
  ${card.blurb}
</a>`;
}

function gallerySection({ title, cards }) {
  return [html`<h2>${title}</h2>`, '<div class="cards">', ...cards.map(galleryCard), "</div>"].join("\n");
}

async function fill(path, slots) {
  const template = await readFile(join(PAGES, path), "utf8");
  return template.replace(/\{\{(\w+)\}\}/g, (_, slot) => {
    if (!Object.hasOwn(slots, slot)) throw new Error(`${PAGES}/${path} has an unknown slot, {{${slot}}}.`);
    return slots[slot].trimEnd();
  });
}

async function masthead(pageName, labs, jobs) {
  // On the home page a link changes only the fragment, whatever the page's address is.
  const home = pageName === "index.html" ? "" : "./";
  const links = (place) => labs.filter(({ menu }) => menu.place === place).map((lab) => menuLink(lab, home));
  const filled = await fill("parts/masthead.html", {
    home,
    jobLinks: jobs.map((card) => jobLink(card, labs, home)).join("\n"),
    paperLinks: links("papers").join("\n"),
    moreLinks: links("more").join("\n"),
  });
  return filled.replace(`href="${pageName}"`, '$& aria-current="page"');
}

async function fillPage(name, { labs, sections }) {
  return fill(name, {
    masthead: await masthead(name, labs, sections[0].cards),
    footer: await fill("parts/footer.html", {}),
    introductions: labs.map(introduction).join("\n"),
    gallery: sections.map(gallerySection).join("\n"),
  });
}

/** Writes the site's pages and pictures into `folder`. */
export async function writePages(folder) {
  const site = await readSite();
  await mkdir(folder, { recursive: true });
  for (const name of await readdir(PAGES)) {
    if (name.endsWith(".html")) await writeFile(join(folder, name), await fillPage(name, site));
    else if (name !== "parts") await cp(join(PAGES, name), join(folder, name), { recursive: true });
  }
}
