#!/usr/bin/env bash
# Installs the last commit by its git URL, outside the checkout, and runs a race with what each installer gives.
#
#     scripts/test-install.sh [pip] [cargo] [npm]
set -euo pipefail

repository=file://$(cd "$(dirname "$0")/.." && pwd)
commit=$(git -C "$(dirname "$0")" rev-parse HEAD)
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder"

export SPEC='{"formula": "x^2 + 10y^2", "start": [1, 1], "runs": [{"optimizer": "sgd", "lr": 0.11}]}'
expect_divergence() { grep 'diverged at step 77' >/dev/null; }

with_pip() {
  python3 -m venv python
  python/bin/pip install --quiet "git+$repository@$commit"
  python/bin/python -c 'import os, talweg; talweg.Lab(); print(talweg.run(os.environ["SPEC"]).result)' | expect_divergence
  python/bin/talweg run - <<<"$SPEC" | expect_divergence
}

with_cargo() {
  env -u CARGO_TARGET_DIR cargo install --quiet --locked --root cargo --git "$repository" --rev "$commit" talweg
  cargo/bin/talweg run - <<<"$SPEC" | expect_divergence
}

with_npm() {
  echo '{"type": "module"}' >package.json
  npm install --no-audit --no-fund "git+$repository#$commit"
  echo 'import { run } from "talweg"; console.log(JSON.stringify(await run(JSON.parse(process.env.SPEC))));' >race.js
  node race.js | expect_divergence
}

for installer in ${@:-pip cargo npm}; do
  "with_$installer"
  echo "$installer installs Talweg, and it runs a race."
done
