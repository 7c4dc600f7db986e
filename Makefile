# Each target makes .venv and installs what it needs.
BIN = .venv/bin
PYTEST = $(BIN)/python -m pytest -q --numprocesses auto --maxprocesses 4 --dist loadfile
WINDOWS_PYTEST = .ci/windows -m pytest -q -rsfE

.PHONY: demo test desktop webgl drivers windows windows-quick lint bench docs

demo:
	@bash .ci/setup demo
	$(BIN)/gxr render lake --hour 19.9 -o demo.png
	@echo "Wrote demo.png"

test:
	@bash .ci/setup test
	$(PYTEST)

# A quick part of the drawing tests, on the code that a GPU takes.
desktop:
	@bash .ci/setup test
	.ci/driver desktop $(PYTEST) tests/gl tests/world tests/picking \
		-k "(surfaces or random_frame or merging or pooling or shaders or drivers) and not opengl_3_3"

# The test vectors and a skinned model, drawn by the exported shaders in headless Chromium.
webgl:
	@bash .ci/setup webgl
	$(BIN)/python -m pytest -q tests/webgl/check_in_chromium.py

# All the tests that draw offscreen, on three more drivers.
drivers:
	@bash .ci/setup test
	for name in desktop llvmpipe zink; do \
		.ci/driver $$name $(PYTEST) -m draws --ignore tests/embedding --ignore tests/viewer || exit; \
	done

# All the tests, on Python for Windows under Wine. Those that open windows share one desktop, so they run alone.
windows:
	@bash .ci/setup windows
	$(WINDOWS_PYTEST) --numprocesses 2 --dist loadfile -m "not window"
	$(WINDOWS_PYTEST) -m window

# The part of that which meets Windows most: the device, the console, files and one window.
windows-quick:
	@bash .ci/setup windows
	$(WINDOWS_PYTEST) --numprocesses 2 tests/gl/test_device.py tests/cli/test_convert.py tests/cli/test_signals.py \
		tests/cli/test_main.py tests/viewer/test_window.py::test_b_and_t_step_the_blends_and_shift_goes_back

lint:
	@bash .ci/setup lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# For a real map: make bench MAP=FILE.wdt DATA=FOLDER
MAP_OPTIONS = $(if $(MAP),--map "$(MAP)") $(if $(DATA),--data "$(DATA)")
bench:
	@bash .ci/setup bench
	$(BIN)/python -m benchmarks.frames
	.ci/driver amd $(BIN)/python -m benchmarks.frames --cpu blended merge interface
	.ci/driver desktop $(BIN)/python -m benchmarks.frames blended merge --seconds 1
	$(BIN)/python -m benchmarks.commands
	$(BIN)/python -m benchmarks.features
	$(BIN)/python -m benchmarks.blp_decoding
	$(BIN)/python -m benchmarks.blp_encoding $${GXR_TEST_DATA:-../shared/data}
	$(BIN)/python -m benchmarks.water
	$(BIN)/python -m benchmarks.sky --frames 8
	.ci/driver amd $(BIN)/python -m benchmarks.sky
	$(BIN)/python -m benchmarks.models
	.ci/driver amd $(BIN)/python -m benchmarks.world
	.ci/driver nvidia $(BIN)/python -m benchmarks.world crowd doodads
	$(BIN)/python -m benchmarks.world crowd doodads --count 200
	.ci/driver desktop $(BIN)/python -m benchmarks.world crowd doodads --count 100 --seconds 1
	$(BIN)/python -m benchmarks.particles
	.ci/driver amd $(BIN)/python -m benchmarks.particles
	$(BIN)/python -m benchmarks.buildings dungeon
	.ci/driver amd $(BIN)/python -m benchmarks.buildings
	$(BIN)/python -m benchmarks.terrain
	.ci/driver amd $(BIN)/python -m benchmarks.terrain
	$(BIN)/python -m benchmarks.maps $(MAP_OPTIONS)
	.ci/driver amd $(BIN)/python -m benchmarks.maps walk $(MAP_OPTIONS)
	.ci/driver nvidia $(BIN)/python -m benchmarks.maps $(MAP_OPTIONS)
	$(BIN)/python -m benchmarks.picking
	.ci/driver amd $(BIN)/python -m benchmarks.picking
	$(BIN)/python -m benchmarks.archives
	$(BIN)/python -m benchmarks.casc
	$(BIN)/python -m benchmarks.check
	$(BIN)/python -m benchmarks.wdb_caches
	xvfb-run -a -s "-screen 0 1920x1080x24" $(BIN)/python -m benchmarks.viewer

docs:
	@bash .ci/setup demo
	$(BIN)/python docs/generate.py
