#!/usr/bin/env bash
# Runs the studies of the labs with these ids, or of all, and writes each lab's recorded.json.
#
#     scripts/record-claims.sh [LAB…] [-- OPTION…]
set -euo pipefail
cd "$(dirname "$0")/.."

labs=
while [ $# -gt 0 ] && [ "$1" != -- ]; do labs="$labs $1"; shift; done
[ $# = 0 ] || shift

for record in src/*/recorded.json src/*/*/recorded.json; do
  lab=$(basename "$(dirname "$record")" | tr _ -)
  if [ -z "$labs" ] || [[ "$labs " == *" $lab "* ]]; then
    # A run that fails leaves the old record as it is.
    target/release/talweg claims "$lab" --backend cpu --merge "$record" "$@" > target/recorded.json
    mv target/recorded.json "$record"
  fi
done
