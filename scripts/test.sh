#!/usr/bin/env bash
# Installs memgit and its tools into .venv, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
scripts/install-git-filters.sh
python3 -m venv .venv
if [ -d .venv/Scripts ]; then programs="$PWD/.venv/Scripts"; else programs="$PWD/.venv/bin"; fi
"$programs/pip" install --quiet --disable-pip-version-check --editable '.[test,lint]'
PATH="$programs:$PATH" exec pytest --numprocesses auto --quiet "$@"
