# Each target sets up what it needs in .venv. Choose an interpreter with `make PYTHON=python3.12 ...`.

PYTHON ?= $(shell for python in python3 python3.13 python3.12 python3.11; do \
	$$python -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null && echo $$python && break; done)
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: demo test lint docs kafka models benchmark faults kubernetes

demo: .venv/.runtime
	@$(BIN)/tagstream demo

test: .venv/.dev
	$(BIN)/python -m pytest --numprocesses 2 --dist loadfile $(PYTEST_ARGS)

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

docs: .venv/.dev
	$(BIN)/python -m docs.reference > /dev/null

kafka: .venv/.runtime
	$(BIN)/python deploy/kafka/broker.py

models: .venv/.dev
	$(BIN)/python -m training.build

benchmark: .venv/.dev
	$(BIN)/python -m benchmarks

faults: .venv/.dev
	$(BIN)/python -m benchmarks faults

kubernetes: $(BIN)/pip
	$(BIN)/python -m deploy.kubernetes.check

$(BIN)/pip:
	$(or $(PYTHON),$(error Python 3.11 or later is needed, and none was found)) -m venv .venv

.venv/.runtime: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.runtime
