/** Bundles the script and the site into dist/. `make wasm` comes first. */

import { cp, mkdir, rm } from "node:fs/promises";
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
await cp("www/src/generated/core_bg.wasm", "dist/talweg.wasm");

const worker = await text({
  entryPoints: ["www/src/runtime/worker.ts"],
  format: "iife",
  define: { "import.meta.url": '""' },
});
const library = { format: "esm", define: { WORKER_SOURCE: JSON.stringify(worker) }, plugins: [styleSheetsAsText] };
await build({ ...shared, ...library, entryPoints: ["www/src/talweg.ts"], outfile: "dist/talweg.js" });

// The site imports the public script, as any other page would.
await build({
  ...shared,
  entryPoints: ["playground.ts", "embed.ts", "tutorial.ts", "site.css"].map((name) => `www/src/site/${name}`),
  format: "esm",
  outdir: "dist",
  loader: { ".woff2": "file" },
  assetNames: "fonts/[name]",
  plugins: [
    {
      name: "public script",
      setup: (bundler) =>
        bundler.onResolve({ filter: /\/talweg\.js$/ }, () => ({ path: "./talweg.js", external: true })),
    },
  ],
});
for (const font of ["@fontsource-variable/inter", "@fontsource-variable/source-serif-4", "@fontsource/stix-two-math"]) {
  await cp(`node_modules/${font}/LICENSE`, `dist/fonts/${font.split("/")[1]}.LICENSE.txt`);
}
