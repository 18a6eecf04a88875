import { readFileSync } from "node:fs";
import {
  allowMotion,
  built,
  downloads,
  expect,
  expectDrawn,
  figure,
  SCRIPT,
  SITE,
  settled,
  specOf,
  test,
} from "./support.js";

const EXAMPLE = `<talweg-lab lab="landscape" formula="x^2 + 10y^2" controls="lr"></talweg-lab>`;

test("an embed works on another origin under the documented policy", async ({ page, article, backend }) => {
  const documented = readFileSync("docs/embedding.md", "utf8").match(/^Content-Security-Policy: (.*)$/m)[1];
  const policy = documented.replaceAll("https://example.org", new URL(SITE).origin);
  await page.addInitScript(() => {
    globalThis.violations = [];
    addEventListener("securitypolicyviolation", (event) => violations.push(event.violatedDirective));
  });
  const lab = await article(SCRIPT + EXAMPLE, { "Content-Security-Policy": policy });
  await expectDrawn(lab);
  await expect(lab.getByRole("slider", { name: /Rate/ })).toHaveCount(3);
  await expect(lab.getByRole("textbox", { name: "Formula" })).toHaveCount(0);
  expect((await settled(lab, { lab: "sweep" })).backend).toBe(backend);
  await expectDrawn(lab);
  // One for each module. A sweep that is slow on the CPU adds helpers.
  expect(page.workers().length).toBeGreaterThanOrEqual(2);
  expect(await page.evaluate(() => violations)).toEqual([]);
});

test("a policy without workers still runs, and one without wasm is explained @once", async ({ article }) => {
  const scripts = `script-src ${new URL(SITE).origin}`;
  await expectDrawn(
    await article(SCRIPT + EXAMPLE, { "Content-Security-Policy": `${scripts} 'wasm-unsafe-eval'; worker-src 'none'` }),
  );
  const lab = await article(SCRIPT + EXAMPLE, { "Content-Security-Policy": scripts });
  await expect(lab.getByRole("alert")).toContainText("wasm-unsafe-eval");
});

test("the shared link, tag and sandboxed iframe all show the same experiment", async ({ page, lab, article }) => {
  const { result } = await settled(lab, { preset: "noisy", seed: 5, runs: [{ label: `it's <b>"&amp;` }] });
  await lab.getByRole("button", { name: "Share" }).click();
  const [link, tag, iframe] = await Promise.all(
    ["Link", "Tag", "Iframe"].map((name) => lab.getByLabel(name, { exact: true }).inputValue()),
  );
  expect((await settled(await article(tag))).result).toEqual(result);

  await article(iframe.replace("<iframe", `<iframe sandbox="allow-scripts"`));
  const framed = page.frameLocator("iframe").locator("talweg-lab");
  await expectDrawn(framed);
  expect((await settled(framed)).result).toEqual(result);
  expect((await settled(framed, { lab: "sweep", resolution: 64 })).result.complete).toBe(true);

  await page.goto(link);
  await expect.poll(async () => (await settled(lab)).result).toEqual(result);
});

test("an iframe's address sets parameters, but no event handlers @once", async ({ page }) => {
  await page.goto("embed.html?formula=x^2+y^2&figures=map+rate&onclick=alert(1)&style=display:none");
  const lab = page.locator("talweg-lab");
  expect((await settled(lab)).result.read_as).toBe("x^2 + y^2");
  await expect(lab.locator("figure")).toHaveCount(2);
  expect(await lab.evaluate((element) => element.getAttributeNames())).toEqual(["formula", "figures"]);
});

test("twenty embeds share one download and one worker, idle off screen, and free their memory", async ({
  page,
  article,
}) => {
  await allowMotion(page);
  await page.addInitScript(() => {
    const count = (owner, method, name) => {
      const original = owner[method];
      owner[method] = function (...args) {
        globalThis[name] = (globalThis[name] ?? 0) + 1;
        return original.apply(this, args);
      };
    };
    count(Worker.prototype, "postMessage", "messages");
    count(globalThis, "requestAnimationFrame", "frameRequests");
    const instantiate = WebAssembly.instantiate;
    WebAssembly.instantiate = async (...args) => {
      const instance = await instantiate(...args);
      globalThis.memory = Object.values(instance.exports).find((value) => value instanceof WebAssembly.Memory);
      return instance;
    };
  });
  const files = downloads(page);
  const embeds = Array.from(
    { length: 20 },
    (_, k) => `<talweg-lab loop formula="x^2 + ${k + 1}y^2" figures="map" controls="none"></talweg-lab>`,
  );
  await article(`${SCRIPT}<main>${embeds.join("")}</main><footer style="height: 3000px"></footer>`);
  const labs = await page.locator("talweg-lab").all();
  await expectDrawn(labs[0]);
  expect(await labs[19].evaluate((element) => element.report)).toBeUndefined();
  for (const lab of labs) {
    await lab.scrollIntoViewIfNeeded();
    await expectDrawn(lab);
  }
  expect(files).toEqual(["talweg.js", built("talweg.wasm")]);
  expect(page.workers()).toHaveLength(1);

  const workInHalfASecond = () =>
    page.evaluate(async () => {
      const before = messages + frameRequests;
      await new Promise((resolve) => setTimeout(resolve, 500));
      return messages + frameRequests - before;
    });
  expect(await workInHalfASecond()).toBeGreaterThan(0);
  await page.evaluate(() => scrollTo(0, document.body.scrollHeight));
  await expect.poll(workInHalfASecond).toBe(0);

  const replaceAll = () =>
    page.evaluate(async (html) => {
      globalThis.removed = [...document.querySelectorAll("talweg-lab")].map((lab) => new WeakRef(lab));
      document.querySelector("main").innerHTML = html;
      await Promise.all([...document.querySelectorAll("talweg-lab")].map((lab) => lab.settled()));
      return memory.buffer.byteLength;
    }, embeds.join(""));
  const bytes = await replaceAll();
  await replaceAll();
  // Twenty leaked fields would be 7 MB each time.
  expect((await replaceAll()) - bytes).toBeLessThan(2e6);
  await expect
    .poll(async () => {
      await page.requestGC();
      return page.evaluate(() => removed.filter((lab) => lab.deref()).length);
    })
    .toBe(0);
  await page.evaluate(() => document.querySelector("main").remove());
  await expect.poll(() => page.workers().length).toBe(0);
});

test("attributes set the experiment, now and later @once", async ({ article }) => {
  const attributes = `formula="a x^2" start="2" constants='{"a": 3}' steps="5" gamma="0.5" lr="0.1" schedule="exponential"`;
  const lab = await article(
    `${SCRIPT}<talweg-lab ${attributes} optimizer="sgd adam" figures="convergence map"></talweg-lab>`,
  );
  const { result } = await settled(lab);
  expect(result.runs.map(({ optimizer, lr, loss }) => [optimizer, lr[1], loss[0]])).toEqual([
    ["sgd", 0.05, 12],
    ["adam", 0.05, 12],
  ]);
  await expect(lab.locator("figure .title")).toHaveText(["Convergence", "Landscape"]);
  await lab.evaluate((element) => element.setAttribute("lr", "0.2"));
  await expect.poll(async () => (await specOf(lab)).runs[1].lr).toBe(0.2);
  await lab.evaluate((element) => element.setAttribute("steps", "many"));
  await expect(lab.getByRole("alert")).toContainText("steps: Expected a whole number");
});

test("a host page drives it by properties, methods and events @once", async ({ page, article }) => {
  await allowMotion(page);
  const early = `<script>document.querySelector("talweg-lab").spec = { preset: "quick", steps: 25 };</script>`;
  const lab = await article(`<talweg-lab autoplay="false"></talweg-lab>${early}${SCRIPT}`);
  expect((await settled(lab)).timeline).toBe(25);
  const log = await lab.evaluate(async (element) => {
    const log = [];
    document.addEventListener("talweg-step", ({ detail }) => log.push(`step ${detail.step}`));
    document.addEventListener("talweg-report", ({ detail }) => log.push(`lr ${detail.report.spec.runs[0].lr}`));
    element.seek(7);
    await element.patch({ "runs.0.lr": 0.001 });
    await element.settled();
    await element.patch({ "runs.0.lr": -1 }).catch((error) => log.push(error.path));
    return [...log, element.step, element.spec.runs[0].lr];
  });
  expect(log).toEqual(["step 7", "lr 0.001", "runs.0.lr", 7, 0.001]);
  await lab.evaluate((element) => element.play());
  await expect.poll(() => lab.evaluate(({ step, playing }) => [step, playing])).toEqual([25, false]);
  await page.evaluate(() => document.body.append(document.querySelector("talweg-lab")));
  await expectDrawn(lab);
});

test("the host's CSS cannot break it, and custom properties theme it @once", async ({ page, article }) => {
  const lab = await article(
    `${SCRIPT}<main style="width: 520px"><talweg-lab autoplay="false" figures="map" controls="lr"></talweg-lab></main>`,
  );
  await expectDrawn(lab);
  expect((await lab.boundingBox()).width).toBe(520);
  const plain = await lab.screenshot();
  await page.addStyleTag({
    content:
      "* { font: italic 31px/3 cursive; color: red; letter-spacing: 4px; text-align: right } canvas, button { display: none !important }",
  });
  expect((await lab.screenshot()).equals(plain)).toBe(true);

  await page.addStyleTag({ content: "main { --talweg-background: #000; --talweg-terrain: rgb(255 0 0) }" });
  const middle = () =>
    figure(lab, "map")
      .locator("canvas")
      .first()
      .evaluate((canvas) => [...canvas.getContext("2d").getImageData(330, 170, 1, 1).data]);
  await expect.poll(async () => (await middle())[2]).toBeLessThan(20);
  expect((await middle())[0]).toBeGreaterThan(30);
});

test("it gets over a failed download, an overtaken error and a move, and names a slip @once", async ({
  page,
  article,
}) => {
  await page.route("**/talweg.*.wasm", (route) => route.fulfill({ status: 503 }), { times: 1 });
  const lab = await article(`${SCRIPT}<talweg-lab figures="landscape"></talweg-lab>`);
  await expect(lab.getByRole("alert")).toContainText("could not load");
  await lab.evaluate(async (element) => {
    await element.patch({ backend: "gpu" });
    await element.patch({ backend: "cpu" });
    await element.settled();
    element.remove();
    element.setAttribute("formula", "x^4 + y^4");
    document.body.append(element);
  });
  expect((await settled(lab)).result.read_as).toBe("x^4 + y^4");
  await expect(lab.getByRole("alert")).toHaveCount(0);
  await expect(lab.locator(".warning")).toContainText("no figures “landscape”. There are map");
});

test("a misspelt name among right ones is said, and one that is only absent is not @once", async ({ article }) => {
  const lab = await article(
    `${SCRIPT}<talweg-lab figures="map tuning convergance" controls="lr runs.0.phi stepz runs.1.lrr"></talweg-lab>`,
  );
  await expect(lab.locator(".warning")).toHaveText([/figures “convergance”\./, /controls “stepz runs.1.lrr”\./]);
});

test("figures are readable where CSS has no light-dark() @once", async ({ page, article }) => {
  await page.route("**/talweg.js", async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: (await response.text()).replaceAll("light-dark(", "unknown(") });
  });
  for (const theme of ["light", "dark"]) {
    const lab = await article(`${SCRIPT}<talweg-lab theme="${theme}" figures="map"></talweg-lab>`);
    await settled(lab);
    const middle = () =>
      figure(lab, "map")
        .locator("canvas")
        .first()
        .evaluate((canvas) => canvas.getContext("2d").getImageData(canvas.width / 3, 20, 1, 1).data[1]);
    await expect.poll(async () => Math.abs((await middle()) - (theme === "light" ? 235 : 35))).toBeLessThan(30);
  }
});
