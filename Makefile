# Every target sets up what it needs. The devcontainer points VENV outside the workspace.
PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check
OUTSIDE := tests/outside
NODE_BIN := $(OUTSIDE)/node_modules/.bin
# The commit that bench-pages compares with.
COMMIT ?= ed04abeb8400e8597f18bcf5932cbdbf60740ba0

.PHONY: help install-dev run run-dev test lint format clean docker-build docker-run docker-compose \
	lint-js lock bundle conformance check-install check-rerank check-browser check-llama-cpp \
	check-nginx check-home check-documents bench bench-model bench-pages quality limits soak fuzz

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' Makefile | awk -F: '{printf "%-16s %s\n", $$1, $$2}'

$(VENV)/.run: requirements.txt pyproject.toml
	@$(PYTHON) -c 'import sys; sys.exit(None if sys.version_info >= (3, 11) else "Python 3.11 or later is needed. Name one, as in: make run PYTHON=python3.13")'
	@echo "Installing into $(VENV), once."
	@test -x $(BIN)/pip || $(PYTHON) -m venv $(VENV)
	@$(INSTALL) -r requirements.txt -e .
	@touch $@

$(VENV)/.dev: $(VENV)/.run requirements-dev.txt
	@$(INSTALL) -r requirements-dev.txt
	@touch $@

install-dev: $(VENV)/.dev ## Install the server and the tools for working on it

run: $(VENV)/.run ## Serve on 127.0.0.1, port 8000
	@$(BIN)/python mcp_http_sse_server.py

run-dev: $(VENV)/.run ## Serve, and restart on every edit
	@MCP_ENVIRONMENT=development $(BIN)/python mcp_http_sse_server.py

test: install-dev ## Run the tests, which need only Python and no network
	$(BIN)/python -m pytest -q -n auto --maxprocesses 4

lint: install-dev ## Check style, format and types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-js: $(OUTSIDE)/node_modules/.done ## Check the setup page's JavaScript (needs npm)
	$(NODE_BIN)/node $(NODE_BIN)/eslint --config $(OUTSIDE)/eslint.config.js websearch_mcp/transport/setup_page

format: install-dev ## Fix style and format
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

LOCK = $(BIN)/uv pip compile pyproject.toml --extra rerank --universal --python-version 3.11 --no-annotate --quiet \
	--custom-compile-command "make lock"

lock: install-dev ## Write the requirements files again, after a change in pyproject.toml
	$(LOCK) -o requirements.txt
	$(LOCK) --extra browser --extra dev -c requirements.txt -o requirements-dev.txt

bundle: ## Build dist/websearch-mcp.mcpb, which a desktop app installs
	$(PYTHON) -m scripts.bundle dist/websearch-mcp.mcpb

clean: ## Remove what the other targets made in this folder
	rm -rf .venv .hypothesis .mypy_cache .pytest_cache .ruff_cache build dist $(OUTSIDE)/node_modules
	find . -name __pycache__ -prune -exec rm -rf {} +

docker-build: ## Build the production image
	docker build --target production -t websearch-mcp .

# The port is published only on loopback, so no token is needed.
docker-run: docker-build ## Run that image on 127.0.0.1, port 8000
	docker run --rm --init -p 127.0.0.1:8000:8000 -e TZ $(if $(wildcard .env),--env-file .env) \
		-e MCP_HOST=0.0.0.0 -e MCP_PORT=8000 -e MCP_ALLOW_UNAUTHENTICATED=true \
		-v websearch-mcp-model:/home/app/.cache websearch-mcp

docker-compose: ## Build and start it with Compose, in the background
	docker compose up --build --detach

# Other people's programs, each in an environment of its own because their versions clash with ours.
$(VENV)/sdk1/.done: PACKAGE = "mcp<2"
$(VENV)/peer/.done: PACKAGE = duckduckgo-mcp-server==0.7.0
$(VENV)/commit-%/.done: PACKAGE = "websearch-mcp[rerank] @ git+file://localhost$(CURDIR)@$(@D:$(VENV)/commit-%=%)"
$(VENV)/%/.done: | $(VENV)/.run
	$(BIN)/python -m venv $(@D)
	$(@D)/bin/pip install --quiet --disable-pip-version-check $(PACKAGE)
	@touch $@

$(OUTSIDE)/node_modules/.done: $(OUTSIDE)/package.json
	cd $(OUTSIDE) && npm install --no-package-lock --no-audit --no-fund --loglevel error
	@touch $@

conformance: install-dev $(VENV)/sdk1/.done $(OUTSIDE)/node_modules/.done ## Run MCP's own suite and real clients (needs npm)
	$(BIN)/python -m pytest -q -n 2 $(OUTSIDE)/test_conformance.py $(OUTSIDE)/test_clients.py

check-install: install-dev bundle $(OUTSIDE)/node_modules/.done ## Try each way to install, and each platform's wheels (needs npm)
	$(BIN)/python -m pytest -q -n 4 $(OUTSIDE)/test_wheels.py $(OUTSIDE)/test_installs.py

check-llama-cpp: install-dev ## Add this server in llama.cpp's web UI (needs llama-server and chromium)
	$(BIN)/python -m pytest -q $(OUTSIDE)/test_llama_cpp.py

check-browser: install-dev ## Try the setup page, CORS and MCP_BROWSER in a browser (needs chromium)
	$(BIN)/python -m pytest -q $(OUTSIDE)/test_browser*.py

check-nginx: install-dev ## Read pages from a real nginx that offers HTTP/2 (needs nginx)
	$(BIN)/python -m pytest -q $(OUTSIDE)/test_nginx.py

check-rerank: install-dev ## Download the real ranking model as a first start does, and try it
	$(BIN)/python -m pytest -q $(OUTSIDE)/test_real_ranker.py

check-home: install-dev ## Try the house tools on a demo Home Assistant (needs HA_URL and HA_TOKEN)
	$(BIN)/python -m pytest -q -s $(OUTSIDE)/test_real_house.py

check-documents: install-dev ## Try search_documents with a real embedding model, which it downloads
	@$(INSTALL) qdrant-client
	$(BIN)/python -m pytest -q $(OUTSIDE)/test_real_documents.py

bench: install-dev $(VENV)/peer/.done ## Measure speed and memory beside a peer (needs wrk)
	$(BIN)/python -m benchmarks.speed $(VENV)/peer/bin/duckduckgo-mcp-server

quality: install-dev ## Score extraction and answers (needs WEBSEARCH_DATA; ANSWERS may be words, meaning, held-out or sets)
	$(BIN)/python -m benchmarks.extraction $(WEBSEARCH_DATA)/quality
	$(BIN)/python -m benchmarks.answers $(WEBSEARCH_DATA)/quality $(ANSWERS)

# LM Studio's address.
CHAT_URL ?= http://127.0.0.1:1234/v1
bench-model: install-dev ## Score a chat model's answers with our tools (needs WEBSEARCH_DATA and MODEL; CHAT_URL and OPTIONS may be set)
	$(BIN)/python -m benchmarks.model $(WEBSEARCH_DATA)/quality $(CHAT_URL) $(MODEL) $(OPTIONS)

# Named by its hash, because a branch or HEAD moves.
bench-pages: OTHER = $(VENV)/commit-$(or $(shell git rev-parse --quiet --verify '$(COMMIT)^{commit}'),$(error COMMIT=$(COMMIT) names no commit))
bench-pages: install-dev ## Time fetch_page and research beside an earlier commit (needs WEBSEARCH_DATA; COMMIT may name it)
	@$(MAKE) --no-print-directory $(OTHER)/.done
	$(BIN)/python -m benchmarks.extraction $(WEBSEARCH_DATA)/quality $(abspath $(OTHER))/bin/websearch-mcp
	$(BIN)/python -m benchmarks.research_time $(WEBSEARCH_DATA)/quality $(abspath $(OTHER))/bin/websearch-mcp

limits: install-dev ## Try each limit and each large input (needs chromium; PDF may name a long file)
	$(BIN)/python -m benchmarks.limits
	$(BIN)/python -m benchmarks.scale $(PDF)

soak: install-dev ## Make 10,000 calls while everything goes wrong
	$(BIN)/python -m benchmarks.soak

fuzz: install-dev ## Fuzz the four parsers, three minutes each
	@$(INSTALL) atheris
	for target in envelope arguments results passages; do $(BIN)/python -m benchmarks.fuzz $$target -max_total_time=180 || exit 1; done
