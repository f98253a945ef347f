name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

defaults:
  run:
    shell: bash

env:
  CARGO_INCREMENTAL: 0
  CARGO_TERM_COLOR: always
  # Pinned, because scripts/test denies warnings and each Rust release adds lints.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  # Formatting, lints, type checks and tests. The aarch64 runner tests the NEON kernel.
  linux:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt
      - run: scripts/test

  # The `wheels` job runs the Python tests on these platforms.
  rust:
    strategy:
      fail-fast: false
      matrix:
        runner: [macos-15, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo test --locked --no-fail-fast --workspace --exclude featline-fuzz --exclude featline-python

  minimum-rust-version:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      # Must equal `rust-version` in Cargo.toml.
      RUSTUP_TOOLCHAIN: "1.89"
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: cargo check --locked --workspace --exclude featline-fuzz --all-features
      - run: cargo check --locked -p featline --no-default-features

  # One abi3 wheel per platform supports Python 3.11 and later. Each is built and tested natively.
  wheels:
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel, windows-2025]
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: PyO3/maturin-action@v1
        with:
          args: --release --locked --out dist
          rust-toolchain: ${{ env.RUSTUP_TOOLCHAIN }}
          manylinux: ${{ runner.os == 'Linux' && '2_28' || 'off' }}
      - uses: actions/upload-artifact@v6
        with:
          name: dist-${{ matrix.runner }}
          path: dist
          if-no-files-found: error
      - name: Install the OpenMP runtime for XGBoost
        if: runner.os == 'macOS'
        run: brew install libomp
      - name: Install the wheel and the test dependencies
        run: |
          python -m pip install "pip>=25.1"
          python -m pip install --group test dist/*.whl
      - run: featline stats samples/clicks.vw
      - run: python -m pytest -q python/tests
        env:
          # The tests read UTF-8 files with the default encoding, which is a code page on Windows.
          PYTHONUTF8: 1

  source-distribution:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - name: Build and install the source distribution
        run: |
          python -m pip install "maturin>=1.9.4,<2"
          maturin sdist --out dist
          python -m pip install dist/*.tar.gz
      - run: featline stats samples/clicks.vw
      - uses: actions/upload-artifact@v6
        with:
          name: dist-source
          path: dist
          if-no-files-found: error
