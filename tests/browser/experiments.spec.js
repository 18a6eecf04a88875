import { readFileSync } from "node:fs";
import {
  built,
  cell,
  downloaded,
  downloads,
  expect,
  figure,
  SCRIPT,
  settled,
  specInAddress,
  specOf,
  test,
} from "./support.js";

const CELLS = "heat\t<b>dose</b>\tgrip\r\n20\t0,5\t1\r\n40\t2\t4,5\r\n60\t0,1\t3\r\n80\t8\t2\r\n50\t1\t5\r\n";

function paste(target, text) {
  return target.evaluate((element, text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text", text);
    element.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData, bubbles: true, composed: true, cancelable: true }),
    );
  }, text);
}

test("a pasted table gives a batch, takes its results, survives a reload and is exported @once", async ({ page }) => {
  await page.goto("./#experiments");
  const lab = page.locator("#lab");
  await figure(lab, "suggestions").hover();
  await paste(page.locator("body"), CELLS);
  await expect(lab.locator(".notices")).toContainText("grip to lower");
  await lab.getByRole("combobox", { name: "grip", exact: true }).selectOption("Raise");
  await lab.getByRole("checkbox", { name: "heat: whole" }).check();
  await lab.getByRole("checkbox", { name: "<b>dose</b>: log" }).check();
  await lab.getByRole("textbox", { name: "heat: to" }).fill("90");
  await page.keyboard.press("Tab");
  const { spec, result } = await settled(lab);
  expect([spec.goal, spec.bounds[0], spec.whole, spec.log]).toEqual(["max", [20, 90], ["heat"], ["<b>dose</b>"]]);
  await expect(figure(lab, "suggestions").locator("th").nth(1)).toHaveText("<b>dose</b>");

  await lab.getByRole("button", { name: "Add these to the table" }).click();
  await expect(cell(lab, "heat", 7)).toHaveValue(String(result.suggestions[0].x[0]));
  await expect(cell(lab, "grip", 7)).toBeFocused();
  await page.keyboard.type("7,5\n6\n");
  await paste(cell(lab, "grip", 9), "2\r\n3\r\n");
  await page.reload();
  const { history, best } = (await settled(lab)).result;
  expect([history.slice(5).map(({ value }) => value), best.x]).toEqual([[7.5, 6, 2, 3], result.suggestions[0].x]);

  await figure(lab, "table").locator("summary").click();
  const csv = await downloaded(page, figure(lab, "table").getByRole("button", { name: "CSV" }));
  expect(String(csv).trim().split("\n").slice(0, 2)).toEqual(["heat,<b>dose</b>,grip", "20,0.5,1"]);
  expect(String(csv).trim().split("\n")).toHaveLength(10);

  await page.goto("./#covering");
  await expect(figure(lab, "cover")).toBeVisible();
  await page.goto("./#experiments");
  await lab.getByRole("button", { name: "Remove row 7" }).click();
  await lab.getByRole("button", { name: "Undo" }).click();
  // The first file again must not cost the results.
  await paste(page.locator("body"), CELLS);
  await lab.getByRole("button", { name: "Use it in place of the table" }).click();
  await lab.getByRole("button", { name: "My tables (2)" }).click();
  await lab.getByRole("dialog").getByRole("button", { name: "Open" }).last().click();
  await expect(cell(lab, "grip", 7)).toHaveValue("7.5");
});

test("a result counts without Enter, whether a button, a reload or a closed tab follows @once", async ({
  page,
  context,
}) => {
  await page.goto("./#experiments");
  const lab = page.locator("#lab");
  const add = lab.getByRole("button", { name: "Add these to the table" });
  await add.dblclick();
  await expect(cell(lab, "yield", 11)).toBeFocused();
  await expect(cell(lab, "yield", 16)).toHaveCount(0);
  await settled(lab);
  const bookmark = page.url();

  await page.keyboard.type("77.7");
  await add.click();
  await expect(cell(lab, "yield", 18)).toBeVisible();
  await expect(cell(lab, "yield", 11)).toHaveValue("77.7");
  await cell(lab, "yield", 12).pressSequentially("-1,5");
  await page.reload();
  await expect(cell(lab, "yield", 12)).toHaveValue("-1.5");
  await cell(lab, "yield", 13).pressSequentially("66.6");
  await page.close();

  const later = await context.newPage();
  await later.goto(bookmark);
  const reopened = later.locator("#lab");
  await expect(cell(reopened, "yield", 11)).toHaveValue("");
  await cell(reopened, "yield", 2).fill("21.5");
  await expect(reopened.locator(".notices")).toContainText("may be newer");
  await reopened.getByRole("button", { name: "Open that copy" }).click();
  await expect(cell(reopened, "yield", 13)).toHaveValue("66.6");
  await expect(figure(reopened, "table")).toContainText("Safari deletes it after seven days");
  const csv = String(await downloaded(later, reopened.getByRole("button", { name: "Save the table" })));
  expect(["77.7", "-1.5", "66.6"].filter((result) => !csv.includes(`,${result},`))).toEqual([]);
});

test("pasted rows go through the table's reader, and none of their cells is dropped @once", async ({ article }) => {
  const lab = await article(`${SCRIPT}<talweg-lab lab="bayes" preset="table"></talweg-lab>`);
  await paste(cell(lab, "temperature", 11), "51, 21, 0.3, 22, 1\n52, 22, 0.4, 23, 2\n");
  await expect(cell(lab, "impurity", 12)).toHaveValue("2");
  const before = await specOf(lab);
  await paste(cell(lab, "yield", 2), "1\t2\t3\n");
  await expect(lab.getByRole("alert")).toContainText("have 3 cells and there is room for 2");
  await paste(cell(lab, "temperature", 2), "x1, x2, y\n1, 2, 3\n");
  await expect(lab.getByRole("dialog")).toContainText("Use it in place of the table");
  expect(await specOf(lab)).toEqual(before);
});

test("a workbook's sheet is chosen and read, by a module that loads only then @once", async ({ page, article }) => {
  const files = downloads(page);
  const lab = await article(`${SCRIPT}<talweg-lab lab="bayes" preset="table"></talweg-lab>`);
  await settled(lab);
  expect(files).not.toContain(built("talweg-workbook.wasm"));
  await lab.getByLabel("Import", { exact: true }).setInputFiles("tests/files/runs.xlsx");
  await expect(lab.getByRole("dialog").getByRole("button", { name: /^Open/ })).toHaveCount(2);
  await lab.getByRole("button", { name: "Open Runs" }).click();
  await expect(cell(lab, "dose", 9)).toHaveValue("1.234");
});

test("a dropped file is read in its own encoding, and a bad cell is marked until it is mended @once", async ({
  lab,
}) => {
  await settled(lab, { lab: "bayes", preset: "quick" });
  await lab.evaluate((element) => {
    const bytes = Uint8Array.from("T °C;y\n1,5;2\nwarm;3\n4;1\n", (letter) => letter.charCodeAt(0));
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([bytes], "runs.csv"));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
  });
  await expect(lab.locator(".notices")).toContainText("Row 3, column “T °C”: “warm” is not a number");
  await expect(cell(lab, "T °C", 3)).toHaveAttribute("aria-invalid", "true");
  await cell(lab, "T °C", 3).fill("2");
  await cell(lab, "T °C", 3).press("Enter");
  expect((await settled(lab)).result.history.map(({ x }) => x[0])).toEqual([1.5, 2, 4]);
});

test("an embed keeps what is typed into it, and says when it cannot @once", async ({ page, article }) => {
  const lab = await article(`${SCRIPT}<talweg-lab lab="mobo-osd" preset="table"></talweg-lab>`);
  await cell(lab, "yield", 2).fill("99");
  await page.keyboard.press("Enter");
  await page.reload();
  await expect(cell(lab, "yield", 2)).toHaveValue("99");

  await page.evaluate(() => {
    Storage.prototype.setItem = () => {
      throw new DOMException("full", "QuotaExceededError");
    };
  });
  await cell(lab, "yield", 3).fill("98");
  await page.keyboard.press("Enter");
  await expect(lab.locator(".notices")).toContainText("will not keep the table");
  expect((await specOf(lab)).data).toContain(",98,");
});

test("a table kept in format version 1 opens @once", async ({ page, lab }) => {
  const stored = readFileSync("tests/fixtures/table-v1.json", "utf8");
  await page.evaluate((stored) => localStorage.setItem("talweg:table:1:1-2", stored), stored);
  await settled(lab, { lab: "bayes", preset: "quick" });
  await lab.getByRole("button", { name: "My tables (1)" }).click();
  await lab.getByRole("dialog").getByRole("button", { name: "Open" }).click();
  await expect(cell(lab, "yield", 7)).toHaveValue("77.2");
});

test("a campaign with a category takes constraints, a limit and candidates, and survives a reload @once", async ({
  page,
}) => {
  await page.goto("./#experiments");
  const lab = page.locator("#lab");
  const box = (name) => lab.getByRole("textbox", { name, exact: true });
  const enter = async (name, text) => {
    await box(name).fill(text);
    await box(name).blur();
  };
  await lab.getByLabel("Import", { exact: true }).setInputFiles("tests/files/experiments/category.csv");
  await lab.getByRole("button", { name: "Raise yld instead" }).click();
  await enter("catalyst: names", "cat-B,1,4-new");
  await lab.getByRole("combobox", { name: "seconds: kind" }).selectOption("levels");
  await enter("seconds: values", "100, 250 400");
  await enter("heat: step", "5");

  await enter("Constraints", "heat >= 90\nseconds > 0\nheat <= 80");
  await expect(lab.getByRole("alert")).toContainText("“heat >= 90” and “heat <= 80” together");
  await enter("Constraints", "if catalyst = cat-B then heat <= 82");
  await expect.poll(() => specInAddress(page)).toMatchObject({ constraints: [expect.stringContaining("82")] });
  await page.reload();
  const { spec, result } = await settled(lab);
  expect(spec.levels).toEqual({ catalyst: ["cat-B", "1,4-new"], seconds: [100, 250, 400] });
  for (const {
    x: [catalyst, seconds, heat],
  } of result.suggestions) {
    expect([catalyst === "1,4-new" || heat <= 80, [100, 250, 400].includes(seconds), heat % 5]).toEqual([
      true,
      true,
      0,
    ]);
  }

  await figure(lab, "predictions").getByRole("combobox", { name: "catalyst" }).selectOption("cat-A");
  expect((await settled(lab)).result.predictions[0].predicted[0]).toBeLessThan(40);

  await lab.getByRole("combobox", { name: "yld", exact: true }).selectOption("Keep in limits");
  await enter("yld: at most", "");
  await expect(lab.getByRole("alert")).toContainText("needs a number");
  await enter("yld: at most", "90");
  await enter("yld: at least", "80,5");
  await expect(figure(lab, "suggestions")).toContainText("keep yld from 80.5 to 90");

  await lab.getByRole("button", { name: "Paste one" }).click();
  await lab.getByRole("dialog").getByRole("textbox").fill("catalyst,seconds,heat\ncat-B,100,41\ncat-B,250,62\n");
  await lab.getByRole("button", { name: "Use it", exact: true }).click();
  await expect(lab.locator(".notices")).toContainText("used up after 2 more experiments");
  await lab.getByRole("button", { name: "Add these to the table" }).click();
  await expect(cell(lab, "catalyst", 20)).toHaveValue("cat-B");
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true });

  // A tap ends the typing and ticks the box with no frame in between.
  test("a tap on another control keeps what was just typed @once", async ({ page }) => {
    await page.goto("./#experiments");
    const lab = page.locator("#lab");
    await lab.getByLabel("Import", { exact: true }).setInputFiles("tests/files/experiments/category.csv");
    await lab.getByRole("textbox", { name: "catalyst: names" }).fill("cat-A, cat-B");
    await lab.getByRole("checkbox", { name: "heat: log" }).tap();
    await expect(lab.getByRole("checkbox", { name: "heat: log" })).toBeChecked();
    expect((await settled(lab)).spec.levels).toEqual({ catalyst: ["cat-A", "cat-B"] });
  });
});

test("a replay is a tick away, and the table's suggestions come back @once", async ({ article }) => {
  const lab = await article(`${SCRIPT}<talweg-lab lab="bayes" preset="suzuki"></talweg-lab>`);
  await lab.getByRole("checkbox", { name: "Replay the table against chance" }).check();
  expect((await settled(lab)).result.replay.seeds).toHaveLength(20);
  await expect(figure(lab, "replay")).toContainText("The planner beats chance");
  await lab.getByRole("checkbox", { name: "Replay the table against chance" }).uncheck();
  await expect(figure(lab, "suggestions")).toContainText("P1-L4");
});

test("on a phone, the row's conditions stay in sight while its result is typed @once", async ({ page, article }) => {
  await page.setViewportSize({ width: 360, height: 700 });
  const lab = await article(`${SCRIPT}<talweg-lab lab="mobo-osd" preset="suzuki"></talweg-lab>`);
  await expect(lab.getByRole("img", { name: "on the front" }).first()).toBeVisible();
  await cell(lab, "yield", 97).click();
  await page.keyboard.type("1");
  const conditions = lab.locator(".conditions:visible");
  await expect(conditions).toHaveText("catalyst P1-L2 · seconds 189.7 · temperature 110 · loading 2.513");
  await expect(conditions).toBeInViewport({ ratio: 1 });
  await expect(cell(lab, "yield", 97)).toBeInViewport();
  await page.keyboard.press("Tab");
  await expect(cell(lab, "catalyst", 98)).toBeFocused();
});
