PYTHON ?= python3
VENV := $(CURDIR)/.venv
BIN := .venv/bin
INSTALLED := .venv/installed
KERNEL := coco/_kernel.abi3.so
KERNEL_SOURCES := $(wildcard kernel/Cargo.*) $(shell find kernel/src)
AXE := .venv/node_modules/axe-core
CRATE := --manifest-path kernel/Cargo.toml

export PATH := $(VENV)/bin:$(PATH):$(HOME)/.cargo/bin
export PYO3_PYTHON := $(VENV)/bin/python

.PHONY: install verilator demo test test-quick test-python test-kernel lint lint-kernel docs bench

install: $(INSTALLED) verilator

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' || \
		{ echo "coco needs Python 3.11 or later; name one with 'make PYTHON=python3.12'." >&2; exit 1; }
	$(PYTHON) -m venv .venv

$(INSTALLED): pyproject.toml $(KERNEL_SOURCES) $(KERNEL) | $(BIN)/python
	@command -v cargo > /dev/null || { echo "coco needs Rust to build its kernel; install it with rustup." >&2; exit 1; }
	$(BIN)/python -m pip install --quiet --disable-pip-version-check 'maturin>=1.9,<2'
	VIRTUAL_ENV="$(VENV)" $(BIN)/maturin develop --release --extras dev
	$(BIN)/python -m compileall -q coco
	@touch $@

# The rule above builds it. This one makes that rule run again when the file is gone.
$(KERNEL):

verilator: $(INSTALLED)
	@sh .ci/install-verilator "$(VENV)"

# The page's tests use this checker of accessibility.
$(AXE): | $(BIN)/python
	npm install --silent --no-save --no-package-lock --prefix "$(VENV)" axe-core@4.14.1

demo: install
	$(BIN)/coco verify programs/dom_and.S --core ibex_secured
	@echo; echo "The same program on Ibex without the hardening, where it should leak:"; echo
	$(BIN)/coco verify programs/dom_and.S --core ibex; test $$? -eq 1

lint: install lint-kernel
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	$(BIN)/mkdocs build --strict
	@command -v npx > /dev/null || { echo "The page's linter needs Node.js and npm." >&2; exit 1; }
	npx --yes @biomejs/biome@2.6.11 ci --error-on-warnings

# The linters use one core, so the tests run beside them.
test: install
	$(MAKE) --no-print-directory -j 2 lint test-python

test-quick: install test-kernel
	$(BIN)/coco check programs/suite.toml --tag quick --no-cache
	$(BIN)/coco check programs/ml_kem/suite.toml --tag quick --no-cache

test-python: test-quick $(AXE)
	$(BIN)/pytest -n 2 --dist loadfile --no-loadscope-reorder

# The kernel's own checks need no Python package, so they can run while those are installed.
lint-kernel: | $(BIN)/python
	cargo fmt $(CRATE) --check
	cargo clippy $(CRATE) --all-targets -- -D warnings

test-kernel: | $(BIN)/python
	cargo test $(CRATE)

docs: install
	$(BIN)/python docs/generate_commands.py > docs/reference/commands.md
	$(BIN)/mkdocs build --strict

bench: install $(AXE)
	$(BIN)/pytest -n 2 -m long
	$(BIN)/pytest -n 2 tests/report/test_page_views.py --every-screen
	$(BIN)/python -m bench
