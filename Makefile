PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
PYTEST := $(BIN)/pytest
export PATH := $(BIN):$(PATH)

.PHONY: demo test check test-web test-forge test-hosts stress bench bench-branches bench-freshness bench-relevance bench-writers reference

demo: $(VENV)/.installed ## Show two clones of a small project and a real brief
	@sh fixtures/demo.sh

test: $(VENV)/.installed-dev ## Run the tests
	$(PYTEST) -n auto -q

check: $(VENV)/.installed-dev ## Lint, check types and check the layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

test-web: $(VENV)/.installed-dev ## Drive the web pages in Chromium and Firefox
	$(PYTEST) -n auto -q -m web

test-forge: $(VENV)/.installed-dev ## Sync over HTTP with a real Gitea
	$(PYTEST) -q -m forge

test-hosts: $(VENV)/.installed-dev ## Run the real coding agents against a scripted model
	$(BIN)/python -m tests.hosts.programs
	@[ -d .tools/powershell ] || command -v pwsh >/dev/null || \
		micromamba create -qy -p $(abspath .tools/powershell) --override-channels -c conda-forge powershell
	$(PYTEST) -q -m hosts

stress: $(VENV)/.installed-dev ## Race, kill and starve writers, and count what is lost
	$(PYTEST) -s -m stress

bench: $(VENV)/.installed-dev ## Time every interface beside the peers
	$(BIN)/python -m tests.bench.speed $(ARGS)

bench-branches: $(VENV)/.installed-dev ## Time a brief with 50 live branches and 500 pending writes
	$(BIN)/python -m tests.bench.branches

bench-freshness: $(VENV)/.installed-dev ## Hold labels against formatters, seeded changes and histories
	$(BIN)/python -m tests.bench.freshness $(ARGS)

bench-relevance: $(VENV)/.installed-dev ## Rank real links beside SQLite's FTS5
	$(BIN)/python -m tests.bench.relevance $(ARGS)

bench-writers: $(VENV)/.installed-dev ## Find how many writers one remote ref carries
	$(BIN)/python -m tests.bench.writers $(ARGS)

reference: $(VENV)/.installed-dev ## Write docs/commands.md from the commands' own help
	$(BIN)/python -m tests.support.reference

$(VENV)/.installed: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e .
	@touch $@

$(VENV)/.installed-dev: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@ $(VENV)/.installed
