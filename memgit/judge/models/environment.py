"""The environment of a program that stands for a model.

Memory may hold injected orders, and a model that obeyed them must find nothing with which to push.
"""

import os

from memgit.lazy import regex

_TOKEN = regex(r"(GITHUB|GH)_(ENTERPRISE_)?TOKEN|ACTIONS_\w+_TOKEN|CI_JOB_TOKEN|INPUT_TOKEN")
# Through a runner's files, one step sets variables and the PATH for the next.
_ACCESS = regex(
    r"GITHUB_(ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)|ACTIONS_ID_TOKEN_\w+|VSCODE_GIT_\w+"
    r"|GIT_(ASKPASS|CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+)|USERNAME|PASSWORD)"
)
_FURTHER_ACCESS = regex(
    r"SSH_(AUTH_SOCK|AGENT_PID|ASKPASS)|GIT_SSH(_COMMAND)?|GCM_\w+"
    r"|(?!COPILOT_)(\w+_)?(GITHUB|GH|GITLAB|GITEA|FORGEJO|BITBUCKET|GIT)_(\w+_)?(TOKEN|PAT|PASSWORD)"
)
_SHORTEST_TOKEN = 8


def without_tokens() -> dict[str, str]:
    """Less GitHub's and the runner's tokens and git's credentials. `ssh HOST ollama run` still works."""
    return {
        name: value
        for name, value in os.environ.items()
        if not (_TOKEN.fullmatch(name) or _ACCESS.fullmatch(name))
    }


def without_any_way_to_push() -> dict[str, str]:
    """Also less the ssh agent, other hosts' tokens, and a withheld token's copies under other names."""
    tokens = [
        value.strip()
        for name, value in os.environ.items()
        if _TOKEN.fullmatch(name) and len(value.strip()) >= _SHORTEST_TOKEN
    ]
    return {
        name: value
        for name, value in without_tokens().items()
        if not (_FURTHER_ACCESS.fullmatch(name) or any(token in value for token in tokens))
    }
