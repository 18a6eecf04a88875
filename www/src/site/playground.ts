/** The home page: one lab, the address that replays it, and the gallery. */

import { kept } from "../element/labs/shelf.js";
import { decodeLink, encodeLink, type Spec, TalwegError, type TalwegLab } from "../talweg.js";
import { Address, fitsInAddress } from "./address.js";
import { carried, comparisonFor, isOnLandscape, type OnLandscape } from "./carry.js";
import { setUpTheme } from "./chrome.js";

/** An encoded spec begins with its version, as in `v1.`. A lone `v` is one that was cut short. */
const LAB_NAME = /^(?!v$|v\d)[a-z][a-z0-9-]*$/;
/** With a table, these labs choose experiments. */
const PLANNERS = ["bayes", "infinity-gp", "mobo-osd"];
const TOOLS = new Map<string, () => Spec>([
  ["experiments", () => kept()[0]?.spec ?? { lab: "bayes", preset: "table" }],
  ["sensors", () => ({ lab: "covering", preset: "sensors" })],
]);
const TOO_LARGE =
  "This experiment is too large for an address, so a reload will not bring it back. Save keeps it as a file.";

const lab = document.querySelector("#lab") as TalwegLab;
const main = document.querySelector("main") as HTMLElement;
const notice = document.querySelector("#notice") as HTMLElement;
const address = new Address();

/** By the name of its link in the menu, the experiment that the reader last had in each lab. */
const lastSpecs = new Map<string, Spec>();

let table: unknown;
let readings = 0;

function tableOf(spec: Spec): unknown {
  return "data" in spec ? spec.data : undefined;
}

function say(text: string): void {
  notice.textContent = text;
  notice.hidden = text === "";
}

function linkName(spec: Spec): string {
  if (spec.lab === "covering" && spec.radius) return "sensors";
  const hasTable = tableOf(spec) || ("preset" in spec && spec.preset === "table");
  return hasTable && PLANNERS.includes(spec.lab ?? "") ? "experiments" : (spec.lab ?? "");
}

function showPanelsFor(spec: Spec): void {
  const current = linkName(spec);
  for (const element of document.querySelectorAll<HTMLElement>("[data-lab]")) {
    const isCurrent = element.dataset.lab === current;
    if (element instanceof HTMLAnchorElement) element.ariaCurrent = isCurrent ? "page" : null;
    else element.hidden = !isCurrent;
  }
}

async function linkedSpec(link: string): Promise<Spec> {
  const tool = TOOLS.get(link);
  if (tool) return tool();
  // A lab's name is short for that lab with its defaults.
  if (link === "" || LAB_NAME.test(link)) return { lab: link || "landscape" } as Spec;
  return decodeLink(link);
}

async function readAddress(): Promise<void> {
  const link = address.read();
  const reading = ++readings;
  const previous = lab.spec;
  say("");
  main.ariaBusy = "true";
  try {
    const spec = await linkedSpec(link);
    if (reading !== readings) return;
    // The element shows that it is loading, and offers to try again if that fails.
    showPanelsFor(spec);
    lab.spec = spec;
    // Encoding checks the spec, and waits for its lab's module.
    await encodeLink(spec);
    if (reading === readings) address.replace(spec);
  } catch (error) {
    if (reading !== readings) return;
    if (error instanceof TalwegError && error.kind === "input") {
      say(`${error.message} The experiment below is not the one that was linked.`);
      lab.spec = previous ?? {};
    } else if (!lab.spec) {
      // Without the first module no link can be decoded. The element's own download will fail too, or else succeed.
      lab.addEventListener("talweg-change", readAddress, { once: true });
    }
  }
  if (reading === readings) main.ariaBusy = null;
}

async function isDefault(spec: OnLandscape): Promise<boolean> {
  const unpaused = spec.lab === "sweep" ? spec : { ...spec, pause: undefined };
  return (await encodeLink(unpaused)) === (await encodeLink({ lab: spec.lab } as Spec));
}

/** Between the race and the map, whatever the reader has set up comes along, and a typed rule comes to the comparison. Else a lab is as the reader left it. */
async function specFor(target: string): Promise<Spec | undefined> {
  const from = lab.spec;
  if (target === "compare") return comparisonFor(from, lastSpecs.get(target));
  const isCarried = isOnLandscape(from) && from.lab !== target && ["landscape", "sweep"].includes(target);
  if (!isCarried || (await isDefault(from))) return lastSpecs.get(target);
  return carried(from, lastSpecs.get("landscape") as OnLandscape | undefined);
}

async function switchLab(event: MouseEvent, target: string): Promise<void> {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  try {
    const spec = await specFor(target);
    if (spec && !fitsInAddress(spec)) {
      await address.push(spec);
      lab.spec = spec;
    } else {
      location.hash = spec ? await encodeLink(spec) : target;
    }
  } catch (error) {
    say(`This experiment cannot be taken there. ${(error as Error).message}`);
  }
}

lab.addEventListener("talweg-change", ({ detail: { spec, navigated } }) => {
  const isNewTable = tableOf(spec) !== table;
  table = tableOf(spec);
  // Tables of experiments are kept in the browser's storage, which their link reads.
  if (linkName(spec) !== "experiments") lastSpecs.set(linkName(spec), spec);
  showPanelsFor(spec);
  // While an address is being read, the experiment on show must not overwrite it.
  if (main.ariaBusy) return;
  if (!fitsInAddress(spec)) say(TOO_LARGE);
  else if (notice.textContent === TOO_LARGE) say("");

  if (navigated) return void address.push(spec);
  address.replace(spec);
  // A result that has just been typed must be there after a reload.
  if (isNewTable) void address.flush();
});
for (const link of document.querySelectorAll<HTMLAnchorElement>("a[data-lab]")) {
  link.addEventListener("click", (event) => switchLab(event, link.dataset.lab ?? ""));
}
for (const card of document.querySelectorAll(".card")) {
  card.addEventListener("click", () => scrollTo({ top: 0 }));
}
for (const menu of document.querySelectorAll<HTMLElement>(".masthead [popover]")) {
  menu.addEventListener("click", () => menu.hidePopover());
}
// Going back must find the last edit too.
for (const leaving of ["click", "beforeunload"]) addEventListener(leaving, () => address.flush(), true);
addEventListener("hashchange", readAddress);
setUpTheme();
void readAddress();
