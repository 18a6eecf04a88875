#!/usr/bin/env bash
# Runs tests/parity in headless Chromium, on real WebGPU.
set -euo pipefail
cd "$(dirname "$0")/.."

capabilities=$(mktemp)
trap 'rm -f "$capabilities"' EXIT
node --input-type=module > "$capabilities" <<'JS'
import { executablePath, QUIET, WEBGPU } from "./tests/browser/chromium.js";
const args = [...QUIET, ...WEBGPU, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
console.log(JSON.stringify({ "goog:chromeOptions": { binary: executablePath, args } }));
JS

WASM_BINDGEN_TEST_WEBDRIVER_JSON=$capabilities WASM_BINDGEN_TEST_TIMEOUT=600 \
  wasm-pack test --headless --chrome --chromedriver "$(node scripts/browsers.js chromedriver)" --mode no-install \
  --locked --no-default-features --test parity -- "$@"
