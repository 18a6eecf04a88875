/** Packs the npm package into target/npm/, from dist/. An install from git takes the same folder. */

import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";

const FOLDER = "target/npm";
const GENERATED = ["generated/specs", "generated/results", "generated/lab-types"];
const crate = (key) => readFileSync("Cargo.toml", "utf8").match(new RegExp(`^${key} = "(.*)"`, "m"))[1];

rmSync(FOLDER, { recursive: true, force: true });
mkdirSync(`${FOLDER}/talweg`, { recursive: true });
execFileSync(
  "npx",
  ["tsc", "--noEmit", "false", "--declaration", "--emitDeclarationOnly", "--outDir", `${FOLDER}/types`],
  { stdio: "inherit" },
);
for (const name of ["talweg", "types", "error", "opening", "stepper", "planner", ...GENERATED]) {
  cpSync(`${FOLDER}/types/${name}.d.ts`, `${FOLDER}/talweg/${name}.d.ts`);
}
const modules = readdirSync("dist").filter((name) => name.startsWith("talweg"));
for (const [from, to] of [
  ...modules.map((name) => [`dist/${name}`, name]),
  ["dist/moby-dick", "moby-dick"],
  ["dist/suzuki.LICENSE.txt", "suzuki.LICENSE.txt"],
  ["docs/embedding.md", "README.md"],
  ["LICENSE", "LICENSE"],
]) {
  cpSync(from, `${FOLDER}/talweg/${to}`, { recursive: true });
}

const manifest = {
  name: "talweg",
  version: crate("version"),
  description: crate("description"),
  license: crate("license"),
  type: "module",
  exports: { ".": { types: "./talweg.d.ts", default: "./talweg.js" }, "./*": "./*" },
  engines: JSON.parse(readFileSync("package.json", "utf8")).engines,
};
writeFileSync(`${FOLDER}/talweg/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
const tarball = execFileSync("npm", ["pack", "--silent", "./talweg"], { cwd: FOLDER, encoding: "utf8" });
console.log(`${FOLDER}/${tarball.trim()}`);
