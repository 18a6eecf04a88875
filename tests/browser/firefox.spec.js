import { readFileSync } from "node:fs";
import { launch } from "puppeteer-core";
import { findProgram } from "../../scripts/browsers.js";
import { expect, SITE, test } from "./support.js";

/** Without the second, Firefox finds no adapter on lavapipe. */
const WEBGPU = { "dom.webgpu.enabled": true, "gfx.webgpu.ignore-blocklist": true };
const PYTORCH = JSON.parse(readFileSync("tests/reference/classic-optimizers.json", "utf8"));

// Firefox can hang, too rarely to find out where. A real fault fails the second try too.
test.describe.configure({ retries: 1, timeout: 60_000 });

async function inFirefox(extraPrefsFirefox, use) {
  const executablePath = findProgram("firefox");
  const browser = await launch({ browser: "firefox", executablePath, extraPrefsFirefox });
  try {
    const page = await browser.newPage();
    const messages = [];
    page
      .on("console", (message) => messages.push(message.text()))
      .on("pageerror", (error) => messages.push(error.message));
    await page.goto(`${SITE}embed.html`);
    await use(page);
    expect(messages).toEqual([]);
  } finally {
    await browser.close();
  }
}

for (const [backend, preferences] of Object.entries({ cpu: { "dom.webgpu.enabled": false }, gpu: WEBGPU })) {
  test(`the race and the map finish and draw in Firefox, on the ${backend} @once`, () =>
    inFirefox(preferences, async (page) => {
      for (const lab of ["landscape", "sweep", "training", "bayes"]) {
        const spec = { lab, preset: "quick", backend: backend === "gpu" ? "gpu" : "auto" };
        const found = await page.evaluate(async (spec) => {
          await customElements.whenDefined("talweg-lab");
          const element = Object.assign(document.querySelector("talweg-lab"), { spec });
          const { backend, warnings } = await element.settled();
          const picture = await createImageBitmap(await element.export("png"));
          const context = new OffscreenCanvas(400, 400).getContext("2d");
          context.drawImage(picture, 0, 0, 400, 400);
          return [
            backend,
            warnings,
            new Set(new Uint32Array(context.getImageData(0, 0, 400, 400).data.buffer)).size > 100,
          ];
        }, spec);
        expect(found, lab).toEqual([backend, [], true]);
      }
    }));
}

test("Firefox's GPU agrees with PyTorch and with the CPU @once", () =>
  inFirefox(WEBGPU, async (page) => {
    const { miss, differing, network } = await page.evaluate(async ({ cases, landscapes }) => {
      const { run } = await import("./talweg.js");
      const both = async (spec, pick) => {
        const gpu = await run({ ...spec, backend: "gpu" });
        const cpu = await run({ ...spec, backend: "cpu" });
        if (gpu.backend !== "gpu") throw new Error(`${spec.lab} did not use the GPU`);
        const twins = pick(cpu.result).flat();
        return pick(gpu.result)
          .flat()
          .map((value, index) => [value, twins[index]]);
      };
      let miss = 0;
      for (const { optimizer, hyper, schedule, landscape, start, steps, at, xy } of cases) {
        const runs = [{ optimizer, schedule, ...hyper }];
        const { path } = (await run({ formula: landscapes[landscape].formula, start, steps, runs, backend: "gpu" }))
          .result.runs[0];
        miss = Math.max(
          miss,
          ...at.flatMap((step, index) => xy[index].map((value, axis) => Math.abs(path[step][axis] - value))),
        );
      }
      const basins = await both(
        { lab: "sweep", preset: "himmelblau", resolution: 128, outputs: ["basin"] },
        ({ basin }) => basin,
      );
      const network = await both({ lab: "training", preset: "quick" }, ({ slice }) => slice.loss);
      return {
        miss,
        differing: basins.filter(([gpu, cpu]) => gpu !== cpu).length,
        network: Math.max(...network.map(([gpu, cpu]) => Math.abs(gpu / cpu - 1))),
      };
    }, PYTORCH);
    console.log(`Firefox: ${miss} from PyTorch, ${differing} basin pixels differ, ${network} on a network's landscape`);
    // The same bounds as in tests/parity.
    expect([miss > 1e-9 && miss < 8e-6, differing <= 4, network < 1e-4]).toEqual([true, true, true]);
  }));
