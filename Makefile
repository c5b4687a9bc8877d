PYTHON ?= $(shell command -v python3.11 || command -v python3)
BIN := .venv/bin
READY := .venv/.ready
LIST := --list bees@example.org

.PHONY: demo web test lint bench fuzz lock

$(READY): pyproject.toml requirements.lock
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --requirement requirements.lock
	$(BIN)/pip install --quiet --no-deps --editable .
	touch $@

.venv-mailman: $(wildcard plugins/mailman/*.toml plugins/mailman/*/*.py)
	test -x $@/bin/mailman || { $(PYTHON) -m venv $@ && \
		$@/bin/pip install --quiet mailman==3.3.10 'SQLAlchemy<2.1'; }
	$@/bin/pip install --quiet ./plugins/mailman
	touch $@

demo: $(READY)
	@echo "A made-up beekeeping list. The first run compiles kernels, which takes a few seconds."
	@export DEJASPAM_HOME=$$(mktemp -d) PATH="$(CURDIR)/$(BIN):$$PATH"; \
	trap 'rm -r "$$DEJASPAM_HOME"' EXIT; set -e; run() { printf '\n$$ %s\n' "$$*"; "$$@"; }; \
	run dejaspam learn $(LIST) --ham sample/archive.mbox; \
	run dejaspam learn $(LIST) --spam sample/spam.mbox; \
	run dejaspam check $(LIST) sample/new; \
	run dejaspam explain $(LIST) sample/new/stolen-account.eml

web: $(READY)
	@$(BIN)/python sample/web.py

.axe:
	npm install --silent --no-audit --no-fund --prefix $@ axe-core@4

test: $(READY) .venv-mailman .axe
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(TESTS)

lint: $(READY)
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: $(READY)
	$(BIN)/python -m bench $(ONLY)

fuzz: $(READY)
	$(BIN)/pip install --quiet atheris
	set -e; for target in $(or $(ONLY),mbox spamd milter decoration message); do \
		$(BIN)/python -m tests.faults $$target -max_total_time=60 -timeout=30; done

lock:
	uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header --no-annotate \
		--output-file requirements.lock pyproject.toml
