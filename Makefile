# Tools and build caches live outside the checkout; scripts/tools.sh installs what is missing.
export TALWEG_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/talweg
export CARGO_TARGET_DIR ?= $(TALWEG_CACHE)/target
export PATH := $(TALWEG_CACHE)/bin:$(TALWEG_CACHE)/rust/bin:$(PATH):$(HOME)/.cargo/bin:$(TALWEG_CACHE)/node/bin
# Our backend calls maturin through `make wheel`.
export MATURIN_NO_MISSING_BUILD_BACKEND_WARNING := 1
# Older makes look up simple commands on the old PATH unless the shell is their own choice.
SHELL := /usr/bin/env bash

PORT ?= 8080
PYTHON := $(TALWEG_CACHE)/python/bin/python
# Every native command selects the same packages, so that all share one build of the libraries.
NATIVE := --locked --workspace --exclude 'talweg-web*'
WASM := --locked --target wasm32-unknown-unknown
# `cargo fmt` would miss the modules that `labs!` declares.
RUST_FILES = $(wildcard $(shell git ls-files --cached --others --exclude-standard '*.rs'))

.PHONY: serve dist package widget wheel cli generate format gallery claims claims-pretrained model fuzz bench
.PHONY: test test-tools lint lint-rust lint-web lint-python test-native test-wasm test-browser
.PHONY: test-wheel test-python test-install test-pretrained test-pytorch
.NOTPARALLEL:

# In a folder of its own, so that dist/ always holds an optimized build.
serve:
	scripts/tools.sh web
	trunk serve --dist target/serve --port $(PORT) $$([ -t 1 ] && echo --open)

dist:
	scripts/tools.sh dist
	trunk build --release

package: dist
	node scripts/package.js

# The files that the Python package's widget serves.
widget: dist
	node scripts/notebook.js

wheel: widget
	scripts/tools.sh wheel
	rm -rf target/wheels
	maturin build --release --strip --out target/wheels

cli:
	scripts/tools.sh rust
	@# The second package is not built. It makes the features those of the wheel, so that both share the libraries.
	cargo build --locked --release --package talweg --package talweg-python --bin talweg
	mkdir -p target/release
	[ "$(CARGO_TARGET_DIR)" -ef target ] || cp "$(CARGO_TARGET_DIR)/release/talweg" target/release/

# Writes the committed files that come from the labs: TypeScript types, the site's lists, and two pages of the manual.
generate:
	scripts/tools.sh rust
	@# --examples turns on the features of the tests' dependencies. Without them the libraries would be compiled twice.
	cargo build $(NATIVE) --bin talweg-generate --examples
	$(CARGO_TARGET_DIR)/debug/talweg-generate

format:
	scripts/tools.sh format
	@rustfmt $(RUST_FILES)
	npx biome check --write
	ruff format

# Makes the home page's pictures from real runs. LABS chooses some labs.
gallery: test-tools dist
	node scripts/gallery.js $(LABS)

# Records the many-seed results that the page shows beside its own. LABS chooses some labs.
claims: cli
	scripts/record-claims.sh $(LABS)
	$(MAKE) generate

# The same for the studies on pretrained models, which this downloads. It resumes after an interruption.
claims-pretrained: cli
	scripts/record-claims.sh tyr-pruner learning-to-watermark -- --pretrained --progress target/progress
	rm -rf target/progress
	$(MAKE) generate

# Trains the shipped language model again. No build does that.
model: cli
	scripts/tools.sh web
	scripts/train-model.sh

# Fuzzes each parser for FUZZ_SECONDS. TARGETS chooses some of those in fuzz/targets.
fuzz:
	scripts/tools.sh fuzz
	scripts/fuzz.sh $(TARGETS)

# Timings, which are never tests. CASES chooses some of those in benches/run.js.
bench: dist cli
	scripts/tools.sh bench
	PEER_PYTHON=$(TALWEG_CACHE)/peers/bin/python node benches/run.js $(CASES)
	target/release/talweg bench
	$(TALWEG_CACHE)/peers/bin/python benches/language_models.py
	python3 benches/scaling.py

# Linking a module and testing it keep only one core busy, so the native checks run beside them.
test: test-tools
	$(MAKE) package test-wasm & wasm=$$!; $(MAKE) lint-python lint-rust test-native; native=$$?; wait $$wasm && exit $$native
	$(MAKE) lint-web test-python test-browser --assume-old=dist --assume-old=package

test-tools:
	scripts/tools.sh test

lint: lint-rust lint-web lint-python

lint-rust:
	@rustfmt --check $(RUST_FILES)
	cargo clippy --locked --workspace --exclude talweg-web-full --all-targets --test pretrained -- -D warnings
	cargo clippy $(WASM) --package talweg-web-full --package talweg --no-default-features --lib --test parity -- -D warnings

# The type checker reads the declarations that wasm-bindgen writes.
lint-web: dist
	npx biome ci --error-on-warnings
	npx tsc

# JAX, PyTorch and Optuna are not installed for this, so their own types are unknown.
lint-python:
	scripts/tools.sh python
	ruff format --check
	ruff check
	mypy --strict --ignore-missing-imports --allow-subclassing-any --allow-untyped-decorators \
		--cache-dir $(TALWEG_CACHE)/mypy $$(git ls-files '*.py' ':!tests' ':!src')
	mypy --strict --python-executable $(PYTHON) --untyped-calls-exclude IPython \
		--cache-dir $(TALWEG_CACHE)/mypy-package src/python/talweg

test-native:
	cargo test $(NATIVE)

test-wasm:
	scripts/test-wasm.sh

# Installs a wheel for the tests. Its profile is theirs, so that the libraries are not compiled again.
test-wheel: widget
	scripts/tools.sh wheel
	scripts/tools.sh python
	rm -rf target/test-wheel
	maturin build --profile dev --compression-level 1 --out target/test-wheel
	$(PYTHON) -m pip install --quiet --force-reinstall --no-deps --no-index target/test-wheel/*.whl

# Outside the checkout, so that only what is in the wheel can be found.
test-python: test-wheel
	cd $(TALWEG_CACHE) && $(PYTHON) -B -m pytest $(CURDIR)/tests/python

# Installs the last commit by its git URL with pip, cargo and npm, each of which builds it afresh.
test-install:
	scripts/test-install.sh

test-browser: package test-wheel
	npx playwright test

# Holds the language models to transformers, which this installs (several GB), on two that it downloads (620 MB).
test-pretrained: test-tools dist
	scripts/tools.sh transformers
	cargo test $(NATIVE) --test pretrained -- --nocapture --test-threads 1
	npx playwright test --config tests/pretrained

# Runs the exported Python in PyTorch, which this installs (several GB), and holds it to Talweg's own paths.
test-pytorch:
	scripts/tools.sh pytorch
	cargo build $(NATIVE) --bin talweg --examples
	TALWEG=$(CARGO_TARGET_DIR)/debug/talweg $(TALWEG_CACHE)/peers/bin/python -B -m unittest discover -s tests/pytorch
