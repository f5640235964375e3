# `make run` and `make test` create the virtual environment themselves, from requirements/pinned.txt.
PYTHON ?= python3
VENV ?= .venv
RUN ?= runs/quickstart

BIN := $(VENV)/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements/pinned.txt

.PHONY: run test lint bench soak

# A second `make run` finds the run finished, and goes straight on to the evaluation.
run: $(VENV)/with-train
	$(BIN)/python -m train poker --out $(RUN) $(if $(wildcard $(RUN)/checkpoint.safetensors),--resume)
	$(BIN)/card-envs eval poker $(RUN)/policy.safetensors --episodes 100000
	@if [ -t 0 ] && [ -t 1 ]; then $(BIN)/card-envs play poker --opponents $(RUN)/policy.safetensors; \
	else echo "To play against it: $(BIN)/card-envs play poker --opponents $(RUN)/policy.safetensors"; fi

test: $(VENV)/with-dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile --quiet

lint: $(VENV)/with-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/with-bench
	$(BIN)/python -m benchmarks

soak: $(VENV)/with-dev
	$(BIN)/python -m tests.soak

$(BIN)/python:
	$(PYTHON) -m venv $(VENV)

# One stamp for each extra. torch comes first, so that no other package picks its build.
$(VENV)/with-%: pyproject.toml requirements/pinned.txt | $(BIN)/python
	$(INSTALL) torch==2.13.0
	$(INSTALL) --editable ".[$*]"
	@touch $@
