# To render in your own CI, keep a job's steps up to the one that installs Mesa, and put your own after them.
# No GPU and no display are needed.
name: CI
on: [push, pull_request]

env:
  # Blizzard's files cannot be put on a public runner. Say so, or their absence fails the run.
  GXR_TEST_DATA: none

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - name: Install Mesa's EGL
        run: sudo apt-get update && sudo apt-get install -y libegl1 libgl1-mesa-dri
      - name: Lint and test
        run: make lint desktop test  # .ci/run, less what the next two jobs do

  webgl:
    runs-on: ubuntu-latest
    container: python:3.12-bookworm  # for Debian's Chromium; Ubuntu has it only as a snap
    steps:
      - uses: actions/checkout@v4
      - name: Draw the test vectors in WebGL 2
        run: make webgl

  windows:
    runs-on: windows-latest
    env:
      GALLIUM_DRIVER: llvmpipe
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Install Mesa's OpenGL
        # The runner has no GPU. Windows takes the opengl32.dll beside a program before its own.
        run: |
          gh release download 24.3.4 --repo pal1000/mesa-dist-win --pattern *-release-msvc.7z --output $env:RUNNER_TEMP/mesa.7z
          7z e $env:RUNNER_TEMP/mesa.7z "-o$env:pythonLocation" x64/opengl32.dll x64/libgallium_wgl.dll x64/libglapi.dll
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Install
        run: python -m pip install --editable ".[test]"
      - name: Test
        run: python -m pytest -q -rsfE --numprocesses auto --dist loadfile
