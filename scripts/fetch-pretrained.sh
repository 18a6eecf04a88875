#!/usr/bin/env bash
# Downloads distilbert/distilgpt2 (Apache-2.0) into the cache, unless it is there and whole.
set -euo pipefail

mkdir -p "$TALWEG_CACHE/distilgpt2"
cd "$TALWEG_CACHE/distilgpt2"
while read -r sum name; do
  is_whole() { [ -f "$name" ] && [ "$({ sha256sum "$name" || shasum -a 256 "$name"; } 2>/dev/null | cut -d' ' -f1)" = "$sum" ]; }
  is_whole || curl --fail --location --silent --show-error --output "$name" \
    "${HF_ENDPOINT:-https://huggingface.co}/distilbert/distilgpt2/resolve/main/$name"
  is_whole || { echo "$name is not the file that the reference values belong to." >&2; exit 1; }
done <<'SUMS'
4ec5947c1d59fee6212cdf3b0ec1a53eac02092554c5ff0a733488cbd2c64f3a config.json
8414cab924d8b9b33013f0d221c5862f365ee9be39c5c2bfae8a5a9e970478a6 tokenizer.json
e1ff18884359fe8beb795a5f414feb85a6ce3d929ad019c0d958c039d2b94a1b model.safetensors
SUMS
