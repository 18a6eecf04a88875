/** A static server for this machine only: node scripts/serve.js FOLDER PORT [--open] */

import { spawn } from "node:child_process";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, normalize } from "node:path";

const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
  ".woff2": "font/woff2",
};
const [folder, port, open] = process.argv.slice(2);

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

server.on("error", (error) => {
  console.error(
    error.code === "EADDRINUSE" ? `Port ${port} is taken. Try make serve PORT=${Number(port) + 1}.` : error.message,
  );
  process.exit(1);
});

server.listen(Number(port), "127.0.0.1", () => {
  const address = `http://localhost:${port}/`;
  console.log(`Talweg is at ${address}`);
  if (open && process.stdout.isTTY) {
    const opener = { darwin: "open", win32: "explorer" }[process.platform] ?? "xdg-open";
    spawn(opener, [address], { stdio: "ignore", detached: true }).on("error", () =>
      console.log("Open it in a browser."),
    );
  }
});
