/** Bundles www/src: the public script, a script for each module that loads on demand, and the site's own. */

import { createHash } from "node:crypto";
import { cp, readFile, writeFile } from "node:fs/promises";
import { basename, join, resolve } from "node:path";
import { build } from "esbuild";
import { readGlue } from "./glue.js";
import { TOOLS } from "./wasm.js";

/** The sources have this in the address of each module. */
const HASH_PLACEHOLDER = "BUILD_HASH";
/** The scripts that load on demand, and have no wasm. */
const PLAIN_SCRIPTS = ["names", "engine", "records"];
const SITE_ENTRIES = ["playground.ts", "embed.ts", "tutorial.ts", "benchmark.ts", "claims.ts", "site.css"];
const FONTS = ["@fontsource-variable/inter", "@fontsource-variable/source-serif-4", "@fontsource/stix-two-math"];

const COMMON = {
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "eof",
  charset: "utf8",
  logLevel: "warning",
};

async function bundleToText(options) {
  const { outputFiles } = await build({ ...COMMON, ...options, write: false });
  return outputFiles[0].text;
}

/** Imported style sheets become strings, which the element adopts without breaking a strict policy. */
const styleSheetsAsText = {
  name: "style sheets as text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: await bundleToText({ entryPoints: [path] }),
      loader: "text",
    })),
};

const redirect = (filter, target) => ({
  name: "redirect",
  setup: (bundler) => bundler.onResolve({ filter }, ({ path }) => target(path)),
});

const MODULE_SCRIPT = /\/modules\/\w+\.js$/;
const scriptName = (path) => `talweg-${basename(path, ".js")}.${HASH_PLACEHOLDER}.js`;
const lazyModules = redirect(MODULE_SCRIPT, (path) => ({ path: `./${scriptName(path)}`, external: true }));

/** In a notebook, scripts have no addresses. They come from the kernel, through www/src/notebook/files.ts. */
const handedModules = {
  name: "handed modules",
  setup(bundler) {
    const folder = resolve("www/src/notebook");
    bundler.onResolve({ filter: /^\.\/(download|sharing)\.js$/ }, ({ path }) => ({
      path: join(folder, path.replace(/js$/, "ts")),
    }));
    bundler.onResolve({ filter: MODULE_SCRIPT }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: scriptName(path), namespace: "handed" } : undefined,
    );
    // `import()` takes a module that exports `then` for a promise, and gives its value.
    bundler.onLoad({ filter: /./, namespace: "handed" }, ({ path }) => ({
      contents: `import { files } from "./files.js";
        export const then = (resolve, reject) => files.import("${path}").then(resolve, reject);`,
      resolveDir: folder,
    }));
  },
};

/** Resolves `#wasm/NAME` to the stand-in of that module's glue. */
const glueStandIn = (glue) => ({
  name: "glue",
  setup(bundler) {
    bundler.onResolve({ filter: /^#wasm\// }, () => ({ path: "glue", namespace: "glue" }));
    bundler.onLoad({ filter: /./, namespace: "glue" }, () => ({ contents: glue.standIn }));
  },
});

/** What a worker has in place of `race`: its own module, with the code that starts its helpers. */
function workerApi(module) {
  const path = resolve(`www/src/runtime/${module === "full" ? "full" : "papers"}.ts`);
  return redirect(/^#wasm\/race$/, () => ({ path }));
}

async function workerScript(module, glue) {
  const script = await bundleToText({
    entryPoints: ["www/src/runtime/worker.ts"],
    format: "iife",
    plugins: [...(module === "race" ? [] : [workerApi(module)]), glueStandIn(glue)],
  });
  return glue.insertInto(script);
}

/** A module's script, with the text of its worker inside if it has labs. */
async function moduleScript(module, glueFolder, isForNotebook) {
  const glue = await readGlue(join(glueFolder, `${module}.js`), COMMON);
  const worker = TOOLS.includes(module) ? "" : await workerScript(module, glue);
  const script = await bundleToText({
    entryPoints: [module === "race" ? "www/src/talweg.ts" : `www/src/modules/${module}.ts`],
    format: "esm",
    // lit-html's build for Node works on a page too, and can be imported where there is none.
    platform: "neutral",
    conditions: ["node"],
    define: {
      WORKER_SOURCE: JSON.stringify(worker),
      IS_IN_NOTEBOOK: String(isForNotebook),
      ...(isForNotebook && { "import.meta.url": '"talweg:/"' }),
    },
    plugins: [styleSheetsAsText, isForNotebook ? handedModules : lazyModules, glueStandIn(glue)],
  });
  return glue.insertInto(script);
}

/**
 * Writes talweg.js and the modules into `folder`. Every name but that one has the hash of them all, so that a script
 * from one build never gets a file from another.
 */
export async function writeModules(folder, modules, glueFolder, { isForNotebook = false } = {}) {
  const scripts = await Promise.all(modules.map((module) => moduleScript(module, glueFolder, isForNotebook)));
  const binaries = await Promise.all(modules.map((module) => readFile(join(glueFolder, `${module}_bg.wasm`))));
  const plainScripts = await Promise.all(
    PLAIN_SCRIPTS.map((name) => bundleToText({ entryPoints: [`www/src/modules/${name}.ts`], format: "esm" })),
  );
  const digest = createHash("sha256");
  for (const contents of [...scripts, ...binaries, ...plainScripts]) digest.update(contents);
  const hash = digest.digest("hex").slice(0, 10);

  for (const [index, module] of modules.entries()) {
    const stem = module === "race" ? `talweg.${hash}` : `talweg-${module}.${hash}`;
    const script = module === "race" ? "talweg.js" : `${stem}.js`;
    await writeFile(join(folder, script), scripts[index].replaceAll(HASH_PLACEHOLDER, hash));
    await writeFile(join(folder, `${stem}.wasm`), binaries[index]);
  }
  for (const [index, name] of PLAIN_SCRIPTS.entries()) {
    await writeFile(join(folder, `talweg-${name}.${hash}.js`), plainScripts[index]);
  }
  await cp("data/moby-dick", join(folder, "moby-dick"), { recursive: true });
  await cp("data/LICENSE.summit", join(folder, "suzuki.LICENSE.txt"));
}

export async function writeWidget(folder) {
  await build({ ...COMMON, entryPoints: ["www/src/notebook/widget.ts"], format: "esm", outdir: folder });
}

export async function writeSiteScripts(folder) {
  await build({
    ...COMMON,
    entryPoints: SITE_ENTRIES.map((name) => `www/src/site/${name}`),
    format: "esm",
    outdir: folder,
    loader: { ".woff2": "file" },
    assetNames: "fonts/[name]",
    // The site imports the public script, as any other page would.
    plugins: [redirect(/^(\.\.\/)+talweg\.js$/, () => ({ path: "./talweg.js", external: true }))],
  });
  for (const font of FONTS) {
    await cp(`node_modules/${font}/LICENSE`, join(folder, `fonts/${basename(font)}.LICENSE.txt`));
  }
}
