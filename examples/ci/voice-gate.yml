# Copy to .github/workflows/ in the repository that holds your stack.
name: Voice gate

on: pull_request

permissions:
  contents: read

jobs:
  gate:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    env:
      VBENCH_CACHE: ${{ github.workspace }}/.cache/vbench
      HF_HOME: ${{ github.workspace }}/.cache/huggingface
    steps:
      - uses: actions/checkout@v4

      - name: Keep models and environments between jobs
        uses: actions/cache@v4
        with:
          path: .cache
          key: vbench-${{ runner.os }}-${{ hashFiles('voice/stack.toml') }}
          restore-keys: vbench-${{ runner.os }}-

      # Replace OWNER with the account that hosts vbench, and main with a commit to pin it.
      - uses: OWNER/vbench@main
        with:
          stack: voice/stack.toml
          budgets: voice/budgets.toml
          limit: 36

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: vbench-results
          path: vbench-results
