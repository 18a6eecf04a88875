/** Bundles the script and the site into dist/. `make wasm` comes first. */

import { cp, mkdir, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { build } from "esbuild";

const shared = {
  bundle: true,
  minify: true,
  target: "es2022",
  legalComments: "eof",
  charset: "utf8",
  logLevel: "warning",
};
const text = async (options) => (await build({ ...shared, ...options, write: false })).outputFiles[0].text;

/** Imported style sheets become strings, which the element adopts without breaking a strict policy. */
const styleSheetsAsText = {
  name: "style sheets as text",
  setup: (bundler) =>
    bundler.onLoad({ filter: /\.css$/ }, async ({ path }) => ({
      contents: await text({ entryPoints: [path] }),
      loader: "text",
    })),
};

await rm("dist", { recursive: true, force: true });
await mkdir("dist");
await cp("www/pages", "dist", { recursive: true });
await cp("data/moby-dick", "dist/moby-dick", { recursive: true });

const redirect = (filter, result) => ({
  name: "redirect",
  setup: (bundler) => bundler.onResolve({ filter }, () => result),
});
const leftOut = (name) => redirect(new RegExp(`^(\\.\\./)+${name}\\.js$`), { path: `./${name}.js`, external: true });

const LAZY = ["full", "methods", "learning"];
for (const module of ["core", ...LAZY]) {
  const name = module === "core" ? "talweg" : `talweg-${module}`;
  const glue = redirect(/generated\/core\.js$/, {
    path: resolve(module === "full" ? "www/src/runtime/full.ts" : `www/src/generated/${module}.js`),
  });
  const worker = await text({ entryPoints: ["www/src/runtime/worker.ts"], format: "iife", plugins: [glue] });
  await cp(`www/src/generated/${module}_bg.wasm`, `dist/${name}.wasm`);
  await build({
    ...shared,
    entryPoints: [`www/src/${name}.ts`],
    outdir: "dist",
    format: "esm",
    define: { WORKER_SOURCE: JSON.stringify(worker) },
    plugins: [styleSheetsAsText, ...LAZY.map((lazy) => leftOut(`talweg-${lazy}`))],
  });
}

// The site imports the public script, as any other page would.
await build({
  ...shared,
  entryPoints: ["playground.ts", "embed.ts", "tutorial.ts", "benchmark.ts", "claims.ts", "site.css"].map(
    (name) => `www/src/site/${name}`,
  ),
  format: "esm",
  outdir: "dist",
  loader: { ".woff2": "file" },
  assetNames: "fonts/[name]",
  plugins: [leftOut("talweg")],
});
for (const font of ["@fontsource-variable/inter", "@fontsource-variable/source-serif-4", "@fontsource/stix-two-math"]) {
  await cp(`node_modules/${font}/LICENSE`, `dist/fonts/${font.split("/")[1]}.LICENSE.txt`);
}
