/** The static server of the tests and benchmarks, for this machine only: node scripts/serve.js FOLDER PORT */

import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".webp": "image/webp",
  ".woff2": "font/woff2",
};
const [folder, port] = process.argv.slice(2);

const server = createServer(async (request, response) => {
  try {
    const path = normalize(
      decodeURIComponent(new URL(request.url, "http://localhost").pathname.replace(/\/$/, "/index.html")),
    );
    const body = await readFile(join(folder, path));
    // Like GitHub Pages, it lets pages on other origins load the script.
    const headers = {
      "Content-Type": TYPES[extname(path)] ?? "application/octet-stream",
      "Access-Control-Allow-Origin": "*",
    };
    response.writeHead(200, { ...headers, "Cache-Control": "no-cache" }).end(body);
  } catch {
    response.writeHead(404).end("Not found");
  }
});

server.listen(Number(port), "127.0.0.1", () => console.log(`Talweg is at http://localhost:${port}/`));
