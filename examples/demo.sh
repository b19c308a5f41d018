#!/usr/bin/env bash
# Shows a recall and a dream on the invented memory in rotted/, where each folder is one day's commit.
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)

if [ -z "${MEMGIT:-}" ]; then
  venv="$examples/../.venv"
  echo "Installing memgit into .venv" >&2
  python3 -m venv "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --editable "$examples/.."
  MEMGIT="$venv/bin/memgit"
fi

scratch=$(mktemp -d)
cd "$scratch"
git init --quiet --initial-branch main
for day in "$examples"/rotted/*/; do
  cp -R "$day." .
  git add --all
  git -c user.name=Demo -c user.email=demo@example.com -c commit.gpgsign=false \
    commit --quiet --no-verify --date "$(basename "$day")T12:00:00Z" --message "Notes"
done

export MEMGIT_NOW=2026-03-19T09:00:00Z
printf '\n$ memgit recall "staging database host"\n'
"$MEMGIT" recall "staging database host"
printf '\n$ memgit dream\n'
"$MEMGIT" dream
printf '\nTo go on: cd %s && MEMGIT_NOW=%s %s review\n' "$scratch" "$MEMGIT_NOW" "$MEMGIT"
