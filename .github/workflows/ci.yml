# To render in your own CI, keep the steps up to "Install Mesa's EGL" and put your own after them.
# No GPU and no display are needed.
name: CI
on: [push, pull_request]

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
        run: bash .ci/run
        env:
          # Blizzard's files cannot be put on a public runner. Say so, or their absence fails the run.
          GXR_TEST_DATA: none
