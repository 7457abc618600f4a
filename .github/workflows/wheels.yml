# Builds the sdist and a wheel for each platform, and tests each wheel on its own system.
name: wheels

on:
  workflow_dispatch:
  push:
    tags: ["v*"]
  pull_request:
    paths:
      - "native/**"
      - "protocol/c/**"
      - "server/platforms.py"
      - "setup.py"
      - "pyproject.toml"
      - ".github/**"

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  wheel:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2022]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Show the compiler for Windows, which is the runner's own mingw-w64
        if: runner.os == 'Windows'
        run: gcc --version
      - run: python -m pip install -c constraints.txt cibuildwheel
      - run: python -m cibuildwheel --output-dir dist
      - uses: actions/upload-artifact@v4
        with:
          name: wheel-${{ matrix.os }}
          path: dist/*.whl
          if-no-files-found: error

  sdist:
    runs-on: ubuntu-24.04
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - run: python -m pip install -c constraints.txt build
      - run: python -m build --sdist
      - name: Install the sdist, and run a scenario
        run: |
          python -m pip install dist/*.tar.gz
          garrison run outpost --seconds 10 --audit
      - uses: actions/upload-artifact@v4
        with:
          name: sdist
          path: dist/*.tar.gz
          if-no-files-found: error
