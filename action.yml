name: vbench gate
description: Measure a voice stack before and after a change in one job, and fail on a regression or a broken budget.
branding:
  icon: activity
  color: blue

inputs:
  stack:
    description: The stack's TOML file in your repository.
    required: true
  base:
    description: The commit, branch or tag to compare with. By default the pull request's base, or the commit before a push.
    default: ${{ github.event.pull_request.base.sha || github.event.merge_group.base_sha || github.event.before }}
  budgets:
    description: A TOML file of budgets.
    default: ""
  clips:
    description: A built-in clip set, a manifest, a folder or hf://owner/name.
    default: ""
  suite:
    description: The suites to run, separated by commas.
    default: loop
  limit:
    description: How many clips to play.
    default: ""
  rounds:
    description: Fresh processes for each version. Shared runners drift, and more rounds see through that.
    default: "6"
  strict:
    description: Whether an inconclusive check fails too ("true" or "false").
    default: "false"
  out:
    description: A new folder for the run and the gate's files.
    default: vbench-results
  python-version:
    description: The Python that runs vbench.
    default: "3.12"

outputs:
  out:
    description: The folder that holds run/report.html, gate.md, gate.xml and gate.json.
    value: ${{ inputs.out }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    - name: Install vbench
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/vbench"
        "$RUNNER_TEMP/vbench/bin/pip" install --quiet "${GITHUB_ACTION_PATH}[hub]"

    - name: Measure base and head, and gate
      shell: bash
      # Inputs go through the environment, so that none is ever read as a command.
      env:
        STACK: ${{ inputs.stack }}
        BASE: ${{ inputs.base }}
        BUDGETS: ${{ inputs.budgets }}
        CLIPS: ${{ inputs.clips }}
        SUITE: ${{ inputs.suite }}
        LIMIT: ${{ inputs.limit }}
        ROUNDS: ${{ inputs.rounds }}
        STRICT: ${{ inputs.strict }}
        OUT: ${{ inputs.out }}
      run: |
        export PATH="$PATH:$RUNNER_TEMP/vbench/bin"
        case $STRICT in
          true) strict=--strict ;;
          false) strict= ;;
          *) echo "error: the input 'strict' must be true or false." >&2; exit 2 ;;
        esac
        if [ -z "${BASE//0/}" ]; then
          echo "error: this event has no base commit. Set the input 'base', such as main." >&2
          exit 2
        fi
        if ! git cat-file -e --end-of-options "$BASE^{commit}" 2>/dev/null; then
          git fetch --quiet --no-tags --end-of-options origin "$BASE"
          BASE=FETCH_HEAD
        fi
        status=0
        bash "$GITHUB_ACTION_PATH/examples/ci/base-and-head.sh" "$STACK" "$BASE" "$OUT" \
          --suite "$SUITE" --rounds "$ROUNDS" ${CLIPS:+--clips "$CLIPS"} ${LIMIT:+--limit "$LIMIT"} \
          -- ${BUDGETS:+--budgets "$BUDGETS"} ${strict:+"$strict"} || status=$?
        if [ -f "$OUT/gate.md" ]; then cat "$OUT/gate.md" >>"$GITHUB_STEP_SUMMARY"; fi
        exit "$status"
