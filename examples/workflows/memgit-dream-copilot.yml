# In place of memgit-dream.yml: Copilot CLI judges memory. Set the secret COPILOT_TOKEN to a
# fine-grained personal token whose only permission is "Copilot Requests".
name: memgit dream

on:
  schedule:
    - cron: "7 3 * * *" # 3:07 a.m. UTC; GitHub delays or drops more runs on the hour
  workflow_dispatch:
  pull_request:
    types: [edited] # makes the branch follow the boxes before you merge

permissions: {}

jobs:
  dream:
    name: Dream
    if: >-
      github.event_name != 'pull_request' ||
      (github.head_ref == 'memgit/dream' && github.event.pull_request.state == 'open' &&
      github.event.pull_request.head.repo.full_name == github.repository)
    runs-on: ubuntu-latest
    timeout-minutes: 90
    concurrency:
      group: memgit-dream
      cancel-in-progress: false
    permissions:
      contents: write # push the branch memgit/dream
      pull-requests: write # open and update its pull request
      issues: read # see who closed it
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Install Copilot CLI
        if: github.event_name != 'pull_request' # following the boxes needs no model
        working-directory: ${{ runner.temp }}
        run: npm install --global @github/copilot@1.0.102
      - uses: ./.github/actions/memgit
        with:
          # No tool is called "none". An empty list would offer them all.
          model-command: >-
            cd "$(mktemp -d)" && copilot --silent --available-tools none
            --disable-builtin-mcps --no-custom-instructions --no-auto-update
        env:
          COPILOT_GITHUB_TOKEN: ${{ secrets.COPILOT_TOKEN }}
