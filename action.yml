name: memgit
description: Keeps an AI agent's markdown memory true, with a nightly pull request, review comments and checks.
branding:
  icon: moon
  color: purple

inputs:
  mode:
    description: >-
      `dream` keeps the nightly pull request up to date, `review` comments on a pull request,
      and `check` fails if the memory has errors.
    default: dream
  token:
    description: The token for GitHub's API, and for fetching and pushing.
    default: ${{ github.token }}
  path:
    description: Where the repository is checked out, relative to the workspace.
    default: .
  limit:
    description: In `dream` mode, the most changes to propose. By default, what `.memgit.yaml` says, or 20.
    default: ""
  sign-commits:
    description: In `dream` mode, `true` has GitHub make and sign the commits, for branches that require signatures.
    default: "false"
  strict:
    description: In `check` mode, `true` fails on warnings too.
    default: "false"
  model-url:
    description: In `dream` mode, the endpoint of a model that proposes changes beside the rules.
    default: ""
  model:
    description: The name of that model.
    default: ""
  model-key:
    description: The key for that endpoint. Pass it from a secret.
    default: ""

outputs:
  changes:
    description: In `dream` and `review` modes, the number of changes to memory.
    value: ${{ steps.memgit.outputs.changes }}
  findings:
    description: In `review` and `check` modes, the number of findings.
    value: ${{ steps.memgit.outputs.findings }}
  status:
    description: In `dream` mode, one of `opened`, `updated`, `unchanged`, `closed`, `paused`, `waiting` and `quiet`.
    value: ${{ steps.memgit.outputs.status }}
  pull-request-number:
    description: In `dream` mode, the number of the pull request, if there is one.
    value: ${{ steps.memgit.outputs.pull-request-number }}
  pull-request-url:
    description: In `dream` mode, the address of the pull request, if there is one.
    value: ${{ steps.memgit.outputs.pull-request-url }}

runs:
  using: composite
  steps:
    - name: Install memgit
      shell: bash
      # -I keeps the checked-out repository, which may be a stranger's, off Python's import path.
      run: |
        venv="$RUNNER_TEMP/memgit-venv"
        if [ -x "$venv/bin/memgit" ]; then exit 0; fi
        if ! python3 -I -c 'import sys; sys.exit(sys.version_info < (3, 11))'; then
          echo "::error::memgit needs Python 3.11 or later as python3. Add actions/setup-python before this step."
          exit 2
        fi
        python3 -I -m venv "$venv"
        install=("$venv/bin/python" -I -m pip install --quiet --disable-pip-version-check --no-deps --no-compile)
        "${install[@]}" --require-hashes --requirement "$GITHUB_ACTION_PATH/action-requirements.txt"
        "${install[@]}" --no-build-isolation "$GITHUB_ACTION_PATH"
    - name: Run memgit
      id: memgit
      shell: bash
      env:
        GITHUB_TOKEN: ${{ inputs.token }}
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_PATH: ${{ inputs.path }}
        INPUT_LIMIT: ${{ inputs.limit }}
        INPUT_SIGN_COMMITS: ${{ inputs.sign-commits }}
        INPUT_STRICT: ${{ inputs.strict }}
        MEMGIT_MODEL_URL: ${{ inputs.model-url }}
        MEMGIT_MODEL: ${{ inputs.model }}
        MEMGIT_MODEL_KEY: ${{ inputs.model-key }}
      run: '"$RUNNER_TEMP/memgit-venv/bin/memgit" -C "$INPUT_PATH" action'
