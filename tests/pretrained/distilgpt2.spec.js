import { readFileSync } from "node:fs";
import { expect, figure, settled, specOf, test } from "../browser/support.js";

const FILES = ["config.json", "tokenizer.json", "model.safetensors"].map(
  (name) => `${process.env.TALWEG_CACHE}/distilgpt2/${name}`,
);
const { prompts } = JSON.parse(readFileSync("tests/reference/language-model.json", "utf8"))["distilbert/distilgpt2"];

test("distilgpt2 opens from chosen files, has the reference's perplexities, and its marked paragraph is detected", async ({
  lab,
}) => {
  await settled(lab, { lab: "learning-to-watermark", preset: "quick" });
  const began = Date.now();
  await lab.locator('[data-path="checkpoint"] input').setInputFiles(FILES);
  await expect.poll(async () => (await specOf(lab)).preset).toBe("paragraph");
  const { detector } = (await settled(lab)).result;
  console.log(`z = ${detector.z} after ${(Date.now() - began) / 1000} s: ${detector.text}`);
  expect([detector.flagged, detector.other_key_z < 4]).toEqual([true, true]);
  await expect(figure(lab, "detector").locator(".title")).toContainText(", marked");

  for (const { text, ids, perplexity } of prompts) {
    const [prompt] = text.split(" ");
    await lab.evaluate((element, patch) => element.patch(patch), {
      prompt,
      text: text.slice(prompt.length),
      tokens: 1,
    });
    const { detector } = (await settled(lab)).result;
    console.log(`perplexity ${detector.perplexity}, against ${perplexity}`);
    expect(detector.tokens).toEqual(ids.slice(1));
    expect(Math.abs(detector.perplexity / perplexity - 1)).toBeLessThan(1e-3);
  }
});
