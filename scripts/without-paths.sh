#!/usr/bin/env bash
# Runs a cargo command so that the wasm it builds, whose panic messages name source files, names no local folder.
set -euo pipefail
# This unpacks the sources, whose folder is only known then.
cargo metadata --locked --format-version 1 --filter-platform wasm32-unknown-unknown >/dev/null
flags=
for sources in "${CARGO_HOME:-$HOME/.cargo}"/registry/src/*; do
  flags+="'--remap-path-prefix=$sources=crates',"
done
exec "$@" --config "target.wasm32-unknown-unknown.rustflags=[$flags]"
