PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
# Four workers suit two cores too, since many tests wait for other processes.
# LangChain brings a plugin, which takes each worker a second to import.
PYTEST := $(BIN)/pytest -q -n 4 --dist worksteal -p no:langsmith_plugin
# Without cached bytecode, every process that a test starts compiles its libraries again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint lock screenshot bench

demo: $(VENV)/installed
	$(BIN)/sayso demo

test: $(VENV)/installed
	$(PYTEST) -m 'not slow'

# Afresh, since a forked command cannot show an import that is missing.
test-slow: $(VENV)/installed
	$(PYTEST) --afresh -m slow

lint: $(VENV)/installed
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# The peers get an environment of their own, so that they cannot change sayso's dependencies.
bench: $(VENV)/installed
	$(BIN)/uv venv -q --allow-existing $(VENV)/peers
	$(BIN)/uv pip install -q --python $(VENV)/peers/bin/python \
		langgraph==1.3.6 langgraph-checkpoint-sqlite==3.2.0 dbos==3.9.0
	$(BIN)/python tests/bench/compare.py $(VENV)/peers/bin/python

screenshot: $(VENV)/installed
	$(BIN)/python -m tests.screenshot

lock: $(VENV)/installed
	$(BIN)/uv pip compile -q --no-header --no-annotate --universal --python-version 3.11 \
		--all-extras pyproject.toml -o requirements.lock

$(VENV)/installed: pyproject.toml requirements.lock
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "sayso needs Python 3.11 or newer. Try: make PYTHON=python3.11")'
	test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -c requirements.lock uv
	$(BIN)/uv pip install -q --python $(BIN)/python -r requirements.lock -e .
	touch $@
