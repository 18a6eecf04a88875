#!/usr/bin/env bash
# Runs the fuzz targets that are named, or all, two at a time. What they find is left in fuzz/artifacts.
set -euo pipefail
cd "$(dirname "$0")/.."

# The crate has no unsafe code, so a sanitizer would find nothing, and stable Rust will do.
export CARGO_TARGET_DIR=$TALWEG_CACHE/fuzz/target
cp Cargo.lock fuzz/
cargo fuzz build --sanitizer none

fuzz() {
  local corpus=$TALWEG_CACHE/fuzz/corpus/$1 line count=0
  mkdir -p "$corpus"
  # A seed is a line, in which ¶ is a line break, or @ and a file's path.
  while IFS= read -r line; do
    count=$((count + 1))
    if [[ $line == @* ]]; then cat "${line#@}"; else printf '%s' "${line//¶/$'\n'}"; fi > "$corpus/seed-$count"
  done < "fuzz/seeds/$1.txt"
  cargo fuzz run --sanitizer none "$1" "$corpus" -- -max_total_time="${FUZZ_SECONDS:-300}" -timeout=10 -verbosity=0 -print_final_stats=1 2>&1 |
    sed -E "/NEW_FUNC|# Uses:|dictionary|WARNING|Blocking/d; s/^/$1: /"
  return "${PIPESTATUS[0]}"
}
export -f fuzz
printf '%s\n' ${*:-$(cargo fuzz list)} | xargs -P 2 -n 1 bash -c 'fuzz "$0"'
