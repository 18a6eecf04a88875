/**
 * `make bench`: the site's benchmark page, the peers beside it, and what only a driver can see, in one Chromium.
 *
 *     node benches/run.js [CASE…]
 *
 * It uses SwiftShader unless TALWEG_GPU=real.
 */

import { execFileSync, spawn } from "node:child_process";
import { readFileSync } from "node:fs";
import { cpus } from "node:os";
import { chromium } from "@playwright/test";
import { build } from "esbuild";
import { executablePath, QUIET, WEBGPU } from "../tests/browser/chromium.js";
import { pointerDrags } from "./drag.js";

const PORT = 8472;
const SITE = `http://localhost:${PORT}/dist/`;
const MINUTES = 60_000;

function print({ title, columns, rows }) {
  const lines = [columns, columns.map(() => "---"), ...rows].map((cells) => `| ${cells.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}

/** Presses the page's button, and reads its tables. */
async function onPage(page, name) {
  await page.goto(`${SITE}benchmark.html?only=${name}`);
  await page.getByRole("button", { name: "Run the benchmark" }).click();
  await page.getByText("Done.").waitFor({ timeout: 10 * MINUTES });
  const tables = await page.locator("#results h2").evaluateAll((headings) =>
    headings.map((heading) => {
      const [columns, ...rows] = [...heading.nextElementSibling.querySelectorAll("tr")].map((row) =>
        [...row.cells].map((cell) => cell.textContent),
      );
      return { title: heading.textContent, columns, rows };
    }),
  );
  if (tables.some(({ title }) => title.endsWith("failed"))) process.exitCode = 1;
  return tables;
}

/** Runs a case of the page together with the peers in `file`. */
async function withPeers(page, file, input) {
  const site = {
    name: "site",
    setup: (bundler) =>
      bundler.onResolve({ filter: /\/talweg\.js$/ }, () => ({ path: `${SITE}talweg.js`, external: true })),
  };
  const options = { entryPoints: [`benches/${file}`], bundle: true, format: "esm", write: false, logLevel: "error" };
  const [{ text }] = (await build({ ...options, plugins: [site] })).outputFiles;
  await page.route("**/peers.js", (route) => route.fulfill({ body: text, contentType: "text/javascript" }));
  await page.goto(`${SITE}benchmark.html`);
  return page.evaluate(async (input) => (await import("./peers.js")).withPeers(input), input);
}

/** The most that the browser's processes hold during a huge sweep, beyond what they hold with a small one. Linux only. */
async function memory(page) {
  const session = await page.context().browser().newBrowserCDPSession();
  const rows = [];
  for (const backend of ["gpu", "cpu"]) {
    await page.goto("about:blank");
    await page.goto(`${SITE}#sweep`);
    const show = (resolution) =>
      page.locator("#lab").evaluate(async (lab, spec) => void (await Object.assign(lab, { spec }).settled()), {
        lab: "sweep",
        preset: "rosenbrock",
        run: { optimizer: "adam" },
        steps: 1000,
        backend,
        resolution,
      });
    await page.waitForFunction(() => document.querySelector("#lab").report);
    await show(64);
    const { processInfo } = await session.send("SystemInfo.getProcessInfo");
    const resident = ({ id }) => Number(/RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1]) / 1024;
    const held = () =>
      processInfo
        .filter(({ type }) => ["renderer", "GPU"].includes(type))
        .reduce((sum, each) => sum + resident(each), 0);
    const samples = [held()];
    const sampling = setInterval(() => samples.push(held()), 20);
    await show(1024);
    await page.waitForTimeout(500);
    clearInterval(sampling);
    rows.push([backend, `${Math.round(Math.max(...samples) - samples[0])} MB`]);
  }
  return [{ title: "The memory for showing 1024 × 1024 starts", columns: ["Backend", "Peak"], rows }];
}

/** The time of each lab's default experiment, and the page's longest task while it computes and plays. */
async function tasks(page) {
  const rows = [];
  for (const { id } of JSON.parse(execFileSync("target/release/talweg", ["labs"]))) {
    await page.goto("about:blank");
    await page.goto(`${SITE}benchmark.html`);
    const { seconds, durations } = await page.evaluate(async (id) => {
      await customElements.whenDefined("talweg-lab");
      const lab = document.querySelector("#stage").appendChild(document.createElement("talweg-lab"));
      const durations = [];
      new PerformanceObserver((list) => durations.push(...list.getEntries().map(({ duration }) => duration))).observe({
        type: "longtask",
      });
      const began = performance.now();
      await Object.assign(lab, { spec: { lab: id } }).settled();
      const seconds = (performance.now() - began) / 1000;
      await new Promise((resolve) => setTimeout(resolve, 1500));
      return { seconds, durations };
    }, id);
    const longest = durations.length > 0 ? `${Math.max(...durations)} ms` : "–";
    rows.push([id, `${seconds.toFixed(1)} s`, durations.length, longest]);
  }
  const columns = ["Lab", "Time", "Tasks over 50 ms on the page's thread", "The longest"];
  return [{ title: "Each lab's default run, from an empty page", columns, rows }];
}

async function drag(page, name) {
  return [...(await onPage(page, name)), await pointerDrags(page, SITE)];
}

const python = (script) => JSON.parse(execFileSync(process.env.PEER_PYTHON ?? "python3", ["-B", `benches/${script}`]));

async function suggestions(page) {
  const [table, ...others] = await onPage(page, "suggestions");
  table.rows.push(python("optuna_gp.py"));
  return [table, ...others];
}

const CASES = {
  sweeps: (page) => withPeers(page, "sweep-peers.js"),
  jax: () => [python("jax_sweep.py")],
  networks: (page) => withPeers(page, "network-peers.js", python("network_problem.py")),
  "jax-networks": () => [python("jax_networks.py")],
  fits: () => [python("least_squares.py")],
  presets: onPage,
  huge: onPage,
  memory,
  drag,
  tasks,
  formula: onPage,
  kernels: onPage,
  suggestions,
  planner: () => [python("baybe_replay.py"), python("interval_coverage.py")],
};
const server = spawn("node", ["scripts/serve.js", ".", PORT]);
await new Promise((resolve) => server.stdout.once("data", resolve));
const isReal = process.env.TALWEG_GPU === "real";
const adapter = isReal ? ["--enable-unsafe-webgpu", "--enable-features=Vulkan", "--ignore-gpu-blocklist"] : WEBGPU;
const painting = isReal ? [] : ["--disable-gpu-compositing"];
const browser = await chromium.launch({ executablePath, args: [...QUIET, ...adapter, ...painting] });
try {
  console.log(`Chromium ${browser.version()} on ${cpus().length} cores of ${cpus()[0].model}`);
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(CASES)) {
    if (!CASES[name]) throw new Error(`There is no case “${name}”. The cases are ${Object.keys(CASES).join(", ")}.`);
    const page = await browser.newPage({ viewport: { width: 1440, height: 1000 } });
    (await CASES[name](page, name)).forEach(print);
    await page.close();
  }
} finally {
  await browser.close();
  server.kill();
}
