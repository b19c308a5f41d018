"""Whether the nightly workflow can run: by its file, by what was pushed, and by GitHub's own account."""

import os
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from memgit.agents.setup import action
from memgit.agents.setup.additions import WORKFLOWS
from memgit.doctor.checks import Check
from memgit.errors import MemgitError
from memgit.github.client import GitHub, connect
from memgit.memory.safe_yaml import YamlError, load_yaml
from memgit.repo.repository import Repository
from memgit.sources.transcripts.json_values import Record, blocks, object_at, text_at

_NEEDED = ("contents", "pull-requests")
_SETTINGS = "On GitHub, under Settings > Actions > General,"
_ALLOW = f'{_SETTINGS} switch on "Allow GitHub Actions to create and approve pull requests".'


@dataclass(frozen=True)
class _Dreaming:
    """A step that dreams, with its job and workflow."""

    path: str
    workflow: Record
    job: Record
    step: Record

    @property
    def has_own_token(self) -> bool:
        token = text_at(self.step, "with", "token") or text_at(self.step, "env", "GITHUB_TOKEN")
        return bool(token) and not any(usual in token for usual in ("github.token", "secrets.GITHUB_TOKEN"))

    @property
    def files(self) -> list[str]:
        """Those of the repository that a run needs."""
        uses = text_at(self.step, "uses")
        if posixpath.normpath(uses) == action.COPY:
            return [self.path, *action.COPIED_PATHS]
        return [self.path]


def check_workflows(repository: Repository, *, offline: bool) -> Iterator[Check]:
    checks = []
    for file in sorted(filter(Path.is_file, (repository.root / WORKFLOWS).glob("*.y*ml"))):
        path, text = f"{WORKFLOWS}/{file.name}", file.read_text("utf-8-sig", errors="replace")
        try:
            dreaming = next(_dreaming_in(path, load_yaml(text)), None)
        except YamlError as error:
            if "memgit" in text:
                checks.append(_problem(f"{path}:{error.line} cannot be read: {error}.", "Correct the YAML."))
            continue
        if dreaming:
            fault = _in_the_file(repository, dreaming) or _in_the_remote(repository, dreaming)
            checks.append(fault or _on_github(repository, dreaming, offline))
    remedy = "For a nightly pull request on GitHub, run `memgit init`."
    yield from checks or [Check("workflow", "off", f"Nothing in {WORKFLOWS}/ dreams.", remedy)]


def _dreaming_in(path: str, workflow: object) -> Iterator[_Dreaming]:
    if not isinstance(workflow, dict):
        return
    jobs = object_at(workflow, "jobs")
    for job in (object_at(jobs, name) for name in jobs):
        for step in blocks(job.get("steps")):
            source, script = text_at(step, "uses").partition("@")[0], text_at(step, "run")
            is_ours = "memgit" in source.lower() or source == action.action_reference().partition("@")[0]
            by_action = is_ours and text_at(step, "with", "mode") in ("", "dream")
            if by_action or all(word in script for word in ("memgit", " dream", " --pr")):
                yield _Dreaming(path, workflow, job, step)


def _in_the_file(repository: Repository, dreaming: _Dreaming) -> Check | None:
    path, workflow = dreaming.path, dreaming.workflow
    if missing := [file for file in dreaming.files if not (repository.root / file).is_file()]:
        return _problem(f"{path} needs {missing[0]}, which is missing.", "Run `memgit init`.")
    granted = dreaming.job.get("permissions", workflow.get("permissions"))
    lacking = [name for name in _NEEDED if not isinstance(granted, dict) or granted.get(name) != "write"]
    if lacking and granted != "write-all" and not dreaming.has_own_token:
        remedy = f"Give the job {' and '.join(f'`{name}: write`' for name in lacking)} under `permissions`."
        if granted is None:
            return _warning(f"{path} sets no permissions, and GitHub's default is to read only.", remedy)
        return _problem(f"{path} may not push a branch and open a pull request.", remedy)
    triggers = {str(key): value for key, value in workflow.items()}
    # YAML 1.1 reads the key `on` as true.
    if not any(object_at(triggers, key).get("schedule") for key in ("on", "True")):
        return _warning(f"{path} has no schedule, so it never runs by itself.", "Add `schedule` under `on`.")
    return None


def _in_the_remote(repository: Repository, dreaming: _Dreaming) -> Check | None:
    """As of the last fetch. GitHub schedules only what is on the default branch."""
    if "origin" not in repository.text("remote").split():
        remedy = "Push the repository to GitHub. Or dream locally, and delete the workflow."
        return _warning(f"{dreaming.path} cannot run: there is no remote called origin.", remedy)
    names = (f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master"))
    tip = next(filter(None, map(repository.find, names)), None)
    pushed = repository.fields("ls-tree", "-z", "--name-only", tip, "--", *dreaming.files) if tip else []
    if unpushed := [file for file in dreaming.files if file not in pushed]:
        remedy = "Commit and push it. If it is there already: git fetch && git remote set-head origin -a"
        return _problem(f"{unpushed[0]} is not on origin's default branch.", remedy)
    return None


def _on_github(repository: Repository, dreaming: _Dreaming, offline: bool) -> Check:
    sound = f"{dreaming.path} is sound and pushed"
    if offline or not os.environ.get("GITHUB_TOKEN"):
        remedy = "To check its settings and last run: GITHUB_TOKEN=$(gh auth token) memgit doctor"
        return _warning(f"{sound}, but GitHub was not asked.", remedy)
    try:
        with connect(repository) as (_, github):
            return _by_github(github, dreaming)
    except MemgitError as error:
        return _warning(f"{sound}, but GitHub could not tell more. {error}", "Mend that, and run this again.")


def _by_github(github: GitHub, dreaming: _Dreaming) -> Check:
    path = dreaming.path
    if github.actions_setting("permissions", "enabled") is False:
        return _problem("Actions are switched off for this repository.", f"{_SETTINGS} allow them.")
    facts = github.workflow(posixpath.basename(path))
    if facts.state != "active":
        return _problem(f"GitHub has {path} as {facts.state}.", "Enable it in the repository's Actions tab.")
    may_open_pulls = github.actions_setting("permissions/workflow", "can_approve_pull_request_reviews")
    if may_open_pulls is False and not dreaming.has_own_token:
        return _problem("Actions may not open pull requests in this repository.", _ALLOW)
    if not facts.last_outcome:
        return _warning(f"{path} is active, and has not run yet.", "Run it once from the Actions tab.")
    if facts.last_outcome != "success":
        return _problem(f"The last run of {path} ended in {facts.last_outcome}.", f"Read {facts.last_url}")
    return Check("workflow", "ok", f"{path} is active, and its last run succeeded.")


def _problem(message: str, remedy: str) -> Check:
    return Check("workflow", "problem", message, remedy)


def _warning(message: str, remedy: str) -> Check:
    return Check("workflow", "warning", message, remedy)
