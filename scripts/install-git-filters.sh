#!/usr/bin/env bash
# Installs git-lfs and git-crypt, which the tests of filters run. Without them those tests are skipped.
set -euo pipefail
missing=()
for tool in git-lfs git-crypt; do
  command -v "$tool" > /dev/null || missing+=("$tool")
done
[ ${#missing[@]} -gt 0 ] || exit 0

if command -v apt-get > /dev/null && [ "$(id -u)" = 0 ]; then
  apt-get update -qq && apt-get install -qq --yes "${missing[@]}" > /dev/null
elif [ -n "${CI:-}" ] && command -v apt-get > /dev/null; then
  sudo apt-get update -qq && sudo apt-get install -qq --yes "${missing[@]}" > /dev/null
elif [ -n "${CI:-}" ] && command -v brew > /dev/null; then
  brew install --quiet "${missing[@]}"
else
  echo "To run the tests of git filters too, install: ${missing[*]}" >&2
fi
