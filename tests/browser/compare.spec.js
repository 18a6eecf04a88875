/** The comparison of optimizers, and PyTorch code. */

import { allowMotion, downloaded, expect, figure, settled, specOf, test } from "./support.js";

const RULE = "m = b*m + g\nx = x - lr*m/layer_norm(m)";
const TABLE = `dose;kind;yield\n${Array.from({ length: 40 }, (_, row) => `${row},5;${"ab"[row % 2]};${(row * 7) % 23},1`).join("\n")}`;

const button = (lab, name) => lab.getByRole("button", { name, exact: true });

test("a typed rule goes from the race to a comparison, to a cell's runs, and away @once", async ({ page, lab }) => {
  await settled(lab, { runs: [{ rule: RULE, label: "<b>Mine</b>" }] });
  await page.getByRole("link", { name: "Compare", exact: true }).click();
  await expect.poll(() => specOf(lab)).toMatchObject({ lab: "compare", runs: [{ rule: RULE }, {}, {}] });
  await lab.evaluate((element) => element.patch({ problems: ["noisy-bowl", "moons"], budget: 40 }));
  const { result } = await settled(lab);
  const table = figure(lab, "table");
  await expect(table.getByRole("status")).toContainText(result.verdicts[0].sentence);
  expect(result.verdicts[0].sentence).toMatch(/^<b>Mine<\/b> beats AdamW on/);

  await table.getByTitle("The runs of AdamW on A bowl with noise").click();
  await expect.poll(async () => (await specOf(lab)).lab).toBe("landscape");
  expect((await settled(lab)).result.runs[1].losses).toEqual(result.table[0][1].losses);
  await button(lab, "Back to the table").click();
  expect((await settled(lab)).result).toEqual(result);

  await page.reload();
  expect((await settled(lab)).result).toEqual(result);
  for (const [name, text] of [
    ["table.csv", String(result.table[1][2].losses[4])],
    ["table.md", "| Two moons |"],
    ["table.tex", "\\toprule"],
  ]) {
    expect(String(await downloaded(page, table.getByRole("button", { name })))).toContain(text);
  }
  const card = lab.getByRole("group", { name: "Your rule" });
  await card.locator("summary").click();
  const code = String(await downloaded(page, button(card, "Save as a PyTorch class")));
  expect(code).toContain("x = x - lr * m / layer_norm(m)");
  expect(code).not.toContain("AdamW");
});

test("an imported table becomes one more problem @once", async ({ lab }) => {
  await settled(lab, { lab: "compare", budget: 10, problems: ["valley"] });
  await lab.getByLabel("Import", { exact: true }).setInputFiles({
    name: "doses.csv",
    mimeType: "text/csv",
    buffer: Buffer.from(TABLE),
  });
  await expect(figure(lab, "table").getByRole("rowheader")).toHaveText([/valley/, "Your table: yield"]);
  await lab.getByRole("combobox", { name: "Predict" }).selectOption("kind");
  await expect(figure(lab, "table").getByRole("rowheader")).toHaveText([/valley/, "Your table: kind"]);
});

test("the table fills in as cells finish @once", async ({ page, lab }) => {
  await allowMotion(page);
  await lab.evaluate((element) => {
    element.spec = { lab: "compare", budget: 20_000, problems: ["valley", "digits"] };
  });
  const table = figure(lab, "table");
  await expect(table.getByRole("status")).toContainText("So far, Signum beats");
  await expect(table.getByRole("row").last()).toContainText("…");
  await button(lab, "Stop").click();
});

test("a script that leaves out a search says so first @once", async ({ page, lab }) => {
  await settled(lab, { runs: [{ optimizer: "soap" }, { optimizer: "lbfgs" }] });
  await button(lab, "Python").click();
  await expect(lab.getByRole("dialog")).toContainText("“L-BFGS” is left out");
  expect(String(await downloaded(page, button(lab, "Download the rest")))).toContain("class Soap(");
});
