#!/usr/bin/env bash
# Installs the tools that a make target lacks, and names those that it cannot install.
#
#     scripts/tools.sh rust | format | web | dist | wheel | python | test | pytorch | transformers | bench | fuzz
#
# Each level installs what its make targets need. Nothing is installed inside the checkout but node_modules.
set -euo pipefail
cd "$(dirname "$0")/.."

cache=${TALWEG_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/talweg}
wasm=wasm32-unknown-unknown
conda_rust=1.96.0
oldest_rust=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
export PATH=$cache/bin:$cache/rust/bin:$PATH:$HOME/.cargo/bin:$cache/node/bin
mkdir -p "$cache/bin"

has() { command -v "$1" >/dev/null; }
say() { echo "tools: $*" >&2; }
give_up() { say "please install $1, then run make again."; exit 1; }
at_least() { [ "$(printf '%s\n' "$1" "$2" | sort -V | head -1)" = "$2" ]; }

# from_conda NAME PACKAGE…: makes the environment $cache/NAME.
from_conda() {
  local name=$1 manager
  shift
  for manager in micromamba mamba conda; do
    if has $manager; then
      say "installing $* from conda-forge"
      $manager create --quiet --yes --prefix "$cache/$name" --override-channels --channel conda-forge "$@" >&2
      return
    fi
  done
  return 1
}

from_apt() {
  local as_root=()
  has apt-get || return 1
  [ "$(id -u)" = 0 ] || as_root=(sudo --non-interactive)
  say "installing $*"
  "${as_root[@]}" apt-get update -qq >&2 &&
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --yes --no-install-recommends "$@" >/dev/null
}

# A tool runs briefly, so a fast build is worth more than fast code.
from_crate() { env -u CARGO_TARGET_DIR CARGO_PROFILE_RELEASE_OPT_LEVEL=1 cargo install --quiet --root "$cache" "$@"; }
from_rustup() { has rustup && rustup "$@" >&2; }
rust_is_recent() { has cargo && at_least "$(rustc --version | cut -d' ' -f2)" "$oldest_rust"; }
rust_has_wasm() { [ -d "$(rustc --print target-libdir --target $wasm)" ]; }

# conda-forge's wasm library fits only its own compiler, so the two come together.
rust_from_conda() {
  from_conda rust "rust=$conda_rust" "rust-std-$wasm=$conda_rust" && hash -r
}

# Checkouts share the build cache, and cargo tells their sources apart only by age.
forget_other_checkout() {
  local target=${CARGO_TARGET_DIR:-target}
  [ "$(cat "$target/checkout" 2>/dev/null)" = "$(pwd -P)" ] && return
  rm -rf "$target"/*/.fingerprint/talweg* "$target"/*/*/.fingerprint/talweg*
  mkdir -p "$target"
  pwd -P >"$target/checkout"
}

need_rust() {
  has cc || from_apt build-essential || give_up "a C compiler, which Rust uses as its linker"
  rust_is_recent || rust_from_conda || give_up "Rust $oldest_rust or later (https://rustup.rs)"
  forget_other_checkout
}

need_wasm_bindgen() {
  # The command must be of exactly the library's version.
  local version
  version=$(grep -A1 '^name = "wasm-bindgen"$' Cargo.lock | sed -n 's/^version = "\(.*\)"/\1/p')
  [ "$(wasm-bindgen --version 2>/dev/null)" = "wasm-bindgen $version" ] && return
  say "compiling wasm-bindgen $version, which takes a few minutes and happens once"
  from_crate wasm-bindgen-cli --force --version "=$version" \
    --bin wasm-bindgen --bin wasm-bindgen-test-runner || give_up "wasm-bindgen-cli $version"
}

need_node() {
  { has npm && at_least "$(node --version | tr -d v)" 20; } || from_conda node 'nodejs>=20' ||
    give_up "Node.js 20 or later"
  # Our own `prepare` script, for installs from git, would build the whole package.
  [ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --ignore-scripts --no-audit --no-fund >&2
}

# need_program NAME: from conda-forge, or else compiled from its crate.
need_program() {
  has "$1" && return
  { from_conda "$1" "$1" && ln -sf "$cache/$1/bin/$1" "$cache/bin/"; } ||
    { say "compiling $1, which takes a while and happens once" && from_crate "$1" --locked; } || give_up "$1"
}

need_python_linters() {
  local ruff=0.16.9 mypy=2.3.0 folder=$cache/python-linters
  [ "$(ruff --version 2>/dev/null)" = "ruff $ruff" ] && has mypy && return
  rm -rf "$folder"
  from_conda python-linters "ruff=$ruff" "mypy=$mypy" ||
    { python3 -m venv "$folder" && "$folder/bin/pip" install --quiet "ruff==$ruff" "mypy==$mypy"; } ||
    give_up "conda, or Python 3 with venv"
  ln -sf "$folder/bin/ruff" "$folder/bin/mypy" "$cache/bin/"
}

# An environment for the wheel's tests, with the types of its dependencies.
need_python() {
  local folder=$cache/python requirements=tests/python/requirements.txt
  cmp -s $requirements "$folder/requirements.txt" && return
  say "installing $requirements"
  { python3 -m venv --clear "$folder" && "$folder/bin/pip" install --quiet --requirement $requirements; } ||
    give_up "Python 3.11 or later, with venv"
  cp $requirements "$folder"
}

need_maturin() {
  has maturin && return
  { python3 -m venv "$cache/maturin" && "$cache/maturin/bin/pip" install --quiet 'maturin>=1.12,<2'; } ||
    give_up "Python 3.10 or later, with venv"
  ln -sf "$cache/maturin/bin/maturin" "$cache/bin/"
}

need_linters() {
  need_rust
  need_node
  need_python_linters
  { cargo clippy --version && rustfmt --version; } >/dev/null 2>&1 ||
    from_rustup component add clippy rustfmt || give_up "Clippy and rustfmt"
}

need_web() {
  need_rust
  rust_has_wasm || from_rustup target add $wasm || rust_from_conda || give_up "Rust's $wasm target"
  need_node
  need_program trunk
  need_wasm_bindgen
  # Trunk watches it, and refuses to start if it is missing.
  mkdir -p target/wasm
  [ -e target/wasm/rebuild ] || touch target/wasm/rebuild
}

need_dist() {
  need_web
  # In a version of our own, because later ones print the new names of imports in another form.
  [ -x "$cache/bin/wasm-opt" ] && return
  { from_conda binaryen binaryen=121 && ln -sf "$cache/binaryen/bin/wasm-opt" "$cache/bin/"; } ||
    from_crate wasm-opt --version 0.116.1 || give_up "conda, or a C++ compiler for wasm-opt"
}

finds() { node scripts/browsers.js "$1" >/dev/null; }

need_test_tools() {
  need_dist
  need_linters
  need_python
  need_maturin
  need_program wasm-pack
  { finds chromium && finds chromedriver; } || { from_apt chromium chromium-driver && finds chromium; } ||
    give_up "Chrome or Chromium with its chromedriver, or set CHROMIUM and CHROMEDRIVER to their paths"
  finds firefox || from_apt firefox-esr || give_up "Firefox, or set FIREFOX to its path"
  if [ "$(uname)" = Linux ] && ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*' >/dev/null; then
    from_apt mesa-vulkan-drivers libvulkan1 || give_up "Mesa's Vulkan drivers (lavapipe)"
  fi
}

need_python_packages() {
  "$cache/peers/bin/python" -c "import $(IFS=,; echo "$*")" 2>/dev/null && return
  say "installing $*"
  { python3 -m venv "$cache/peers" && "$cache/peers/bin/pip" install --quiet "$@"; } || give_up "Python 3 with venv"
}

need_peers() {
  need_test_tools
  [ benches/node_modules/.package-lock.json -nt benches/package-lock.json ] || npm ci --prefix benches --no-audit --no-fund >&2
  need_python_packages jax optuna scipy torch greenlet baybe transformers
}

need_fuzzer() {
  need_rust
  has c++ || from_apt g++ || give_up "a C++ compiler, for libFuzzer"
  has cargo-fuzz || from_crate cargo-fuzz --locked || give_up "cargo-fuzz"
}

case ${1:-} in
  rust) need_rust ;;
  format) need_linters ;;
  web) need_web ;;
  dist) need_dist ;;
  wheel) need_rust && need_maturin ;;
  python) need_python_linters && need_python ;;
  test) need_test_tools ;;
  pytorch) need_rust && need_python_packages torch numpy ;;
  transformers) need_python_packages torch transformers ;;
  bench) need_peers ;;
  fuzz) need_fuzzer ;;
  *) say "expected rust, format, web, dist, wheel, python, test, pytorch, transformers, bench or fuzz"; exit 2 ;;
esac
