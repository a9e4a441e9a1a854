PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint requirements

run: .venv/installed
	$(BIN)/nextword serve

test: .venv/installed-dev browser
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Pin what pyproject.toml asks for, for every platform.
requirements: .venv/installed
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --no-annotate \
		--custom-compile-command "make requirements" pyproject.toml -o requirements.txt

.venv/installed: pyproject.toml requirements.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install --quiet -r requirements.txt -e ".[dev]"
	touch $@

# The tests use a Chromium on PATH, or else the one that Playwright fetches.
.PHONY: browser
browser: .venv/installed-dev
	command -v chromium chromium-browser google-chrome || $(BIN)/playwright install --with-deps chromium
