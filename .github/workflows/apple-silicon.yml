name: Apple Silicon

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: apple-silicon-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    runs-on: macos-15
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - name: Offer the runner's Chrome to the browser tests
        run: |
          mkdir "$RUNNER_TEMP/bin"
          cat > "$RUNNER_TEMP/bin/chromium" <<'END'
          #!/bin/sh
          exec "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome" "$@"
          END
          chmod +x "$RUNNER_TEMP/bin/chromium"
          echo "$RUNNER_TEMP/bin" >> "$GITHUB_PATH"
      - run: make test

  parakeet:
    name: parakeet in 2 GB, without torch
    runs-on: macos-15
    timeout-minutes: 60
    steps:
      # On another architecture the test would skip, and the job would pass.
      - run: test "$(uname -m)" = arm64
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - uses: actions/cache@v4
        with:
          path: ~/.cache/huggingface/hub
          key: parakeet-${{ hashFiles('stacks/parakeet.toml', 'stacks/catalog/models.toml') }}
      - run: make .venv/.dev-installed
      - run: .venv/bin/vbench check parakeet
      - run: >-
          .venv/bin/pytest -m heavy --basetemp "$RUNNER_TEMP/parakeet"
          tests/components/test_parakeet.py::test_real_parakeet_fits_in_2_gb_without_torch
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: parakeet-run
          path: ${{ runner.temp }}/parakeet/*0/run
