import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, figure, settled, specOf, test } from "../browser/support.js";

const CACHE = process.env.TALWEG_CACHE;
const PROMPT = "Call";
const TEXT = " me Ishmael. In 1851 I'll pay 12345.67 for naïve whales, and you won't.";

/** What transformers gives for the text after the prompt. */
function reference(folder, testInfo) {
  const script = `
import json, sys, torch, transformers as t
ids = t.AutoTokenizer.from_pretrained(sys.argv[1])(open(sys.argv[2]).read(), return_tensors="pt")["input_ids"]
loss = t.AutoModelForCausalLM.from_pretrained(sys.argv[1], dtype=torch.float32)(ids, labels=ids).loss
json.dump({"ids": ids[0].tolist(), "perplexity": loss.exp().item()}, open(sys.argv[2], "w"))`;
  const file = testInfo.outputPath("reference");
  writeFileSync(file, PROMPT + TEXT);
  execFileSync(`${CACHE}/peers/bin/python`, ["-c", script, folder, file]);
  return JSON.parse(readFileSync(file, "utf8"));
}

for (const name of ["distilbert/distilgpt2", "HuggingFaceTB/SmolLM2-135M-Instruct"]) {
  test(`${name} opens from chosen files, reads as in transformers, and marks a paragraph`, async ({
    lab,
  }, testInfo) => {
    const folder = `${CACHE}/models/${name}`;
    const files = ["config.json", "tokenizer.json", "model.safetensors"].map((file) => `${folder}/${file}`);
    await settled(lab, { lab: "learning-to-watermark", preset: "quick" });
    await lab.locator('[data-path="checkpoint"] input').setInputFiles(files);
    await expect.poll(async () => (await specOf(lab)).preset).toBe("paragraph");

    // The command's test trains a whole selector.
    await lab.evaluate((element) => element.patch({ steps: 2 }));
    const began = Date.now();
    const marked = (await settled(lab)).result.detector;
    console.log(`z = ${marked.z} after ${(Date.now() - began) / 1000} s: ${marked.text}`);
    expect([marked.flagged, marked.other_key_z < 4]).toEqual([true, true]);
    await expect(figure(lab, "detector").locator(".title")).toContainText(", marked");

    await lab.evaluate((element, patch) => element.patch(patch), { prompt: PROMPT, text: TEXT, tokens: 1 });
    const { detector } = (await settled(lab)).result;
    const { ids, perplexity } = reference(folder, testInfo);
    console.log(`perplexity ${detector.perplexity}, against ${perplexity}`);
    expect(detector.tokens).toEqual(ids.slice(1));
    expect(Math.abs(detector.perplexity / perplexity - 1)).toBeLessThan(1e-3);

    await lab.evaluate(
      (element, checkpoint) => {
        element.spec = { lab: "tyr-pruner", checkpoint };
      },
      (await specOf(lab)).checkpoint,
    );
    await expect(lab.getByRole("alert")).toContainText("in a browser takes at most 12 million");
  });
}
