PYTHON ?= python3
BIN := .venv/bin
FOLDERS := config native protocol components systems server
C_SOURCES := $(wildcard native/src/*/*.c)
C_HEADERS := $(wildcard native/src/*/*.h)
C_TESTS := $(wildcard tests/native/*.c)
C_PATTERNS := native/src/*/*.[ch] tests/native/*.[ch]
C_FILES := $(wildcard $(C_PATTERNS))
C_CLIENT_PATTERNS := protocol/c/*.[ch] protocol/c/parts/*.inc tests/clients/c/*.[ch] \
	native/reader/*
READER_FILES := $(wildcard native/reader/* protocol/c/*.[ch] protocol/c/parts/*)
C_FLAGS := -std=c11 -g -pthread -ffp-contract=off -iquote native/src \
	-Werror -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
SANITIZERS := -O1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt
NPM_TOOLS := typescript@5.9.3 eslint@9.39.5 @eslint/js@9.39.5 globals@17.15.1
NPM := build/npm/node_modules
TSC := $(NPM)/.bin/tsc

# The tests start Python over a hundred times, and each would compile all of the package again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: install-from-dist cluster
.PHONY: help install demo test lint test-types test-native test-threads test-python test-motion dist \
	test-wheel test-installs fuzz fuzz-c format pins keep pictures sample-picture bench bench-clients \
	bench-players bench-viewer cost docs clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 15

install: .venv/built ## Create .venv, and build and install into it

demo: install ## Serve the default scenario
	$(BIN)/garrison serve

cluster: install ## Serve harbour and cellars as a cluster; needs nats-server; CLUSTER="--help" for options
	@exec $(BIN)/python .ci/run_cluster.py $(CLUSTER)

test: ## Run the linters, the type checks and the tests, side by side
	$(MAKE) --no-print-directory --jobs --output-sync lint test-native test-python

lint: .venv/tools ## Run ruff, clang-format, mypy, and the checks of includes, imports and steps
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/clang-format --dry-run --Werror $(C_PATTERNS) $(C_CLIENT_PATTERNS)
	$(BIN)/python .ci/check_includes.py native/src
	mkdir -p build/typing/garrison
	for folder in $(FOLDERS); do ln -sfn ../../../$$folder build/typing/garrison/$$folder; done
	$(BIN)/mypy
	$(BIN)/python .ci/check_steps.py systems/steps/*/*.py
	PYTHONPATH=build/typing $(BIN)/lint-imports --no-cache

test-types: $(TSC) ## Lint the JavaScript, and check the client's declarations; needs npm
	NODE_PATH=$(NPM) $(NPM)/.bin/eslint --config .ci/eslint.config.cjs protocol/js server tests
	node tests/protocol/real_exports.mjs > build/real_exports.mts
	$(TSC) --noEmit --strict --target es2022 --module nodenext \
		tests/protocol/usage.mts build/real_exports.mts

test-native: build/native-tests ## Run the C tests under the sanitizers
	build/native-tests

test-threads: build/thread-tests ## Run the C tests under the thread sanitizer
	setarch --addr-no-randomize build/thread-tests

test-python: .venv/tools ## Run the Python tests
	$(BIN)/pytest -n auto --dist worksteal

test-motion: .venv/built ## Hold the shipped scenarios to the limits of run --report; MOTION="--help" for options
	$(BIN)/python .ci/check_motion.py $(MOTION)

dist: | $(BIN)/python ## Build an sdist and its wheel into dist/
	.ci/make-dist

install-from-dist: dist ## As install, but take the C library from the wheel, and so compile it only once
	CPPFLAGS=-fsyntax-only LDSHARED='"$(CURDIR)/.ci/take-library"' $(MAKE) --no-print-directory install

test-wheel: dist install ## Install the wheel elsewhere, and run a server and the Compose services
	.ci/try-install wheel --compose
	.ci/try-client

test-installs: dist install ## Install the wheel, the sdist and a git URL elsewhere, and serve from each
	.ci/try-install wheel
	.ci/try-install sdist
	.ci/try-install git

fuzz: .venv/built build/fuzz/_core.so ## Fuzz the readers under the sanitizers; FUZZ="--help" for options
	LD_PRELOAD=$$($(CC) -print-file-name=libasan.so) \
		ASAN_OPTIONS=detect_leaks=0:allocator_may_return_null=1:malloc_context_size=2 \
		UBSAN_OPTIONS=print_stacktrace=1 $(BIN)/python -u tests/fuzz build/fuzz/_core.so $(FUZZ)

fuzz-c: .venv/tools ## Fuzz the C client under the sanitizers; needs clang; also takes FUZZ
	PYTHONPATH=tests $(BIN)/python -m clients.c.fuzz $(FUZZ)

format: .venv/tools ## Reformat all code
	$(BIN)/ruff check --fix-only --quiet .
	$(BIN)/ruff format --quiet .
	$(BIN)/gdformat protocol/godot/*/shared protocol/godot/*/godot4 tests/clients/godot
	$(BIN)/clang-format -i $(C_PATTERNS) $(C_CLIENT_PATTERNS)

pins: install ## Hash the shipped scenarios' runs again, after a change to behaviour
	$(BIN)/python tests/pins.py

keep: install ## Write the mesh of the scenario keep again, after a change to tests/keep_level.py
	$(BIN)/python tests/keep_level.py

pictures: .venv/tools sample-picture ## Take every picture in the manual again; also needs chromium
	PYTHONPATH=tests $(BIN)/python tests/viewer/pictures.py
	$(MAKE) --no-print-directory cost BENCH="--rounds 3 --seconds 3 --npcs 2000,5000,10000,20000,50000"

sample-picture: install ## Take docs/sample.png again; needs godot3, xvfb and pngquant
	PYTHONPATH=tests $(BIN)/python -m clients.godot.picture

bench: install ## Compare ticks, crowds, paths, frames and meshes with other libraries; BENCH="--help" for options
	$(BIN)/python -m garrison.server.tools.baselines ratios $(BENCH)

bench-clients: install ## Time each client on a frame of moving actors; also takes BENCH
	cd tests && ../$(BIN)/python -m clients.bench $(BENCH)

bench-players: install ## Measure what clients cost a server and a gateway; also takes BENCH
	$(BIN)/python -m garrison.server.tools.baselines players $(BENCH)

bench-viewer: install ## Time the script of each frame of the viewer, with 5,000 actors; also takes BENCH
	PYTHONPATH=tests $(BIN)/python tests/viewer/bench.py $(BENCH)

cost: install ## Time skirmish and realm at several sizes, and draw docs/cost.svg; also takes BENCH
	$(BIN)/python -m garrison.server.tools.baselines cost --plot docs/cost.svg $(BENCH)

docs: install ## Write docs/reference.md and docs/reference/ from the declarations
	$(BIN)/python -m garrison.server.tools.reference docs

clean: ## Remove all that is built
	rm -rf .venv build dist *.egg-info native/*.so

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/built: pyproject.toml constraints.txt setup.py native/build.py native/compilers.py $(C_SOURCES) $(C_HEADERS) \
		$(READER_FILES) | $(BIN)/python
	PYTHONWARNINGS=ignore $(PIP) --editable .
	touch $@

.venv/tools: pyproject.toml constraints.txt | .venv/built
	$(PIP) --no-compile $$($(BIN)/python -c "import tomllib; \
		print(*tomllib.load(open('pyproject.toml', 'rb'))['project']['optional-dependencies']['dev'])")
	touch $@

$(TSC): Makefile
	npm install --prefix build/npm --no-save --no-package-lock --no-audit \
		--no-fund --ignore-scripts $(NPM_TOOLS)
	touch $@

build/native-tests: $(C_FILES)
	mkdir -p build
	$(CC) $(C_FLAGS) $(SANITIZERS) $(C_SOURCES) $(C_TESTS) -lm -o $@

build/thread-tests: $(C_FILES)
	mkdir -p build
	$(CC) $(C_FLAGS) -O1 -fsanitize=thread $(C_SOURCES) $(C_TESTS) -lm -o $@

build/fuzz/_core.so: native/build.py $(C_SOURCES) $(C_HEADERS) | .venv/built
	mkdir -p build/fuzz
	$(BIN)/python -c "import runpy; runpy.run_path('$<')['builder'].emit_c_code('build/fuzz/_core.c')"
	$(CC) -std=c11 -g -pthread -ffp-contract=off -iquote native/src $(SANITIZERS) -shared -fPIC \
		-I "$$($(BIN)/python -c "import sysconfig; print(sysconfig.get_path('include'))")" \
		build/fuzz/_core.c $(C_SOURCES) -lm -o $@

test-platforms: ## Test for Windows under Wine, and for arm64 under qemu; see docs/platforms.md
include .ci/platforms/targets.mk
