PYTHON ?= python3
BIN := .venv/bin
SHELL_SCRIPTS := path.sh cmd.sh .ci/run $(wildcard egs/*/run.sh utils/*.sh local/*.sh docs/*.sh)

.PHONY: setup demo test lint pins results

setup: .venv/.ready

.venv/.ready: pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else \
	  "paraling needs Python 3.11 or later. Name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[encoders,opensmile]'
	touch $@

.venv/.dev: .venv/.ready
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[encoders,opensmile,dev]'
	touch $@

demo: .venv/.ready
	egs/cold/run.sh --dir demo

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache
	$(BIN)/shellcheck --external-sources $(SHELL_SCRIPTS)

# The tests start Python thousands of times, so they need its cache of bytecode.
test: lint
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses 2 --dist loadfile

# Writes each recipe's RESULTS.md. CORPORA is the folder of the corpora in docs/accuracy.md.
results: .venv/.ready
	docs/make_results.sh "$(CORPORA)" build/results

# Pins the versions now in .venv.
pins:
	$(BIN)/pip list --format freeze --exclude paraling --exclude pip | sed 's/+.*//' >constraints.txt
