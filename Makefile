# Every target does its own set-up, and needs only Python 3.11 or newer.
PYTHON ?= $(firstword $(foreach name,python3 python3.11 python3.12 python3.13 python3.14,\
	$(shell $(name) -c 'import sys; sys.version_info >= (3, 11) and print("$(name)")' 2>/dev/null)))
ARGS ?=
UV := $(shell uv --version >/dev/null 2>&1 && echo uv || echo .tools/uv)
BIN := .venv/bin
NPM := $(BIN)/python install/build_studio.py npm
BUNDLE := myapp/web/bundle/index.html
STUDIO_TOOLS := frontend/node_modules/.tools-installed
export UV_SYSTEM_CERTS ?= 1

.PHONY: up test test-notebooks test-training test-compat test-cluster lint install pins api-types

up: install  # options go in ARGS: make up ARGS="--port 9000"
	@exec $(BIN)/cubeyard up $(ARGS)

test: $(STUDIO_TOOLS) install
	$(NPM) test --silent
	$(BIN)/pytest -n auto -m "not (packaging or compat or cluster or servers or notebooks or training)" $(ARGS)

test-notebooks: install  # with real JupyterLab, TensorBoard and, if it is on PATH, code-server
	$(BIN)/pytest -n auto -m "notebooks and not (packaging or cluster or servers)" $(ARGS)

test-training: install  # with the real frameworks, which micromamba installs: see tests/training/frameworks.py
	$(BIN)/pytest -n auto -m "training and not (cluster or servers)" $(ARGS)

test-compat: install  # installs the real Kubeflow and Argo clients into .tools/clients
	$(BIN)/pytest -n auto -m "compat and not (cluster or servers)" tests/compat $(ARGS)

test-cluster: install  # as root, or with TEST_KUBECONFIG: see docs/testing-on-kubernetes.md
	test -n "$$TEST_KUBECONFIG" || $(BIN)/python -m tools.testcluster install
	PATH="$$PATH:$$($(BIN)/python -m tools.testcluster programs)" $(BIN)/pytest -n auto -m "cluster or servers" $(ARGS)

lint: $(STUDIO_TOOLS) install api-types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(NPM) run --silent lint

install: .venv/installed $(BUNDLE)

api-types:  # the frontend's types of the API, from the routes themselves
	$(BIN)/python -m myapp.web.openapi > frontend/node_modules/.openapi.json
	$(NPM) run --silent api-types >/dev/null

pins: | $(filter .tools/uv,$(UV))  # after a change of dependencies
	$(UV) pip compile --quiet --universal --python-version 3.11 --extra dev --extra redis --no-header --no-annotate \
		pyproject.toml -o requirements.txt $(ARGS)
	for client in tests/compat/pins/*.in; do \
		$(UV) pip compile --quiet --universal --python-version 3.11 --no-header --no-annotate \
			$$client -o $${client%.in}.txt $(ARGS) || exit; \
	done

.venv/installed: pyproject.toml requirements.txt | $(filter .tools/uv,$(UV))
	@test -n "$(PYTHON)" || { echo "Cubeyard needs Python 3.11 or newer. Install it, or set PYTHON." >&2; exit 2; }
	test -x $(BIN)/python || $(UV) venv --quiet --allow-existing --python "$$(command -v $(PYTHON))" .venv
	$(UV) pip install --quiet --python .venv --compile-bytecode -r requirements.txt -e .
	node="$$($(BIN)/python install/build_studio.py requirement)"; \
		test -z "$$node" || $(UV) pip install --quiet --python .venv "$$node"
	$(BIN)/python -m compileall -q cubeyard myapp
	@touch $@

$(BUNDLE): $(shell find frontend/src -type f ! -name schema.d.ts) $(wildcard frontend/*.*) | .venv/installed
	$(BIN)/python install/build_studio.py

$(STUDIO_TOOLS): frontend/package-lock.json | .venv/installed
	$(NPM) install --include=dev --no-save --ignore-scripts --prefer-offline --loglevel=error
	@touch $@

.tools/uv:
	@test -n "$(PYTHON)" || { echo "Cubeyard needs Python 3.11 or newer. Install it, or set PYTHON." >&2; exit 2; }
	$(PYTHON) install/fetch_uv.py $@
