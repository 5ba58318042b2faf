PYTHON ?= python3
BIN := .venv/bin
READY := .venv/.installed
DATASETTES := $(foreach version,0.64.8 1.0a19,.venv/datasette/$(version)/bin/datasette)
BOTS := .venv/bots
PIP := -m pip install --quiet --disable-pip-version-check
PYTEST := $(BIN)/pytest -n 2 --dist worksteal

# It runs on any Python, and the range is that of pyproject.toml.
define CHECK_PYTHON
import re, sys
bounds = re.search(r'requires-python = ">=3\.(\d+),<3\.(\d+)"', open("pyproject.toml").read())
first, end = map(int, bounds.groups())
if not (3, first) <= sys.version_info < (3, end):
    sys.exit(
        "dejaqa needs Python 3.%d to 3.%d, and this is %d.%d. Name another: make PYTHON=python3.%d"
        % ((first, end - 1) + sys.version_info[:2] + (end - 1,))
    )
endef
export CHECK_PYTHON

.PHONY: demo test test-full lint install install-full datasettes bots eval bench

demo: $(READY)
	@$(BIN)/dejaqa demo

test: $(READY)
	$(PYTEST) -m "not full" $(ARGS)

# The rest: real third-party servers, pages and models, and many seeds, for the property tests too.
test-full: install-full datasettes bots
	FUZZ_EXAMPLES=$${FUZZ_EXAMPLES:-300} $(PYTEST) -m "full or hypothesis" $(ARGS)

lint: $(READY)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo

install: $(READY)

install-full: $(READY)-full

datasettes: $(DATASETTES)

bots: $(BOTS)/.installed $(BOTS)/node_modules/.installed

$(READY): pyproject.toml constraints.txt
	@$(PYTHON) -c "$$CHECK_PYTHON"
	@echo "Installing dejaqa into .venv, which takes a minute or two the first time." >&2
	@$(PYTHON) -m venv .venv
	@$(BIN)/python $(PIP) -c constraints.txt -e '.[dev]'
	@touch $@

# Most of what it brings is never imported, so it is not compiled ahead.
$(READY)-full: $(READY)
	$(BIN)/python $(PIP) --no-compile -c constraints.txt -e '.[dev-full]'
	$(BIN)/python $(PIP) --no-compile --no-deps --upgrade --target .venv/mem0/2.2.1 mem0ai==2.2.1
	@touch $@

.venv/datasette/%/bin/datasette:
	$(PYTHON) -m venv .venv/datasette/$*
	.venv/datasette/$*/bin/python $(PIP) -c tests/third_party/datasette-constraints.txt datasette==$*

# LangGraph's server, Gradio and Chainlit. uv installs their 200 packages in seconds.
$(BOTS)/.installed: tests/third_party/bots/requirements.txt
	$(PYTHON) -m venv $(BOTS)
	$(BOTS)/bin/python $(PIP) uv==0.14.0
	$(BOTS)/bin/uv pip install --quiet --no-deps --python $(BOTS)/bin/python -r $<
	@touch $@

# The AI SDK. Without Node.js, its tests are skipped.
$(BOTS)/node_modules/.installed: tests/third_party/bots/package.json
	@mkdir -p $(BOTS) && cp $< $(BOTS)
	if command -v npm >/dev/null; then cd $(BOTS) && npm install --silent --no-audit --ignore-scripts && touch node_modules/.installed; fi

# Scores the built-in planner, or the model that DEJAQA_MODEL names.
eval: $(READY)
	PYTHONPATH=benchmarks $(BIN)/python -m assistant_eval $(ARGS)

bench: $(READY)
	if [ -d ../shared/questions ]; then $(BIN)/python benchmarks/questions.py ../shared/questions/score.py; fi
	PYTHONPATH=tests $(BIN)/python benchmarks/slack_acks.py
	$(BIN)/python benchmarks/memory_speed.py
	PYTHONPATH=tests $(BIN)/python benchmarks/memory_faults.py
	$(BIN)/python benchmarks/recall_speed.py
	$(BIN)/python benchmarks/slow_alarms.py
	$(BIN)/python benchmarks/capture_speed.py
	PYTHONPATH=benchmarks:tests $(BIN)/python -m discover.size
	PYTHONPATH=benchmarks:tests $(BIN)/python -m speed
