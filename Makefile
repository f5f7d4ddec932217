PYTHON ?= python3
BIN := .venv/bin

.PHONY: setup demo test

setup: .venv/installed
	@$(BIN)/python -m harness.browser

demo: setup
	$(BIN)/python -m harness.run +env=miniwob max_steps=5

test: setup .venv/installed-dev
	-@$(BIN)/python -m harness.envs.gitea.install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/lint-imports --no-cache
	$(BIN)/mypy
	$(BIN)/pytest -q -n 3 --dist loadfile

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Forelook needs Python 3.11 or later: make PYTHON=python3.11 ...")'
	$(PYTHON) -m venv --clear .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -m pip install -q -c constraints.txt -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/python -m pip install -q -c constraints.txt -e '.[dev]'
	@touch $@
