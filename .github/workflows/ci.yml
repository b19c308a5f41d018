name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ matrix.os }}
    # Many tests use symlinks, shell scripts and terminals, and none has run on Windows yet.
    continue-on-error: ${{ matrix.os == 'windows-latest' }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11", script: .ci/run}
          - {os: ubuntu-latest, python: "3.13", script: .ci/run}
          - {os: ubuntu-latest, python: "3.11", script: scripts/test-lowest.sh}
          - {os: macos-latest, python: "3.13", script: scripts/test.sh}
          - {os: windows-latest, python: "3.13", script: scripts/test.sh}
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-python@v7 # zizmor: ignore[unpinned-uses]
        with:
          python-version: ${{ matrix.python }}
      - run: bash "$SCRIPT"
        shell: bash
        env:
          SCRIPT: ${{ matrix.script }}

  action:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 15
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Make a memory
        shell: bash
        run: |
          git init --quiet notes
          echo "- The kiln cools overnight." > notes/MEMORY.md
          git -C notes add MEMORY.md
          git -C notes -c user.name=CI -c user.email=ci@example.com commit --quiet --message Memory
      - uses: ./
        with:
          mode: check
          path: notes
