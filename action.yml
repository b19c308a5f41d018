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
  agent:
    description: >-
      In `dream` mode, the agent whose client judges memory: `claude-code`, `codex`, `gemini` or `openclaw`.
      Install it in an earlier step, and give its key in `env`.
    default: ""
  model-command:
    description: In place of `agent`, a shell command that reads a prompt on stdin and prints a model's answer.
    default: ""
  model-url:
    description: In place of `agent`, the address of an OpenAI-compatible endpoint.
    default: ""
  model:
    description: The name of the model, at that endpoint or for the agent's client.
    default: ""
  model-key:
    description: The key for that endpoint. Pass it from a secret.
    default: ""
  brief-size:
    description: The most characters in one prompt.
    default: ""
  budget:
    description: The most characters to send to a model in this run. If set, they are sent even when memory has nothing new.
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
        if [ -e "$venv/installed" ]; then exit 0; fi
        is_recent() { "$1" -I -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2> /dev/null; }
        if is_recent python3; then
          python=python3
        elif is_recent python; then
          python=python
        else
          echo "::error::memgit needs Python 3.11 or later. Add actions/setup-python before this step."
          exit 2
        fi
        "$python" -I -m venv "$venv"
        if [ -d "$venv/Scripts" ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        "$python" -I -m pip install --quiet --disable-pip-version-check --no-deps --no-compile \
          --require-hashes --requirement "$GITHUB_ACTION_PATH/action-requirements.txt"
        packages=$("$python" -I -c 'import sysconfig; print(sysconfig.get_path("purelib"), end="")')
        if [ -f "$GITHUB_ACTION_PATH/memgit.tar.gz" ]; then # the copy that `memgit init` makes
          "$python" -I -m tarfile --extract "$GITHUB_ACTION_PATH/memgit.tar.gz" "$packages"
        else
          cp -R "$GITHUB_ACTION_PATH/memgit" "$packages"
        fi
        touch "$venv/installed"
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
        INPUT_AGENT: ${{ inputs.agent }}
        INPUT_MODEL_COMMAND: ${{ inputs.model-command }}
        INPUT_BRIEF_SIZE: ${{ inputs.brief-size }}
        INPUT_BUDGET: ${{ inputs.budget }}
        MEMGIT_MODEL_URL: ${{ inputs.model-url }}
        MEMGIT_MODEL: ${{ inputs.model }}
        MEMGIT_MODEL_KEY: ${{ inputs.model-key }}
      # A program can read the environment that its parents started with. So the token goes to memgit
      # on stdin, and `exec` leaves no shell behind that had it.
      run: |
        venv="$RUNNER_TEMP/memgit-venv"
        if [ -d "$venv/Scripts" ]; then python="$venv/Scripts/python"; else python="$venv/bin/python"; fi
        memgit_token=$GITHUB_TOKEN
        unset GITHUB_TOKEN GH_TOKEN ACTIONS_RUNTIME_TOKEN ACTIONS_ID_TOKEN_REQUEST_TOKEN
        for name in $(compgen -e); do
          if [[ ${#memgit_token} -ge 8 && ${!name} == *"$memgit_token"* ]]; then
            echo "::notice title=memgit::$name holds the token that memgit pushes with, so no model gets it."
            unset "$name"
          fi
        done
        exec "$python" -I -m memgit -C "$INPUT_PATH" action --token-on-stdin <<< "$memgit_token"
