/** Compiles the wasm modules, and leaves each with its JavaScript glue in target/wasm/. */

import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, statSync } from "node:fs";
import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, join } from "node:path";
import { promisify } from "node:util";
import { withOrderingNames } from "./function-order.js";

const TARGET = "wasm32-unknown-unknown";
const CARGO_TARGET_DIR = process.env.CARGO_TARGET_DIR ?? "target";

/** The modules that have no labs, and so no worker. */
export const TOOLS = ["workbook", "pytorch"];
/** The folders of src/web that are modules. The first is the page's first load. */
export const MODULES = ["race", "full", "fitting", "covering", "methods", "learning", "language", ...TOOLS];

export const glueFolder = (isRelease) => join("target/wasm", isRelease ? "release" : "dev");

function cargoProfile(module, isRelease) {
  // Apart from the labs, so that their libraries' features do not spread.
  if (TOOLS.includes(module)) return "web-small";
  if (!isRelease) return "web-dev";
  return module === "race" ? "web-small" : "web";
}

/** Panic messages name source files, and a published module should name no folder of the machine that built it. */
async function pathRemapping() {
  // This unpacks the sources, whose folder is only known then.
  const metadata = ["metadata", "--locked", "--format-version=1", `--filter-platform=${TARGET}`];
  await promisify(execFile)("cargo", metadata, { maxBuffer: Number.POSITIVE_INFINITY });
  const registry = join(process.env.CARGO_HOME ?? join(homedir(), ".cargo"), "registry/src");
  const flags = readdirSync(registry).map((index) => `--remap-path-prefix=${join(registry, index)}=crates`);
  return ["--config", `target.${TARGET}.rustflags=${JSON.stringify(flags)}`];
}

async function execute(command, options) {
  const [code] = await once(spawn(command, options, { stdio: "inherit" }), "exit");
  if (code !== 0) throw new Error(`${command} failed.`);
}

/** The features that Rust's wasm target and .cargo/config.toml turn on. */
const FEATURES = [
  "bulk-memory",
  "multivalue",
  "mutable-globals",
  "nontrapping-float-to-int",
  "reference-types",
  "sign-ext",
  "simd",
];

/** Functions with like names have like code, which gzip finds only if they are neighbours. */
const REORDER = ["--reorder-functions-by-name", "--strip-debug"];

async function wasmOpt(wasm, passes) {
  const features = FEATURES.map((feature) => `--enable-${feature}`);
  const { stdout } = await promisify(execFile)("wasm-opt", [wasm, "-o", wasm, ...features, ...passes]);
  return stdout;
}

const FOR_SIZE = [
  // The lowest addresses are the far end of the stack.
  "--low-memory-unused",
  "--zero-filled-memory",
  // These two make a module shorter, but less regular, and so larger once it is gzipped.
  "--one-caller-inline-max-function-size=0",
  "--skip-pass=local-cse",
];

/** These make the first module as small as it gets. For the others, they would take long and gain little. */
const THOROUGH = ["--flatten", "--rereloop", "-Os", "--gufa-optimizing", "--flatten", "--rereloop", "-Os", "-Os"];

async function shrink(wasm, glue, passes) {
  const stdout = await wasmOpt(wasm, [
    ...FOR_SIZE,
    ...passes,
    ...REORDER,
    // Most of these names end in a hash. This prints `old => new` for each, and calls the imported module "a".
    "--minify-imports-and-exports-and-modules",
  ]);
  const renamed = new Map(
    stdout
      .trim()
      .split("\n")
      .map((line) => line.split(" => ")),
  );
  const script = (await readFile(glue, "utf8"))
    .replace(/(?<=\bwasm\.)\w+|\b__wb\w+(?=: )/g, (name) => renamed.get(name) ?? name)
    .replace(`"./${basename(wasm, ".wasm")}.js":`, "a:");
  await writeFile(glue, script);
}

async function bindgen(module, isRelease) {
  const input = join(CARGO_TARGET_DIR, TARGET, cargoProfile(module, isRelease), `talweg_web_${module}.wasm`);
  const output = join(glueFolder(isRelease), `${module}_bg.wasm`);
  if (existsSync(output) && statSync(output).mtimeMs >= statSync(input).mtimeMs) return;
  const options = ["--target=web", "--omit-default-module-path", `--out-name=${module}`];
  if (isRelease) options.push("--remove-producers-section");
  await execute("wasm-bindgen", [...options, `--out-dir=${glueFolder(isRelease)}`, input]);
  if (!isRelease) return;
  const glue = join(glueFolder(isRelease), `${module}.js`);
  // Compiled kernels import the full module's exports by name.
  if (module === "full") await wasmOpt(output, [...FOR_SIZE, "-Os", ...REORDER]);
  else await shrink(output, glue, module === "race" ? THOROUGH : ["-Os"]);
  if (module !== "race") return;
  await writeFile(output, withOrderingNames(await readFile(output)));
  await wasmOpt(output, [...FOR_SIZE, "-Os", ...REORDER]);
}

export async function compile(modules, isRelease) {
  const config = isRelease ? await pathRemapping() : [];
  for (const profile of new Set(modules.map((module) => cargoProfile(module, isRelease)))) {
    const own = modules.filter((module) => cargoProfile(module, isRelease) === profile);
    const packages = own.map((module) => `--package=talweg-web-${module}`);
    await execute("cargo", ["build", "--locked", `--target=${TARGET}`, `--profile=${profile}`, ...packages, ...config]);
  }
  await Promise.all(modules.map((module) => bindgen(module, isRelease)));
}
