/** The manual's examples for a page. tests/native/docs.rs runs its commands. */

import { readdirSync, readFileSync } from "node:fs";
import { expect, expectDrawn, SCRIPT, SITE, test } from "./support.js";

const PAGES = [
  "README.md",
  ...readdirSync("docs")
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

function examples(language) {
  const blocks = PAGES.flatMap((page) => readFileSync(page, "utf8").split(`\`\`\`${language}\n`).slice(1));
  expect(blocks.length).toBeGreaterThan(2);
  return blocks.map((block) =>
    block.split("```")[0].replace(/https:\/\/example\.org\/talweg\/|(?<=src=")(?=talweg)/g, SITE),
  );
}

test("every tag in the manual draws @once", async ({ page, article }) => {
  for (const example of examples("html")) {
    const own = await article(example.includes("<script") ? example : SCRIPT + example);
    await expectDrawn(example.includes("<iframe") ? page.frameLocator("iframe").locator("talweg-lab") : own);
  }
});

test("every script in the manual runs @once", async ({ page, article }) => {
  // What the examples leave to their reader.
  const given = `const { signal } = new AbortController(), onProgress = () => {}, myGradient = (x) => x, measure = async ([solvent, heat]) => solvent.length * heat;
    const names = ["config.json", "tokenizer.json", "model.safetensors"];
    const files = await Promise.all(names.map(async (name) => new File([await (await fetch("${SITE}moby-dick/" + name)).blob()], name)));`;
  await article(
    `<script type="importmap">{"imports": {"talweg": "${SITE}talweg.js"}}</script>${SCRIPT}<talweg-lab></talweg-lab>`,
  );
  for (const example of examples("js")) {
    const source = `${given}\n${example}\nexport default "ran";`;
    const run = async (source) =>
      (await import(URL.createObjectURL(new Blob([source], { type: "text/javascript" })))).default;
    expect(await page.evaluate(run, source)).toBe("ran");
  }
});
