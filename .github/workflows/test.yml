name: Test

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  rust:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      # Tests compare files byte for byte.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - run: rustup toolchain install stable --profile minimal --component clippy,rustfmt
      - run: cargo +stable fmt --check
      - run: cargo +stable clippy --locked --all-targets -- -D warnings
      - run: cargo +stable test --locked

  install:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v6
      - id: faulty
        uses: ./
        continue-on-error: true
        with:
          stories: examples/lighthouse.ink
      - name: The action finds the planted fault
        run: test "$EXIT_CODE" = 1
        env:
          EXIT_CODE: ${{ steps.faulty.outputs.exit-code }}
      - name: The npm launcher passes on signals and exit codes
        if: runner.os != 'Windows'
        run: node npm/launcher.test.js "$RUNNER_TEMP/inkcheck/bin/inkcheck"
