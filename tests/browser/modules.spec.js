/** What is downloaded, when, and how large it is. */

import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import {
  allowMotion,
  built,
  downloads,
  expect,
  expectDrawn,
  figure,
  SCRIPT,
  settled,
  specOf,
  test,
} from "./support.js";

const FIRST_LOAD_BUDGET = 300_000;
/** For each module's script and wasm together. */
const MODULE_BUDGETS = {
  full: 850_000,
  fitting: 550_000,
  covering: 950_000,
  methods: 1_000_000,
  learning: 1_350_000,
  language: 950_000,
  workbook: 300_000,
  pytorch: 500_000,
};
const RECORDS_BUDGET = 50_000;

const gzipped = (files) => files.reduce((sum, file) => sum + gzipSync(readFileSync(`dist/${file}`)).length, 0);

test("a landscape's first load is within its budget", async ({ page, article }) => {
  await allowMotion(page);
  const files = downloads(page);
  const lab = await article(`${SCRIPT}<talweg-lab lab="landscape"></talweg-lab>`);
  await expectDrawn(lab, "surface");
  await expect.poll(() => lab.evaluate((element) => element.step)).toBeGreaterThan(20);
  console.log(`first load: ${gzipped(files)} bytes gzipped`);
  expect(files).toEqual(["talweg.js", built("talweg.wasm")]);
  expect(gzipped(files)).toBeLessThanOrEqual(FIRST_LOAD_BUDGET);
});

test("each module is within its budget @once", () => {
  const modules = readdirSync("dist").flatMap((file) => file.match(/^talweg-(\w+)\..*\.wasm$/)?.[1] ?? []);
  expect(modules.sort()).toEqual(Object.keys(MODULE_BUDGETS).sort());
  for (const [module, budget] of Object.entries(MODULE_BUDGETS)) {
    const bytes = gzipped([built(`talweg-${module}.js`), built(`talweg-${module}.wasm`)]);
    console.log(`${module}: ${bytes} bytes gzipped`);
    expect.soft(bytes, module).toBeLessThanOrEqual(budget);
  }
  const records = gzipped([built("talweg-records.js")]);
  console.log(`records: ${records} bytes gzipped`);
  expect(records).toBeLessThanOrEqual(RECORDS_BUDGET);
});

test("every module's address has the hash of the build @once", () => {
  const files = readdirSync("dist").filter((file) => file.startsWith("talweg") && file !== "talweg.js");
  const hashes = new Set(files.map((file) => file.split(".")[1]));
  expect([...hashes]).toEqual([expect.stringMatching(/^[0-9a-f]{10}$/)]);
});

test("a script from before an update says to reload, and keeps its race @once", async ({ page, article }) => {
  const lab = await article(`${SCRIPT}<talweg-lab formula="x^2 + 3y^2"></talweg-lab>`);
  await expectDrawn(lab);
  await page.route("**/talweg-*", (route) => route.fulfill({ status: 404 }));
  const refusal = await lab.evaluate((element) => element.patch({ lab: "covering" }).catch(({ message }) => message));
  expect(refusal).toContain("reload the page");
  expect((await specOf(lab)).formula).toBe("x^2 + 3y^2");
});

test("what the first module lacks loads when a control, an attribute or a pause asks for it @once", async ({
  page,
  article,
}) => {
  const files = downloads(page);
  const open = async (attributes = "") => {
    const lab = await article(`${SCRIPT}<talweg-lab formula="x^2 + 3y^2" ${attributes}></talweg-lab>`);
    await settled(lab);
    return lab;
  };
  const optimizerOf = async (lab) => (await settled(lab)).result.runs[0].optimizer;

  let lab = await open();
  expect(files).not.toContain(built("talweg-full.wasm"));
  await lab.getByRole("combobox", { name: "Optimizer" }).first().selectOption("newton");
  expect(await optimizerOf(lab)).toBe("newton");
  expect(files).toContain(built("talweg-full.wasm"));

  lab = await open();
  await lab.evaluate((element) => element.setAttribute("optimizer", "lbfgs"));
  expect(await optimizerOf(lab)).toBe("lbfgs");

  expect(await optimizerOf(await open('optimizer="cma-es"'))).toBe("cma-es");

  lab = await open();
  await lab.evaluate((element) => element.seek(3));
  await expect(figure(lab, "rule")).toContainText("Update t = 3");
});
