/**
 * The processor time of the page's thread during a drag, from the browser's own clock for that thread. A page can only
 * see how long its thread was unavailable, which on few cores includes the turns of the worker and the compositor.
 */

const PICTURES = 120;
const RACE = {
  preset: "rosenbrock",
  steps: 1000,
  runs: ["sgd", "momentum", "nesterov", "rmsprop", "adam", "lion"].map((optimizer) => ({ optimizer })),
};

/** What is dragged, and how far the pointer has moved for each share of the way. */
const DRAGS = [
  ["The start", ".handle", (share) => [4 + 180 * share, 50 * Math.sin(12 * share)]],
  ["Adam's rate", '[data-path="runs.4.lr"] [type=range]', (share) => [130 * share - 65, 0]],
];

/** Waits until the frame that shows the latest spec has been drawn. */
const SHOWN = `document.querySelector("#lab").settled().then(
  () => new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve))))`;

/** Drags with the mouse on the playground at `site`, waiting for each picture. */
export async function pointerDrags(page, site) {
  const session = await page.context().newCDPSession(page);
  const shown = () => session.send("Runtime.evaluate", { expression: SHOWN, awaitPromise: true });
  // Playwright's own mouse runs a script in the page at each move of a drag.
  const mouse = (type, x, y) => session.send("Input.dispatchMouseEvent", { type, x, y, button: "left", clickCount: 1 });
  const threadTime = async () => {
    const { metrics } = await session.send("Performance.getMetrics");
    return 1000 * metrics.find(({ name }) => name === "ThreadTime").value;
  };

  await page.goto(site);
  await page.waitForFunction(() => document.querySelector("#lab").report);
  await session.send("Performance.enable");
  const rows = [];
  for (const [name, selector, way] of DRAGS) {
    await page.locator("#lab").evaluate(async (lab, spec) => void (await Object.assign(lab, { spec }).settled()), RACE);
    await page.locator("#lab").evaluate((lab) => lab.seek(Number.POSITIVE_INFINITY));
    await shown();
    const box = await page.locator(selector).boundingBox();
    const x = box.x + box.width / 2;
    const y = box.y + box.height / 2;
    await mouse("mousePressed", x, y);
    const before = await threadTime();
    for (let picture = 1; picture <= PICTURES; picture++) {
      const [dx, dy] = way(picture / PICTURES);
      await mouse("mouseMoved", x + dx, y + dy);
      await shown();
    }
    rows.push([name, `${(((await threadTime()) - before) / PICTURES).toFixed(1)} ms`]);
    await mouse("mouseReleased", x, y);
  }
  const columns = ["With the mouse", "Processor time of the page's thread, for each picture"];
  return { title: "Dragging in a race of 6 optimizers × 1,000 steps", columns, rows };
}
