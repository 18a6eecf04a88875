/** Trunk's hook. It builds the whole site into Trunk's staging folder, and redoes only the Rust that has changed. */

import { existsSync } from "node:fs";
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { writeModules, writeSiteScripts } from "./bundle.js";
import { writePages } from "./pages.js";
import { compile, glueFolder, MODULES } from "./wasm.js";

/** Trunk watches this file. */
const REBUILD_SIGNAL = "target/wasm/rebuild";

const folder = process.env.TRUNK_STAGING_DIR;
const isRelease = process.env.TRUNK_PROFILE === "release";

/** Under `trunk serve`, the script that reloads a page after a build. */
async function reloadScript() {
  const page = await readFile(join(folder, "index.html"), "utf8");
  return page.match(/<script.*<\/script>/s)?.[0] ?? "";
}

async function addToPages(markup) {
  for (const name of (await readdir(folder)).filter((name) => name.endsWith(".html"))) {
    const page = await readFile(join(folder, name), "utf8");
    await writeFile(
      join(folder, name),
      page.replace("</body>", (end) => markup + end),
    );
  }
}

// The very first `trunk serve` shows the race as soon as that is built, and the other modules follow in a second build.
const isFirstServe = !isRelease && !existsSync(glueFolder(isRelease));
const modules = isFirstServe ? MODULES.slice(0, 1) : MODULES;

const reload = await reloadScript();
await compile(modules, isRelease);
await Promise.all([writeModules(folder, modules, glueFolder(isRelease)), writeSiteScripts(folder), writePages(folder)]);
await addToPages(reload);

if (isFirstServe) {
  console.log("The race is ready. The other labs are still being built, and the page will reload when they are.");
  await writeFile(REBUILD_SIGNAL, new Date().toISOString());
}
