PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
INCUMBENT := example/rules-1
CHALLENGER := example/rules-3

.PHONY: site promote test quick harnesses gold lint docs bench example

# Build the example into site/.
site: .venv/.installed
	$(BIN)/evalcard build

# $(call replay,CANDIDATE,OPTIONS) writes a graded run of the example agent to data/runs/triage.
replay = $(BIN)/evalcard replay --suite triage --candidate $(1) --command "$(BIN)/python data/agent.py $(1)" $(2) \
	&& $(BIN)/evalcard grade
stage = $(call replay,$(CHALLENGER),--stage $(1) $(2)) && $(BIN)/evalcard gate --stage $(1) --candidate $(CHALLENGER)

# Take a challenger through the stages. To see one blocked: make promote CHALLENGER=example/hasty
# The incumbent runs too, since an old baseline is refused. The site is rebuilt whatever the gate says.
promote: .venv/.installed
	@$(call replay,$(INCUMBENT))
	@$(call stage,smoke,--limit 5) && $(call stage,shadow) && $(call stage,canary); \
		status=$$?; $(BIN)/evalcard build && exit $$status

# ARGS goes to pytest: make test ARGS="-k gate"
# Many tests start Python, and each would compile the package again if bytecode were not kept.
test: .venv/.installed-dev
	PYTHONDONTWRITEBYTECODE= $(BIN)/pytest --numprocesses auto --dist worksteal $(ARGS)

# One layer after another: the readers, the SQL rules, the statistics, the stories of health and the gold site.
quick:
	$(MAKE) test ARGS="tests/formats tests/warehouse tests/stats tests/health/test_stories.py tests/gold tests/test_docs.py $(ARGS)"

# Run `confirm` and `bisect` through the real promptfoo and Inspect, which `make test` skips. Needs Node 22.22.
harnesses: .venv/.installed-dev .harnesses/.installed
	PATH="$(CURDIR)/.harnesses/node_modules/.bin:$(CURDIR)/.harnesses/bin:$$PATH" $(BIN)/pytest tests/harnesses $(ARGS)

# Rewrite the gold site and replies; read the diff before you commit it.
gold: .venv/.installed-dev
	EVALCARD_WRITE_GOLD=1 $(BIN)/pytest --quiet tests/gold

lint: .venv/.installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/mypy benchmarks docs/write_references.py data
	$(BIN)/lint-imports

# Rewrite the references that are generated from the code.
docs: .venv/.installed
	$(BIN)/python docs/write_references.py

# The table of docs/performance.md. For some shapes only: make bench ARGS="year text=3"
bench: .venv/.installed
	$(BIN)/python -m benchmarks.shapes $(ARGS)

# Rewrite the example's scenarios and made-up runs from their scripts, and the history with them.
example: .venv/.installed
	$(BIN)/python data/write_scenarios.py
	$(BIN)/python data/generate.py
	$(BIN)/python data/write_reviews.py
	$(BIN)/evalcard build

# The target is pip because a venv that failed half way has a python but no pip.
$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("evalcard needs Python 3.11 or later; name one, as in: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.harnesses/.installed:
	$(PYTHON) -m venv .harnesses
	.harnesses/bin/python -m pip install --quiet --disable-pip-version-check inspect-ai==0.3.299
	npm install --prefix .harnesses --engine-strict --ignore-scripts --no-audit --no-fund promptfoo@0.126.0
	@touch $@

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) --editable '.[dev]'
	@touch $@ .venv/.installed
