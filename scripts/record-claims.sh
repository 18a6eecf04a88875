#!/usr/bin/env bash
# Runs the studies of the labs with these ids, or of all, and writes each lab's recorded.json.
set -euo pipefail
cd "$(dirname "$0")/.."

for record in src/*/recorded.json src/*/*/recorded.json; do
  lab=$(basename "$(dirname "$record")" | tr _ -)
  if [ $# = 0 ] || [[ " $* " == *" $lab "* ]]; then
    # A run that fails leaves the old record as it is.
    target/release/talweg claims "$lab" --backend cpu > target/recorded.json
    mv target/recorded.json "$record"
  fi
done
