/** The home page: one lab, the address that replays it, and the gallery. */

import { kept } from "../element/shelf.js";
import { decodeLink, encodeLink, type LandscapeSpec, type Spec, type TalwegLab } from "../talweg.js";
import { setUpTheme } from "./chrome.js";

/** Browsers refuse to rewrite the address many times a second. */
const ADDRESS_INTERVAL = 350;
/** Firefox refuses an address much longer than this. */
const LONGEST_LINK = 1_000_000;
/** An encoded spec begins with its version, as in `v1.`. A lone `v` is one that was cut short. */
const LAB_NAME = /^(?!v$|v\d)[a-z][a-z0-9-]*$/;
/** With a table, these labs choose experiments. */
const PLANNERS = ["bayes", "infinity-gp", "mobo-osd"];
const TOOLS = new Map<string, () => Spec>([
  ["experiments", () => kept()[0]?.spec ?? { lab: "bayes", preset: "table" }],
  ["sensors", () => ({ lab: "covering", preset: "sensors" })],
]);

const lab = document.querySelector("#lab") as TalwegLab;
const main = document.querySelector("main") as HTMLElement;
const notice = document.querySelector("#notice") as HTMLElement;
let pending: ReturnType<typeof setTimeout> | undefined;

let table: unknown;
let readings = 0;

function tableOf(spec: Spec): unknown {
  return "data" in spec ? spec.data : undefined;
}

function showPanelsFor(spec: Spec): void {
  const choosesExperiments = tableOf(spec) && PLANNERS.includes(spec.lab ?? "");
  const current = choosesExperiments ? "experiments" : spec.lab;
  for (const element of document.querySelectorAll<HTMLElement>("[data-lab]")) {
    const isCurrent = element.dataset.lab === current;
    if (element instanceof HTMLAnchorElement) element.ariaCurrent = isCurrent ? "page" : null;
    else element.hidden = !isCurrent;
  }
}

async function writeAddress(how: "pushState" | "replaceState"): Promise<void> {
  clearTimeout(pending);
  pending = undefined;
  const link = lab.spec && (await encodeLink(lab.spec));
  if (link) history[how](null, "", `#${link.length < LONGEST_LINK ? link : lab.spec?.lab}`);
}

async function linkedSpec(link: string): Promise<Spec> {
  const tool = TOOLS.get(link);
  if (tool) return tool();
  // A lab's name is short for that lab with its defaults.
  if (link === "" || LAB_NAME.test(link)) return { lab: link || "landscape" } as Spec;
  return decodeLink(link);
}

async function readAddress(): Promise<void> {
  clearTimeout(pending);
  pending = undefined;
  notice.hidden = true;
  const link = location.hash.slice(1);
  const reading = ++readings;
  main.ariaBusy = "true";
  try {
    const spec = await linkedSpec(link);
    // Encoding checks the spec, and waits for its lab's module.
    await encodeLink(spec);
    // The reader may have moved on while the lab's module was loading.
    if (reading !== readings) return;
    main.ariaBusy = null;
    lab.spec = spec;
  } catch (error) {
    main.ariaBusy = null;
    notice.textContent = `${(error as Error).message} The experiment below is not the one that was linked.`;
    notice.hidden = false;
  }
}

lab.addEventListener("talweg-change", ({ detail }) => {
  // While an address is being read, the experiment on show must not overwrite it.
  if (main.ariaBusy) return;
  showPanelsFor(detail.spec);
  if (detail.navigated) void writeAddress("pushState");
  // A result that has just been typed must be there after a reload.
  else if (tableOf(detail.spec) !== table) void writeAddress("replaceState");
  else pending ??= setTimeout(() => void writeAddress("replaceState"), ADDRESS_INTERVAL);
  table = tableOf(detail.spec);
});
for (const link of document.querySelectorAll<HTMLAnchorElement>("a[data-lab=landscape], a[data-lab=sweep]")) {
  // A formula that the reader has typed comes along to the other lab.
  link.addEventListener("click", async (event) => {
    const { lab: current, preset, formula, goal, constants, start, bounds } = (lab.spec ?? {}) as LandscapeSpec;
    if (preset !== "custom" || !start || current === link.dataset.lab || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const view = start.length > 1 ? { start, bounds } : {};
    location.hash = await encodeLink({ lab: link.dataset.lab, formula, goal, constants, ...view } as Spec);
  });
}
for (const card of document.querySelectorAll(".card")) {
  card.addEventListener("click", () => scrollTo({ top: 0 }));
}
const papers = document.querySelector("#papers") as HTMLElement;
papers.addEventListener("click", () => papers.hidePopover());
addEventListener("hashchange", readAddress);
setUpTheme();
void readAddress();
