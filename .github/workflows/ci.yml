name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - {python: "3.11", script: .ci/run}
          - {python: "3.13", script: .ci/run}
          - {python: "3.11", script: scripts/test-lowest.sh}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7 # zizmor: ignore[unpinned-uses]
        with:
          python-version: ${{ matrix.python }}
      - run: bash "$SCRIPT"
        env:
          SCRIPT: ${{ matrix.script }}
