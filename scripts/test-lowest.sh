#!/usr/bin/env bash
# Runs the tests with the lowest version that pyproject.toml allows of each dependency.
set -euo pipefail
cd "$(dirname "$0")/.."
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
scripts/install-git-filters.sh
python3 -m venv "$scratch"
"$scratch/bin/pip" install --quiet --disable-pip-version-check uv
"$scratch/bin/uv" pip install --quiet --python "$scratch" --resolution lowest-direct --editable '.[test]'
PATH="$scratch/bin:$PATH" pytest --numprocesses auto --quiet "$@"
