PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
PEERS := .venv-peers
STUDIES := bolivia_lpg bolivia_diesel brazil_retail uk_retail
BENCHMARKS ?= arima smoothing studies auto pooled parcel prepare scale reporting everything calibration

ifneq ($(wildcard ../shared/data),)
export FCAST_MIRROR ?= $(abspath ../shared/data)
endif

.PHONY: run install test lint studies bench clean

run: install
	$(BIN)/fcast run configs/quickstart.yaml

# Compiled here, because where Python may not write bytecode each job would compile it again.
install: $(VENV)/installed
	@$(BIN)/python -m compileall -q fcast

test: install
	$(BIN)/pytest -n auto --dist loadgroup

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

studies: install
	$(BIN)/fcast run configs/quickstart.yaml $(STUDIES:%=configs/%.yaml)

bench: install $(PEERS)/installed
	@set -e; for name in $(BENCHMARKS); do $(BIN)/python -m benchmarks.$$name; done

clean:
	rm -rf $(VENV) $(PEERS) results/*

$(VENV)/installed: pyproject.toml constraints.txt
	@echo "Installing into $(VENV). The first time, this takes a minute or two."
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev]"
	touch $@

# The peers need an older pandas than fcast does, so they get an environment of their own.
$(PEERS)/installed: benchmarks/peers/requirements.txt
	$(PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --requirement $<
	touch $@
