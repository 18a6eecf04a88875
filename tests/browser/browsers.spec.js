import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../scripts/browsers.js";
import { expect, test } from "./support.js";

test("a browser is found by Ubuntu's name for it, or by its variable @once", () => {
  const folder = mkdtempSync(join(tmpdir(), "talweg-"));
  try {
    for (const name of ["chromium-browser", "brave"]) writeFileSync(join(folder, name), "");
    expect(findProgram("chromium", { PATH: folder })).toBe(join(folder, "chromium-browser"));
    expect(findProgram("chromium", { PATH: folder, CHROMIUM: "brave" })).toBe(join(folder, "brave"));
    expect(findProgram("chromium", { CHROMIUM: join(folder, "brave") })).toBe(join(folder, "brave"));
    expect(() => findProgram("chromium", { PATH: folder, CHROMIUM: "chrom" })).toThrow("CHROMIUM is chrom");
  } finally {
    rmSync(folder, { recursive: true });
  }
});
