PYTHON ?= python3
BIN = .venv/bin

.PHONY: run test lint translations bench accuracy

run: .venv/for-running
	$(BIN)/python manage.py serve --demo $(ARGS)

test: .venv/for-testing
	PYTHONDONTWRITEBYTECODE= $(BIN)/python -m pytest -n 4 --dist loadgroup $(ARGS)

lint: .venv/for-checking
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache --no-logo
	$(BIN)/mypy

# Finds the texts, merges them into each catalogue, and compiles those.
translations: .venv/for-testing
	$(BIN)/python -m tests.catalogues $(ARGS)

bench: .venv/for-testing
	$(BIN)/python -m tests.benchmarks $(ARGS)

accuracy: .venv/for-testing
	$(BIN)/python -m tests.benchmarks.aims headline --runs 1000
	$(BIN)/python -m tests.benchmarks.aims untuned alone sorting plans
	$(BIN)/python -m tests.benchmarks.cheats
	$(BIN)/python -m tests.benchmarks.leaks
	$(BIN)/python -m tests.benchmarks.intervals
	$(BIN)/python -m tests.benchmarks.prompts
	$(BIN)/python -m tests.benchmarks.over_http

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Facemash needs Python 3.11 or later. Name one: make run PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/for-running: requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r requirements.txt
	@touch $@

.venv/for-testing: requirements.txt tests/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r tests/requirements.txt
	@touch $@

.venv/for-checking: requirements.txt tests/requirements.txt .ci/requirements.txt | $(BIN)/pip
	$(BIN)/pip install --quiet -r .ci/requirements.txt
	@touch $@
