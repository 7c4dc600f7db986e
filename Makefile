# Each target makes .venv and installs what it needs.
BIN = .venv/bin

.PHONY: demo test lint bench docs

demo:
	@bash .ci/setup demo
	$(BIN)/gxr render lake -o demo.png
	@echo "Wrote demo.png"

test:
	@bash .ci/setup test
	$(BIN)/python -m pytest -q

lint:
	@bash .ci/setup lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench:
	@bash .ci/setup bench
	$(BIN)/python -m benchmarks.frames
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.blp_decoding
	$(BIN)/python -m benchmarks.water
	$(BIN)/python -m benchmarks.models
	$(BIN)/python -m benchmarks.archives
	$(BIN)/python -m benchmarks.wdb_caches
	xvfb-run -a -s "-screen 0 1920x1080x24" $(BIN)/python -m benchmarks.viewer

docs:
	@bash .ci/setup demo
	$(BIN)/python docs/generate.py
