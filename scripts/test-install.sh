#!/usr/bin/env bash
# Installs memgit as users do, from a wheel and from a git URL, and runs the demo with each.
set -euo pipefail
project=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export PIP_DISABLE_PIP_VERSION_CHECK=1 PIP_QUIET=1 TMPDIR="$scratch"

python3 -m venv builder
builder/bin/pip wheel --no-deps --wheel-dir dist "$project"

for source in dist/*.whl "git+file://$project"; do
  python3 -m venv --clear clean
  clean/bin/pip install "$source"
  MEMGIT="$scratch/clean/bin/memgit" "$project/examples/demo.sh" > demo.txt
  for op in supersede expire merge promote; do
    grep --quiet "^$op " demo.txt || { cat demo.txt; echo "No $op from $source" >&2; exit 1; }
  done
  # These read the files that ship beside the code.
  demo=$(sed -n 's/^To go on: cd \([^ ]*\) .*/\1/p' demo.txt)
  HOME="$scratch" clean/bin/memgit -C "$demo" init --yes --agent openclaw > /dev/null
  test -s "$demo/.github/actions/memgit/action.yml"
  clean/bin/memgit -C "$demo" dream --brief > /dev/null
  clean/bin/memgit -C "$demo" status --html > /dev/null
  echo "Installed from $source: the demo runs."
done
