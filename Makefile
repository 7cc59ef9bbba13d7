PYTHON ?= python3
BIN := .venv/bin
# Start-up is several times slower without bytecode.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo install install-dev test kernels pytest lint gate fixtures kernel-list goldens browsers conformance

demo: .venv/installed
	$(BIN)/python docs/examples/demo_inputs.py demo
	$(BIN)/ops trace demo/picture.png demo/clip.mp4 --workspace demo/workspace --ephemeral

install: .venv/installed

install-dev: .venv/installed-dev

test: lint pytest

kernels: .venv/installed
	$(BIN)/python -c "from inkreel.actors.lib.jit.ahead.builders import compile_all; compile_all()"

# Many tests wait for other processes, so three workers keep two cores busy. tests/conftest.py orders the files.
pytest: .venv/installed-dev kernels
	$(BIN)/pytest -q -n 3 --dist loadfile --no-loadscope-reorder

gate: .venv/installed-dev .venv/lmdb-with-semaphores
	LMDB_WITH_SEMAPHORES=$(CURDIR)/.venv/lmdb-with-semaphores $(BIN)/python -m tests.release.gate $(GATE)

fixtures: .venv/installed-dev
	$(BIN)/python -m tests.release.write_fixtures

kernel-list: .venv/installed-dev
	$(BIN)/python -m tests.release.list_kernels

goldens: .venv/installed-dev
	$(BIN)/python -m tests.golden.accept

browsers: .venv/installed-dev
	$(BIN)/pytest -q tests/actors/bridge/browsers.py

conformance: .venv/installed-dev kernels
	CONFORMANCE=full $(BIN)/pytest -q -n 3 --dist loadgroup tests/conformance

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/uv:
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet uv

.venv/installed: pyproject.toml | $(BIN)/uv
	$(BIN)/uv pip install --quiet --compile-bytecode --python $(BIN)/python --editable .
	$(BIN)/python -m compileall -q schemas eventlog broker actors ops
	touch $@

# LMDB as it locks on macOS, for tests/recovery/test_semaphores.py. Building it needs a C compiler.
.venv/lmdb-with-semaphores: | $(BIN)/uv
	CFLAGS="-O0 -DMDB_USE_POSIX_SEM=1" $(BIN)/uv pip install --quiet --no-cache --python $(BIN)/python \
		--no-binary lmdb --target $@ lmdb

.venv/installed-dev: .venv/installed
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch $@
