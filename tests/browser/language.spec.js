import { readdirSync, readFileSync } from "node:fs";
import { downloaded, dragBy, expect, figure, SCRIPT, settled, specInAddress, specOf, test } from "./support.js";

const choose = (lab, files) => lab.locator('[data-path="checkpoint"] input').setInputFiles(files);

test("the model is fetched only for a lab that needs it, and once @once", async ({ page, article }) => {
  const files = [];
  page.on("request", (request) => request.url().endsWith("model.safetensors") && files.push(request.url()));
  const lab = await article(`${SCRIPT}<talweg-lab lab="uba"></talweg-lab>`);
  await settled(lab);
  expect(files).toHaveLength(0);
  await settled(lab, { lab: "learning-to-watermark", preset: "quick", prompts: 0 });
  await settled(lab, { lab: "tyr-pruner", preset: "quick", baselines: [] });
  expect(files).toHaveLength(1);
});

test("sparsity is dragged between layers, and the saved model opens again @once", async ({ page, lab }) => {
  const before = (await settled(lab, { lab: "tyr-pruner", preset: "quick", baselines: [] })).result;
  await dragBy(page, lab.getByRole("button", { name: "your share of M1" }), [0, 200]);
  await expect.poll(async () => (await settled(lab)).result.yours.removed[1]).toBe(0);
  await lab.getByRole("button", { name: "More figures" }).click();
  await figure(lab, "export").getByRole("combobox", { name: "Model to save" }).selectOption("Yours");
  const { yours, methods } = (await settled(lab)).result;
  expect([yours.removed[3] + yours.removed[5] + yours.removed[7], methods]).toEqual([512, before.methods]);
  expect(yours.perplexity).toBeLessThan(before.yours.perplexity);

  const files = [];
  for (const name of ["config.json", "tokenizer.json", "model.safetensors", "sample.safetensors"]) {
    const buffer = await downloaded(page, figure(lab, "export").getByRole("button", { name }));
    files.push({ name, buffer, mimeType: "application/octet-stream" });
  }
  await choose(lab, files.slice(0, 1));
  await expect(lab.getByRole("dialog")).toContainText("all three at once");
  await page.keyboard.press("Escape");
  await choose(lab, files.with(2, { ...files[2], buffer: files[2].buffer.subarray(0, 99_999) }));
  await expect(lab.getByRole("alert")).toContainText("model.safetensors: It is cut off");
  await choose(lab, files);
  await expect(lab.getByRole("alert")).toHaveCount(0);
  expect((await settled(lab)).result.dense).toMatchObject({ perplexity: yours.perplexity, weights: 141_824 });

  await expect.poll(() => specInAddress(page).then(({ checkpoint }) => checkpoint)).toMatch(/MB/);
  await page.reload();
  await expect(lab.getByRole("alert")).toContainText("Open its files again");
});

test("tokens are coloured as they are written, and z follows the edited text @once", async ({ lab }) => {
  const { result } = await settled(lab, { lab: "learning-to-watermark", preset: "quick", prompts: 0, method: "kgw" });
  const coloured = figure(lab, "paragraph").locator(":is(.hue, .failed):visible");
  await expect(figure(lab, "paragraph").locator(".hue")).toHaveCount(result.paragraph.green);
  await lab.evaluate((element) => element.seek(9));
  await expect(coloured).toHaveCount(9);

  const box = lab.getByRole("textbox", { name: "Text to test" });
  const title = figure(lab, "detector").locator(".title");
  await box.fill("x".repeat(20_001));
  await expect(lab.getByRole("alert")).toContainText("20000 characters");
  await lab.getByRole("button", { name: "Edit the paragraph" }).click();
  await expect(box).toHaveValue(result.paragraph.text);
  await expect(title).toContainText(", marked");
  await box.fill("Nobody marked this sentence, which a person has just typed into the box.");
  await expect(title).toContainText("no mark found");
  await expect(box).toBeFocused();
  expect((await specOf(lab)).text).toContain("Nobody");
});

test("a dropped checkpoint opens, and dropped text goes to the detector @once", async ({ lab }) => {
  await settled(lab, {
    lab: "learning-to-watermark",
    preset: "quick",
    prompts: 0,
    method: "kgw",
    key: 2025,
    prompt: "The sea",
  });
  const drop = (files) =>
    lab.evaluate((element, files) => {
      const dataTransfer = new DataTransfer();
      for (const [name, bytes] of files) dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
      element.dispatchEvent(new DragEvent("drop", { dataTransfer, cancelable: true }));
    }, files);
  const folder = "tests/fixtures/pruned-v1";
  const marked = JSON.parse(readFileSync("tests/fixtures/marked-v1.json", "utf8"));
  await drop(readdirSync(folder).map((name) => [name, [...readFileSync(`${folder}/${name}`)]]));
  await drop([["essay.txt", [...Buffer.from(marked.spec.text)]]]);
  await expect.poll(() => specOf(lab)).toMatchObject({ ...marked.spec, preset: "paragraph" });
  // The stored z is higher, because it counts repeated pairs too.
  expect((await settled(lab)).result.detector).toMatchObject({ flagged: true, z: expect.closeTo(28 / 3, 9) });
});

test("a Llama opens from its shards, and its saved selector spares the training @once", async ({ page, lab }) => {
  const folder = "tests/reference/checkpoints/mistral";
  const { texts } = JSON.parse(readFileSync(`${folder}/reference.json`, "utf8"));
  await settled(lab, { lab: "learning-to-watermark", preset: "quick", prompts: 0, text: texts[0].text });
  await choose(
    lab,
    readdirSync(folder).map((name) => `${folder}/${name}`),
  );
  await expect.poll(async () => (await specOf(lab)).preset).toBe("paragraph");
  const trained = (await settled(lab)).result;
  expect(trained.detector.tokens).toEqual(texts[0].ids.slice(1));

  const buffer = await downloaded(page, figure(lab, "export").getByRole("button", { name: "selector.json" }));
  const input = lab.locator('[data-path="selector"] input');
  await input.setInputFiles({ name: "selector.json", buffer, mimeType: "application/json" });
  await expect.poll(async () => (await specOf(lab)).selector).toContain("talweg-selector");
  const saved = (await settled(lab)).result;
  expect([saved.training.alpha, saved.paragraph]).toEqual([[], trained.paragraph]);

  await lab.getByRole("combobox", { name: "Model" }).selectOption("moby-dick");
  await expect(lab.getByRole("alert")).toContainText("This selector was trained for");
  await lab.getByRole("combobox", { name: "Selector" }).selectOption("Train one");
  await expect(lab.getByRole("alert")).toHaveCount(0);
});
