name: Executables

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        # An executable needs a glibc as new as its builder's, so Linux builds on an old one.
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - name: Install the pinned versions
        run: |
          uv venv
          uv pip install --constraints build/constraints.txt --editable . --group package
      - name: Build, and test with a window
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libgl1 libfontconfig1 libegl1 libgl1-mesa-dri xvfb xauth
          xvfb-run -a -s "-screen 0 1920x1200x24" uv run --no-sync python build/package.py
      - name: Build, and test without a window
        # These runners cannot be relied on for OpenGL 3.3.
        if: runner.os != 'Linux'
        run: uv run --no-sync python build/package.py --no-window
      - uses: actions/upload-artifact@v4
        with:
          name: breachline-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          compression-level: 0
          if-no-files-found: error
