# Everything runs in a virtual environment that make creates. It needs Python 3.15.
PYTHON ?= python3.15
VENV ?= .venv
BIN := $(VENV)/bin
PINS := requirements/runtime.txt
DEV_PINS := requirements/dev.txt
# mypy reads a module's stub in its place, unless it is given the file.
STUBBED := $(patsubst %.pyi,%.py,$(wildcard service/deciban/*.pyi service/deciban/*/*.pyi))

.PHONY: serve install test test-system bench lint format generated pins

serve: install
	$(BIN)/deciban serve $(ARGS)

install: $(VENV)/.runtime
	$(BIN)/deciban compile

test: $(VENV)/.dev install
	$(BIN)/pytest $(ARGS)

# Needs the Debian packages that .ci/run installs.
test-system: $(VENV)/.dev install
	$(BIN)/pytest -m system $(ARGS)

# Needs wrk.
bench: $(VENV)/.dev install
	$(BIN)/python -m benchmarks.speed $(ARGS)

lint: $(VENV)/.dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy --follow-imports=silent service/write_stubs.py $(STUBBED)
	$(BIN)/lint-imports

format: $(VENV)/.dev
	$(BIN)/ruff check --fix
	$(BIN)/ruff format

# The files that follow from the catalogue.
generated: $(VENV)/.dev
	$(BIN)/deciban openapi > openapi/openapi.json
	$(BIN)/python service/write_stubs.py

# Pins what pyproject.toml asks for. Needs uv. ARGS=--upgrade moves to the newest versions.
PIN := uv pip compile pyproject.toml --quiet --universal --python-version 3.15 --no-header --no-annotate
pins:
	$(PIN) $(ARGS) --output-file $(PINS)
	$(PIN) $(ARGS) --extra dev --constraint $(PINS) --output-file $(DEV_PINS)

$(VENV)/.runtime: pyproject.toml $(PINS)
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint $(PINS) --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.runtime $(DEV_PINS)
	$(BIN)/pip install --quiet --disable-pip-version-check --constraint $(DEV_PINS) --editable '.[dev]'
	touch $@
