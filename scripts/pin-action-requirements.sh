#!/bin/sh
# Rewrites action-requirements.txt from pyproject.toml. Needs uv; pass --upgrade for newer versions.
set -eu
cd "$(dirname "$0")/.."
uv pip compile pyproject.toml --quiet --universal --python-version 3.11 \
  --generate-hashes --no-annotate --custom-compile-command scripts/pin-action-requirements.sh \
  --output-file action-requirements.txt "$@"
