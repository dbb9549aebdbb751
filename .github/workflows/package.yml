name: Executables and wheels

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: "3.11"
      - run: uv run python build/wheels.py
      - uses: actions/upload-artifact@v4
        with:
          name: wheels
          path: dist/*.whl
          if-no-files-found: error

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
      - name: Install what the window's test needs
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq libgl1 libfontconfig1 libegl1 libgl1-mesa-dri xvfb xdotool
      # Only on Linux does this test the window.
      - run: uv run python build/package.py
      - uses: actions/upload-artifact@v4
        with:
          name: breachline-${{ runner.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
          compression-level: 0
          if-no-files-found: error
