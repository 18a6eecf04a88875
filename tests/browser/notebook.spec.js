/** `talweg.Lab` in JupyterLab, from the wheel that `make test-wheel` has installed. */

import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { join } from "node:path";
import { test as base, dragBy, expect, expectDrawn, LABS, settled, specOf } from "./support.js";

const PYTHON = join(process.env.TALWEG_CACHE ?? join(homedir(), ".cache/talweg"), "python/bin/python");
const ORIGIN = "http://127.0.0.1:8473";

const test = base.extend({
  /** A server in a folder of its own, with settings that make it ask nothing of the internet. */
  jupyter: async ({ browserName: _ }, use) => {
    const folder = mkdtempSync(join(tmpdir(), "talweg-jupyter-"));
    const token = randomUUID();
    mkdirSync(join(folder, "work"));
    const options = [
      "--no-browser",
      "--allow-root",
      "--ip=127.0.0.1",
      `--port=${new URL(ORIGIN).port}`,
      "--ServerApp.port_retries=0",
      "--expose-app-in-browser",
      "--LabApp.news_url=None",
      "--LabApp.extension_manager=readonly",
      "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
    ];
    const env = { ...process.env, JUPYTER_TOKEN: token, JUPYTER_CONFIG_DIR: folder, JUPYTER_DATA_DIR: folder };
    const server = spawn(PYTHON, ["-m", "jupyterlab", ...options], { cwd: join(folder, "work"), env, stdio: "ignore" });
    const ended = new Promise((resolve) => server.on("exit", resolve));
    const isUp = () =>
      fetch(`${ORIGIN}/api`).then(
        ({ ok }) => ok,
        () => false,
      );
    try {
      await expect.poll(isUp, { timeout: 60_000 }).toBe(true);
      await use({ path: join(folder, "work/lab.ipynb"), address: `${ORIGIN}/doc/tree/lab.ipynb?token=${token}` });
    } finally {
      server.kill();
      await ended;
      rmSync(folder, { recursive: true });
    }
  },
});

function notebookOf(sources) {
  const cell = (source, id) => ({
    cell_type: "code",
    id: `c${id}`,
    source,
    metadata: {},
    outputs: [],
    execution_count: null,
  });
  const kernelspec = { name: "python3", display_name: "Python 3" };
  return JSON.stringify({ cells: sources.map(cell), metadata: { kernelspec }, nbformat: 4, nbformat_minor: 5 });
}

const command = (page, name) => page.evaluate((name) => jupyterapp.commands.execute(name).then(() => {}), name);

async function kernelIsReady(page) {
  await page.waitForFunction(
    () => globalThis.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === "idle",
  );
}

/** Runs code in the notebook's kernel, and returns what it prints. */
function python(page, code) {
  return page.evaluate(async (code) => {
    const request = jupyterapp.shell.currentWidget.sessionContext.session.kernel.requestExecute({ code });
    let printed = "";
    request.onIOPub = ({ content }) => (printed += content.text ?? content.evalue ?? "");
    await request.done;
    return printed.trim();
  }, code);
}

/** The names of the files that the page asks the kernel for. */
function fileRequests(page) {
  const names = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => {
      const name = payload.toString().match(/"kind":"read","name":"(.*?)"/)?.[1];
      if (name) names.push(name.replace(/\.[0-9a-f]{10}\./, "."));
    }),
  );
  return names;
}

test("a lab lives in JupyterLab without the network, and leaves its picture @once", async ({ page, jupyter }) => {
  test.slow();
  const outside = [];
  await page.context().route(
    (url) => url.protocol.startsWith("http") && url.origin !== ORIGIN,
    (route) => {
      outside.push(route.request().url());
      return route.abort();
    },
  );
  const requested = fileRequests(page);
  const sources = [
    'import talweg\nlab = talweg.Lab({"preset": "himmelblau"}, figures="map", controls="lr steps share")\nlab',
    'other = talweg.Lab({"lab": "fit"}, figures="curve", controls="none")\nother',
  ];
  writeFileSync(jupyter.path, notebookOf(sources));
  await page.setViewportSize({ width: 1200, height: 2000 });
  await page.goto(jupyter.address);
  await kernelIsReady(page);
  await command(page, "notebook:run-all-cells");
  const [lab, other] = [0, 1].map((index) => page.locator(".jp-Cell").nth(index).locator("talweg-lab"));
  const picture = page.locator(".jp-OutputArea img").first();

  async function savedPicture() {
    await command(page, "docmanager:save");
    return JSON.parse(readFileSync(jupyter.path, "utf8")).cells[0].outputs[1].data["image/png"];
  }

  await test.step("both labs draw, in place of their pictures", async () => {
    await expectDrawn(lab);
    await expectDrawn(other, "curve");
    await expect(picture).toBeHidden();
  });

  await test.step("the kernel sees the reader's edits, and has the same numbers", async () => {
    const before = await specOf(lab);
    await dragBy(page, lab.getByRole("button", { name: /^start/ }), [40, 30]);
    await lab.getByRole("textbox", { name: "Steps" }).fill("");
    await page.keyboard.type("37\n");
    await expect.poll(async () => (await specOf(lab)).steps).toBe(37);
    const { spec, result } = await settled(lab);
    expect(spec.start).not.toEqual(before.start);
    await expect
      .poll(async () => JSON.parse(await python(page, "import json; print(json.dumps(lab.spec))")))
      .toEqual(spec);
    const lastLoss = await python(page, 'print(lab.spec["steps"], lab.report.result["runs"][0]["loss"][-1])');
    expect(lastLoss.split(" ").map(Number)).toEqual([37, result.runs[0].loss.at(-1)]);
    // JupyterLab has taken no digit for its own shortcut, which would make the cell a heading.
    await expect(page.locator(".jp-MarkdownCell")).toHaveCount(0);
  });

  await test.step("the lab follows the kernel, and the saved picture follows the lab", async () => {
    const earlier = await savedPicture();
    await python(page, 'lab.spec = {"formula": "abs(x) + y^2"}');
    await expect.poll(async () => (await specOf(lab)).formula).toBe("abs(x) + y^2");
    await expect.poll(savedPicture).not.toBe(earlier);
    await lab.getByRole("button", { name: "Share" }).click();
    const code = await lab.getByRole("textbox", { name: "Python" }).inputValue();
    expect(await python(page, `print(${code}.spec == lab.spec)`)).toBe("True");
    await page.keyboard.press("Escape");
  });

  await test.step("the lab takes the notebook's theme and new options, and Ctrl+S still saves", async () => {
    const brightness = () =>
      lab
        .locator("canvas")
        .first()
        .evaluate((canvas) => {
          const { data } = canvas.getContext("2d").getImageData(canvas.width / 2, canvas.height / 8, 1, 1);
          return data[1];
        });
    expect(await brightness()).toBeGreaterThan(150);
    await page.evaluate(() => jupyterapp.commands.execute("apputils:change-theme", { theme: "JupyterLab Dark" }));
    await expect.poll(brightness).toBeLessThan(110);

    await python(page, 'lab.figures = ["map", "convergence"]');
    await expectDrawn(lab, "convergence");
    const saved = page.waitForRequest(
      (request) => request.method() === "PUT" && request.url().includes("contents/lab.ipynb"),
    );
    await lab.getByRole("textbox", { name: "Steps" }).press("Control+s");
    await saved;
  });

  await test.step("a spec beyond the server's limit for a message reaches the kernel", async () => {
    await other.evaluate((element) => {
      const rows = Array.from({ length: 11_000 }, (_, x) => `${x},${2 * x + (x % 3)},${"é".repeat(500)}`);
      element.spec = { lab: "fit", data: `x,y,note\n${rows.join("\n")}\n`, model: "y = a*x", runs: [] };
    });
    await expect.poll(() => python(page, 'print(other.spec["data"].count("é"))')).toBe("5500000");
  });

  await test.step("every module works, and has come once", async () => {
    const ids = ["sweep", "covering", "bayes", "training", "tyr-pruner"];
    expect(LABS).toEqual(expect.arrayContaining(ids));
    for (const id of ids) expect((await settled(other, { lab: id, preset: "quick" })).spec.lab).toBe(id);
    expect(await lab.evaluate(async (element) => (await element.export("python")).text())).toContain("import torch");
    expect(requested).toEqual(expect.arrayContaining(["talweg.js", "talweg.wasm", "moby-dick/model.safetensors"]));
    expect(requested).toEqual([...new Set(requested)]);
    expect(outside).toEqual([]);
  });

  await test.step("without its kernel, the notebook shows the picture", async () => {
    await command(page, "docmanager:save");
    await command(page, "notebook:shutdown-kernel");
    await page.reload();
    await expect(picture).toBeVisible();
    expect(await picture.evaluate((image) => image.naturalWidth)).toBeGreaterThan(700);
  });
});
