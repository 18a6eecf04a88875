# Tools and build caches live outside the checkout; scripts/tools.sh installs what is missing.
export TALWEG_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/talweg
export CARGO_TARGET_DIR ?= $(TALWEG_CACHE)/target
export PATH := $(TALWEG_CACHE)/bin:$(TALWEG_CACHE)/rust/bin:$(PATH):$(HOME)/.cargo/bin:$(TALWEG_CACHE)/node/bin
# Older makes look up simple commands on the old PATH unless the shell is their own choice.
SHELL := /usr/bin/env bash

PORT ?= 8080
WASM := --target wasm32-unknown-unknown --no-default-features

.PHONY: serve dist wasm package cli claims claims-pages model fuzz bench test test-pretrained test-tools lint test-native test-wasm test-browser format
.NOTPARALLEL:

serve: dist
	node scripts/serve.js dist $(PORT) --open

dist: wasm
	node scripts/build.js

# $(call module,NAME,PROFILE AND FEATURE)
module = scripts/without-paths.sh cargo rustc --locked --lib --crate-type cdylib $(WASM) --profile $(2) --features $(2) && \
	wasm-bindgen --target web --remove-name-section --remove-producers-section --omit-default-module-path \
	--out-name $(1) --out-dir www/src/generated "$(CARGO_TARGET_DIR)/wasm32-unknown-unknown/$(2)/talweg.wasm"

wasm:
	scripts/tools.sh web
	@# Most of a module's build keeps only one core busy, so two are built at a time.
	{ $(call module,learning,web-learning) && $(call module,core,web-core); } & \
	$(call module,methods,web-methods) && $(call module,full,web); built=$$?; wait $$! && exit $$built
	node scripts/declarations.js

package: dist
	node scripts/package.js

cli:
	scripts/tools.sh rust
	cargo build --locked --release
	mkdir -p target/release
	[ "$(CARGO_TARGET_DIR)" -ef target ] || cp "$(CARGO_TARGET_DIR)/release/talweg" target/release/

# Records the many-seed results that the page shows beside its own.
claims: cli
	target/release/talweg claims > target/claims.json
	mv target/claims.json src/labs/recorded.json
	$(MAKE) claims-pages

claims-pages: cli
	target/release/talweg claims --recorded --format markdown > docs/claims.md
	target/release/talweg claims --recorded --format rows > www/src/site/claims.json

# Trains the shipped language model again. No build does that.
model: cli
	scripts/tools.sh web
	scripts/train-model.sh

# Holds the loader and the labs to a pretrained checkpoint, which this downloads (353 MB).
test-pretrained: test-tools dist
	scripts/fetch-pretrained.sh
	cargo test --locked --test pretrained -- --nocapture
	npx playwright test --config tests/pretrained

# Fuzzes each parser for FUZZ_SECONDS. TARGETS chooses some of those in fuzz/targets.
fuzz:
	scripts/tools.sh fuzz
	scripts/fuzz.sh $(TARGETS)

# Timings, which are never tests. CASES chooses some of those in benches/run.js.
bench: dist cli
	scripts/tools.sh bench
	PEER_PYTHON=$(TALWEG_CACHE)/optuna/bin/python node benches/run.js $(CASES)
	target/release/talweg bench
	python3 benches/scaling.py

test: test-tools lint test-native test-wasm test-browser

test-tools:
	scripts/tools.sh test

lint: wasm
	cargo fmt --check
	rustfmt --check --edition 2024 fuzz/targets/*.rs
	cargo clippy --locked --all-targets --test pretrained -- -D warnings
	cargo clippy --locked --all-targets $(WASM) --features web -- -D warnings
	cargo clippy --locked --lib $(WASM) --features web-methods -- -D warnings
	node scripts/declarations.js --check
	npx biome ci --error-on-warnings
	npx tsc

test-native:
	cargo test --locked

test-wasm:
	scripts/test-wasm.sh

test-browser: package
	npx playwright test

format: wasm
	node scripts/declarations.js --write
	cargo fmt
	npx biome check --write
