name: Leaderboard

on:
  pull_request:
    paths: ["reports/submissions/**"]
  push:
    branches: [main]
    paths: ["reports/submissions/**", "harness/**"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      # A pull request's files are checked by the base branch's code, never by its own.
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.base.sha || github.sha }}
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          path: submitted
          sparse-checkout: reports/submissions
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: make setup
      - name: Check the submissions and build the page
        env:
          STRICT: ${{ github.event_name == 'pull_request' && '--strict' || '' }}
        run: .venv/bin/vbench leaderboard submitted/reports/submissions --out site/index.html ${STRICT:+"$STRICT"}
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    if: github.event_name != 'pull_request'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    concurrency: pages
    steps:
      - id: pages
        uses: actions/deploy-pages@v4
