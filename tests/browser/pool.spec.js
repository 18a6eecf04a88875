/** Seeds and baselines on helpers. tests/native/parallel.rs holds every paper to the same protocol. */

import { expect, test } from "./support.js";

const SPEC = { lab: "redit", preset: "quick", seeds: 8 };

const run = (page, spec, threads) =>
  page.evaluate(
    async ([spec, threads]) => {
      globalThis.running = new AbortController();
      const { run } = await import("./talweg.js");
      const report = await run(spec, { threads, signal: globalThis.running.signal }).catch(({ name }) => name);
      return JSON.stringify(report, (_, value) => (ArrayBuffer.isView(value) ? [...value] : value));
    },
    [spec, threads],
  );

/** The first helper to start. It counts its messages over ports: empty ones for its pauses, and outputs. */
async function watchedHelper(page) {
  const isHelper = (worker) => worker.evaluate(() => self.name === "talweg helper");
  const helper = await page.waitForEvent("worker", isHelper);
  await helper.evaluate(() => {
    globalThis.sent = { pauses: 0, outputs: 0 };
    const { postMessage } = MessagePort.prototype;
    MessagePort.prototype.postMessage = function (message, ...rest) {
      if (message === null) globalThis.sent.pauses++;
      else if (message.length > 100) globalThis.sent.outputs++;
      postMessage.call(this, message, ...rest);
    };
  });
  return { helper, sent: () => helper.evaluate(() => globalThis.sent) };
}

test.beforeEach(({ page }) => page.goto("benchmark.html"));

test("helpers compute some of the seeds, and the report stays the same @once", async ({ page }) => {
  const watching = watchedHelper(page);
  const shared = await run(page, SPEC, 3);
  expect((await (await watching).sent()).outputs).toBeGreaterThan(0);
  expect(JSON.parse(shared).result.methods[0].accuracy).toHaveLength(SPEC.seeds);
  expect(shared === (await run(page, SPEC, 1))).toBe(true);
});

test("a helper that crashes loses nothing @once", async ({ page }) => {
  const watching = watchedHelper(page);
  const shared = run(page, SPEC, 2);
  const { helper, sent } = await watching;
  await expect.poll(async () => (await sent()).outputs, { intervals: [20] }).toBeGreaterThan(0);
  const closed = new Promise((resolve) => helper.on("close", resolve));
  await helper.evaluate(() => void self.onerror("out of memory"));
  await closed;
  expect((await shared) === (await run(page, SPEC, 1))).toBe(true);
});

test("stopping a lab stops its helpers, and it can go on afterwards @once", async ({ page }) => {
  const watching = watchedHelper(page);
  await page.evaluate(async () => {
    await customElements.whenDefined("talweg-lab");
    const lab = document.querySelector("#stage").appendChild(document.createElement("talweg-lab"));
    lab.spec = { lab: "redit", seeds: 30 };
  });
  const lab = page.locator("talweg-lab");
  const { sent } = await watching;
  const pausesInAWhile = async () => {
    const { pauses } = await sent();
    await page.waitForTimeout(300);
    return (await sent()).pauses - pauses;
  };
  await expect.poll(pausesInAWhile).toBeGreaterThan(0);

  await lab.evaluate((element) => element.stop());
  await expect.poll(pausesInAWhile).toBe(0);
  await lab.evaluate((element) => element.patch({ seeds: 29 }));
  await expect.poll(pausesInAWhile).toBeGreaterThan(0);
});

test("helpers start while the leader waits for a stage of the run before @once", async ({ page }) => {
  const sgd = (lr) => ({ optimizer: "sgd", lr });
  await page.evaluate(
    async (runs) => {
      await customElements.whenDefined("talweg-lab");
      const lab = document.querySelector("#stage").appendChild(document.createElement("talweg-lab"));
      lab.spec = { lab: "training", data: "digits", hidden: [128, 128], steps: 10_000, runs };
    },
    [sgd(0.01)],
  );
  const lab = page.locator("talweg-lab");
  await expect.poll(() => lab.getByRole("progressbar").evaluate(({ value }) => value)).toBeGreaterThan(0);
  const watching = watchedHelper(page);
  await lab.evaluate((element, runs) => element.patch({ runs }), [sgd(0.01), sgd(0.02)]);
  const { sent } = await watching;
  await expect.poll(async () => (await sent()).pauses).toBeGreaterThan(5);
});
