PYTHON ?= python3
BIN := .venv/bin
PEERS := .venv/peers

.PHONY: demo test test-slow lint docs versions bench

demo: .venv/installed
	$(BIN)/tripmill demo

test: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal

# The long stories, with real servers and processes, and further seeds.
test-slow: .venv/installed-dev
	$(BIN)/pytest -n 2 --dist worksteal -m slow

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# Rewrite the pages that are generated from the source.
docs: .venv/installed
	$(BIN)/python docs/generate.py

# Renew the record of what each stage gives, after a change in its output and its version.
versions: .venv/installed-dev
	$(BIN)/python -m tests.stages.outputs

# make bench DATA=folder; docs/benchmarks.md says what the folder holds. SCRATCH=folder keeps the projects.
bench: .venv/installed-dev $(PEERS)/installed
	$(BIN)/python -m benchmarks $(or $(DATA),$(error give the data folder, as in `make bench DATA=folder`)) \
		--peers $(PEERS)/bin/python --page docs/figures.md $(if $(SCRATCH),--scratch $(SCRATCH))

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable .
	touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(BIN)/pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/installed

# The peers live apart, and OSRM's wheel needs Python 3.12.
PEERS_PYTHON ?= python3.12
$(PEERS)/installed: benchmarks/peers.txt
	$(PEERS_PYTHON) -m venv $(PEERS)
	$(PEERS)/bin/pip install --quiet --requirement $<
	touch $@
