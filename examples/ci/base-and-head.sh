#!/usr/bin/env bash
# Measures a stack as it is at a base commit and as it is now, turn about on this machine, and gates the change.
#
#   base-and-head.sh STACK_FILE BASE_COMMIT OUT_FOLDER [options of vbench compare] [-- options of vbench gate]
#
# Run it inside the repository, with vbench installed. It leaves run/, gate.md, gate.xml and gate.json in OUT_FOLDER.
set -euo pipefail

refuse() {
  echo "error: $1" >&2
  exit 2
}

[ $# -ge 3 ] || refuse "give STACK_FILE BASE_COMMIT OUT_FOLDER."
stack=$1 base=$2 out=$3
shift 3
measuring=()
while [ $# -gt 0 ] && [ "$1" != -- ]; do
  measuring+=("$1")
  shift
done
[ $# -eq 0 ] || shift

[ -f "$stack" ] || refuse "there is no stack file $stack. Give its path from $PWD."
commit=$(git rev-parse --quiet --verify --end-of-options "$base^{commit}") ||
  refuse "this clone has no commit '$base'. Fetch it first."
inside=$(git -C "$(dirname "$stack")" rev-parse --show-prefix)$(basename "$stack")

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"; git worktree prune' EXIT
git worktree add --quiet --detach "$scratch/tree" "$commit"
[ ! -f "$scratch/tree/.gitmodules" ] || git -C "$scratch/tree" submodule update --quiet --init --recursive

# A stack is named by its file, so each version gets a file of its own that extends it.
stacks=()
add_stack() {
  local path=${2//\\/\\\\}
  printf 'extends = "%s"\n' "${path//\"/\\\"}" >"$scratch/$1.toml"
  stacks+=("$scratch/$1.toml")
}
if [ -f "$scratch/tree/$inside" ]; then
  add_stack base "$scratch/tree/$inside"
else
  echo "$inside is new since $base, so only its budgets are gated." >&2
fi
add_stack head "$(git rev-parse --show-toplevel)/$inside"

# Exit code 3 is a stack that failed. The gate reports that, and fails.
vbench compare "${stacks[@]}" --out "$out/run" ${measuring[@]+"${measuring[@]}"} || [ $? -eq 3 ] || exit 2
vbench gate "$out/run" "$@" --json >"$out/gate.json" || [ $? -eq 1 ] || exit 2
vbench gate "$out/run" "$@" --markdown "$out/gate.md" --junit "$out/gate.xml"
