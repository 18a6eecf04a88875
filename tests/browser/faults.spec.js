import { built, cell, expect, expectDrawn, SCRIPT, settled, specOf, test } from "./support.js";

/** Runs `code` at the start of the page's first workers. */
function sabotage(page, code, workers = Number.MAX_SAFE_INTEGER) {
  return page.addInitScript(
    ([code, workers]) => {
      globalThis.Blob = class extends Blob {
        constructor(parts, options) {
          super(workers-- > 0 ? [code, ...parts] : parts, options);
        }
      };
    },
    [code, workers],
  );
}

const SABOTAGE = {
  "WebGPU is not available": "delete WorkerNavigator.prototype.gpu;",
  "the request for a WebGPU adapter failed": "GPU.prototype.requestAdapter = () => { throw new Error('refused'); };",
  "the GPU device was lost": `{
    let count = 0;
    const original = GPUDevice.prototype.createCommandEncoder;
    GPUDevice.prototype.createCommandEncoder = function () { if (++count === 3) this.destroy(); return original.call(this); };
  }`,
  "the GPU refused the work": `{
    const original = GPUDevice.prototype.createShaderModule;
    GPUDevice.prototype.createShaderModule = function ({ code }) { return original.call(this, { code: code + "not wgsl" }); };
  }`,
};

for (const [reason, code] of Object.entries(SABOTAGE)) {
  test(`a sweep finishes on the CPU when ${reason} @gpu`, async ({ page, article }) => {
    await sabotage(page, code);
    const lab = await article(`${SCRIPT}<talweg-lab lab="sweep"></talweg-lab>`);
    const { result } = await settled(lab);
    const losses = result.loss.flat();
    expect(losses.every((loss) => loss >= 0 && loss < 0.1)).toBe(true);
    // A lost batch would leave many zeros. In single precision, one run ends exactly on a minimum.
    expect(losses.filter((loss) => loss === 0).length).toBeLessThanOrEqual(1);
    await expect(lab.locator(".compute")).toContainText(`Sweep: CPU, because ${reason}`);
  });
}

test("a shader that fails to compile leaves the device to the next run @gpu", async ({ page, article }) => {
  await page.addInitScript(() => {
    // Without a worker the run uses this page's device.
    globalThis.Worker = undefined;
    globalThis.devices = new Set();
    const { createComputePipeline, pushErrorScope, popErrorScope } = GPUDevice.prototype;
    const scopes = [];
    Object.assign(GPUDevice.prototype, {
      pushErrorScope(filter) {
        scopes.push({ filter });
        pushErrorScope.call(this, filter);
      },
      popErrorScope() {
        const { error } = scopes.pop();
        return popErrorScope.call(this).then((found) => error ?? found);
      },
      createComputePipeline(descriptor) {
        if (globalThis.devices.size === 0) {
          const error = new GPUInternalError("the compiler gave up");
          const scope = scopes.findLast(({ filter }) => filter === "internal");
          if (scope) scope.error = error;
          else this.dispatchEvent(new GPUUncapturedErrorEvent("uncapturederror", { error }));
        }
        globalThis.devices.add(this);
        return createComputePipeline.call(this, descriptor);
      },
    });
  });
  const lab = await article(`${SCRIPT}<talweg-lab lab="sweep" preset="quick" backend="gpu"></talweg-lab>`);
  await expect(lab.getByRole("alert")).toContainText("the GPU refused the work (the compiler gave up)");
  expect((await settled(lab, { lab: "sweep", preset: "quick", backend: "gpu" })).backend).toBe("gpu");
  expect(await page.evaluate(() => globalThis.devices.size)).toBe(1);
});

test("a browser that knows fewer limits, as Firefox 141 to 150, gives a device @gpu", async ({ page, article }) => {
  await page.addInitScript(() => {
    globalThis.Worker = undefined;
    const original = GPUAdapter.prototype.requestDevice;
    globalThis.requestDevice = async function (descriptor) {
      const unknown = Object.keys(descriptor?.requiredLimits ?? {}).find((key) => /In(Vertex|Fragment)Stage/.test(key));
      if (unknown) throw new DOMException(`Limit '${unknown}' not recognized.`, "OperationError");
      return original.call(this, descriptor);
    };
    GPUAdapter.prototype.requestDevice = globalThis.requestDevice;
  });
  const lab = await article(`${SCRIPT}<talweg-lab lab="sweep" preset="quick" backend="gpu"></talweg-lab>`);
  expect((await settled(lab)).backend).toBe("gpu");
  expect(await page.evaluate(() => GPUAdapter.prototype.requestDevice === globalThis.requestDevice)).toBe(true);
});

test("Firefox gets empty submissions while a result is awaited, and no longer @gpu", async ({ page, article }) => {
  await page.addInitScript(() => {
    globalThis.Worker = undefined;
    globalThis.nudges = 0;
    Object.defineProperty(navigator, "userAgent", { value: "Gecko/20100101 Firefox/150.0" });
    const { submit } = GPUQueue.prototype;
    const { mapAsync } = GPUBuffer.prototype;
    let wake;
    GPUQueue.prototype.submit = function (commands) {
      submit.call(this, commands);
      if (commands.length > 0) return;
      globalThis.nudges++;
      wake?.();
    };
    // Firefox notices finished work at a submission, or else after 100 ms. This one has no timer.
    GPUBuffer.prototype.mapAsync = async function (...range) {
      await mapAsync.apply(this, range);
      await new Promise((resolve) => (wake = resolve));
    };
  });
  const lab = await article(`${SCRIPT}<talweg-lab lab="sweep" preset="quick" backend="gpu"></talweg-lab>`);
  expect((await settled(lab)).backend).toBe("gpu");
  const nudges = await page.evaluate(() => globalThis.nudges);
  await page.waitForTimeout(100);
  expect(await page.evaluate(() => globalThis.nudges)).toBe(nudges);
});

const retry = (lab) => lab.getByRole("button", { name: "Try again" }).click();

test("a worker that panics is explained and replaced @once", async ({ page, article }) => {
  // A compiled kernel that fails is something that the runner does not expect.
  await sabotage(
    page,
    "WebAssembly.Instance = class { static [Symbol.hasInstance] = () => true; exports = { run() { throw new RangeError(); } }; };",
    1,
  );
  const lab = await article(`${SCRIPT}<talweg-lab lab="sweep" formula="x^4 + y^2" backend="cpu"></talweg-lab>`);
  await expect(lab.getByRole("alert")).toContainText("The run crashed, which is a bug: panicked");
  await retry(lab);
  const { spec, result } = await settled(lab);
  expect([spec.formula, result.complete]).toEqual(["x^4 + y^2", true]);
  await expect(lab.getByRole("alert")).toHaveCount(0);
});

test("a crash costs no typed-in experiment @once", async ({ page, article }) => {
  await sabotage(
    page,
    `addEventListener("message", ({ data }) => { if (data.spec?.includes("99.5")) throw new RangeError("no memory"); });`,
    1,
  );
  const lab = await article(`${SCRIPT}<talweg-lab lab="bayes" preset="table"></talweg-lab>`);
  await cell(lab, "yield", 2).fill("99.5");
  await page.keyboard.press("Enter");
  await expect(lab.getByRole("alert")).toContainText("no memory");
  await expect(cell(lab, "yield", 2)).toHaveValue("99.5");
  await retry(lab);
  expect((await settled(lab)).result.best.value).toBe(99.5);
});

for (const name of ["talweg.wasm", "talweg-language.wasm", "moby-dick/model.safetensors"]) {
  test(`a failed download of ${name} is explained, and can be tried again @once`, async ({ page, article }) => {
    const file = name.endsWith(".wasm") ? built(name) : name;
    await page.route(`**/${file}`, (route) => route.fulfill({ status: 503 }));
    const lab = await article(
      `${SCRIPT}<talweg-lab lab="learning-to-watermark" preset="quick" prompt="Ahab"></talweg-lab>`,
    );
    await expect(lab.getByRole("alert")).toContainText(`${file} answered 503`);
    await page.unrouteAll();
    await retry(lab);
    await expectDrawn(lab, "evidence");
    expect((await specOf(lab)).prompt).toBe("Ahab");
    await expect(lab.getByRole("alert")).toHaveCount(0);
  });
}

test("the playground shows no other lab while one loads, and tries a failed download again @once", async ({
  page,
  lab,
}) => {
  let fail;
  const failure = new Promise((resolve) => (fail = resolve));
  await page.route("**/talweg-covering.*", (route) => failure.then(() => route.abort()));
  await page.evaluate(() => (location.hash = "covering"));
  await expect(lab.getByRole("status", { name: "Loading" })).toBeVisible();
  await expect(lab.locator("figure, .controls")).toHaveCount(0);
  await expect(page.locator(".intro[data-lab=covering]")).toBeVisible();

  fail();
  await expect(lab.getByRole("alert")).toContainText("could not load");
  await page.unrouteAll();
  await retry(lab);
  await expect(lab.locator("[data-figure=cover]")).toBeVisible();
});

test("where storage is forbidden, the playground says so and keeps the table in its address @once", async ({
  page,
}) => {
  await page.addInitScript(() => {
    Object.defineProperty(globalThis, "localStorage", {
      get() {
        throw new DOMException("forbidden", "SecurityError");
      },
    });
  });
  await page.goto("./#experiments");
  const lab = page.locator("#lab");
  await page.getByRole("button", { name: "Switch between light and dark" }).click();
  await cell(lab, "yield", 2).fill("99");
  await page.keyboard.press("Enter");
  await expect(lab.locator(".notices")).toContainText("will not keep the table");
  await page.reload();
  await expect(cell(lab, "yield", 2)).toHaveValue("99");
});
