PYTHON ?= python3
BIN := .venv/bin
READY := .venv/ready

.PHONY: install demo test lint bench faults notebooks lock

demo: $(READY)
	$(BIN)/recon demo

install: $(READY)

test: $(READY)
	$(BIN)/pytest -n auto --dist loadfile

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/sqruff lint recon
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

bench: $(READY)
	$(BIN)/python -m benchmarks $(ARGS)

faults: $(READY)
	$(BIN)/python -m tests.faults --kills 1000 --fills 51 --rounds 10
	$(BIN)/python -m tests.mutants

# Save fresh outputs in the notebooks, which the tests compare against.
notebooks: $(READY)
	$(BIN)/python notebooks/refresh.py

# Needs uv. The lock holds names and versions only.
lock:
	uv pip compile pyproject.toml --all-extras --universal --python-version 3.11 \
		--no-header --no-annotate --quiet -o requirements.lock

$(READY): pyproject.toml requirements.lock
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --no-deps -r requirements.lock
	$(BIN)/python -m pip install --quiet --no-deps -e .
	touch $@
