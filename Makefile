PYTHON ?= python3
BIN := .venv/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
ROUND_TRIPS ?= $(if $(MODEL),2,10)
DEMO := logs/demo$(if $(MODEL),-real)
RELAY := $(BIN)/python run_relay.py --input_path starter --results_folder $(DEMO) --num_round_trips $(ROUND_TRIPS) $(ARGS)

.PHONY: demo lint test bench pages

demo: .venv/installed
ifdef MODEL
	$(RELAY) --model_names $(MODEL)
else
	rm -rf $(DEMO)
	$(RELAY) --model_names control-perfect control-lossy
endif
	$(BIN)/docrelay view $(DEMO)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

test: .venv/installed-dev
	$(BIN)/pytest -q -n 3

bench: .venv/installed-dev
	$(BIN)/python -m perf $(ARGS)

pages: .venv/installed
	$(BIN)/python domain_viewer/generate.py

.venv/installed: requirements.txt pyproject.toml
	$(PYTHON) -c "import sys; sys.exit(sys.version_info < (3, 11) and 'docrelay needs Python 3.11 or later: set PYTHON')"
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install -q -r requirements.txt -e .
	touch $@

.venv/installed-dev: .venv/installed requirements-dev.txt
	$(BIN)/python -m pip install -q -r requirements-dev.txt
	touch $@
