# `make run` and `make test` create the virtual environment themselves, with the versions in PINS.
PYTHON ?= python3
VENV ?= .venv
RUN ?= runs/quickstart
PINS ?= requirements/pinned.txt

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet $(if $(PINS),--constraint $(PINS))
UNPINNED := { echo "If a pinned version has no build for this machine, add PINS= to take the newest that has." >&2; exit 1; }

# $(call check,interpreter,cure) fails in one line.
check = $(1) -c 'import sys; v = sys.version_info[:2]; (3, 11) <= v <= (3, 14) or \
	sys.exit("card-envs needs Python 3.11 to 3.14, but $(1) is %d.%d: $(2)" % v)'

.PHONY: run test lint bench soak

# A second `make run` finds the run finished, and goes straight on to the evaluation.
run: $(VENV)/with-train
	$(BIN)/python -m train poker --out $(RUN) $(if $(wildcard $(RUN)/checkpoint.safetensors),--resume)
	$(BIN)/card-envs eval poker $(RUN)/policy.safetensors --episodes 100000
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/card-envs play poker --opponents $(RUN)/policy.safetensors; \
	else echo "To play against it: $(BIN)/card-envs play poker --opponents $(RUN)/policy.safetensors"; fi

test: $(VENV)/with-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --quiet -rfEs

lint: $(VENV)/with-dev node_modules
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	npm run --silent lint

bench: $(VENV)/with-bench
	$(BIN)/python -m benchmarks

soak: $(VENV)/with-dev
	$(BIN)/python -m tests.soak
	$(BIN)/python -m tests.coach.soak

node_modules: package.json
	npm install --no-package-lock --no-audit --no-fund
	@touch $@

$(BIN)/python:
	@$(call check,$(PYTHON),name another as in make PYTHON=python3.12)
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra. torch comes first, so that no other package picks its build.
$(VENV)/with-%: pyproject.toml $(PINS) | $(BIN)/python
	@$(call check,$(BIN)/python,remove $(VENV) and run make again)
	@echo "Installing .[$*] into $(VENV)"
	@$(INSTALL) torch && $(INSTALL) --editable ".[$*]" || $(UNPINNED)
	@touch $@

# Tianshou asks for a virtualenv that it never imports, and whose filelock would clash with the pinned one.
$(VENV)/with-tianshou: $(VENV)/with-integrations
	$(INSTALL) --no-deps tianshou
	@touch $@
