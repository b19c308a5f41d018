#!/usr/bin/env bash
# Installs memgit and its tools into .venv, then runs the tests. Arguments go to pytest.
set -euo pipefail
cd "$(dirname "$0")/.."
python3 -m venv .venv
.venv/bin/pip install --quiet --disable-pip-version-check --editable '.[test,lint]'
PATH="$PWD/.venv/bin:$PATH" exec pytest --numprocesses auto --quiet "$@"
