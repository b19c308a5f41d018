"""Runs the example workflows and the real action.yml under nektos/act, against the stand-in for GitHub.

    python -m scripts.run_action

Needs `act` on the PATH and a package index for pip. It uses neither Docker nor github.com.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
from datetime import date, timedelta
from pathlib import Path

from tests.github.site import BRANCH, MEMORY, Site
from tests.github.stand_in import REPOSITORY, TOKEN

ROOT = Path(__file__).parents[1]
ACTION_FILES = ("action.yml", "action-requirements.txt", "pyproject.toml", "README.md", "LICENSE")
# Stands in for actions/checkout, which act cannot download: one commit, and no credentials left behind.
CHECKOUT = """\
name: checkout
description: A shallow checkout.
inputs:
  persist-credentials: {description: Never done.}
runs:
  using: composite
  steps:
    - shell: bash
      env: {TOKEN: "${{ github.token }}"}
      run: |
        git init -q .
        git remote add origin "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
        header="Authorization: Basic $(printf 'x-access-token:%s' "$TOKEN" | base64)"
        git -c http.extraheader="$header" fetch -q --depth=1 origin "$GITHUB_REF"
        case "$GITHUB_REF" in
          refs/heads/*) git checkout -q -B "$GITHUB_REF_NAME" FETCH_HEAD ;;
          *) git checkout -q --detach FETCH_HEAD ;;
        esac
"""


def lay_out_actions(folder: Path) -> None:
    shutil.copytree(ROOT / "memgit", folder / "memgit/memgit", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ACTION_FILES:
        shutil.copy(ROOT / name, folder / "memgit")
    (folder / "checkout").mkdir()
    (folder / "checkout/action.yml").write_text(CHECKOUT)


def act(site: Site, workflow: str, event: str, payload: dict[str, object], *, passes: bool = True) -> str:
    """Run one example workflow, unchanged, and give its log."""
    file = ROOT / "examples/workflows" / f"memgit-{workflow}.yml"
    (site.folder / "event.json").write_text(json.dumps(payload))
    options = [
        f"--workflows={file}",
        f"--eventpath={site.folder / 'event.json'}",
        f"--action-cache-path={site.folder / 'act'}",
        "--platform=ubuntu-latest=-self-hosted",
        "--container-daemon-socket=-",
        "--no-skip-checkout",
        "--no-cache-server",
        "--cache-server-addr=127.0.0.1",
        "--artifact-server-addr=127.0.0.1",
        f"--github-instance={site.github.url.removeprefix('http://')}",
        f"--secret=GITHUB_TOKEN={TOKEN}",
        f"--env=GITHUB_SERVER_URL={site.github.url}",
        f"--env=GITHUB_API_URL={site.github.api_url}",
        f"--env=GITHUB_REPOSITORY={REPOSITORY}",
    ]
    for action, name in re.findall(r"uses: (\w+/(\w+)@\w+)", file.read_text()):
        options.append(f"--local-repository={action}={site.folder / name}")
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1"}
    done = subprocess.run(
        ["act", event, *options], cwd=site.laptop.root, env=environment, capture_output=True, text=True
    )
    if (done.returncode == 0) != passes:
        raise SystemExit(f"{done.stdout}{done.stderr}\n{file.name} exited {done.returncode} on {event}.")
    return done.stdout


def expect(holds: object, claim: str, log: str) -> None:
    if not holds:
        raise SystemExit(f"{log}\nfailed: {claim}")
    print(f"ok: {claim}", flush=True)


def dream_then_untick(site: Site) -> None:
    log = act(site, "dream", "schedule", {})
    expect(site.github.pulls and "status=opened" in log, "the schedule opens a pull request", log)

    site.set_box("certificate")
    log = act(site, "dream", "pull_request", site.pull_event(site.pull, "edited"))
    memory = site.origin.git("show", f"{BRANCH}:MEMORY.md")
    expect("certificate" in memory and memory.count("Invoices") == 1, "unticking removes that change", log)

    tip = site.github.tip(BRANCH)
    log = act(site, "dream", "workflow_dispatch", {})
    expect(site.github.tip(BRANCH) == tip and "status=unchanged" in log, "a manual run pushes nothing", log)


def review_then_check(site: Site) -> None:
    site.laptop.git("switch", "-q", "-c", "tidy")
    site.push(str(date.today()), {"scripts/deploy.sh": None})
    log = act(site, "review", "pull_request", site.pull_event(site.github.add_pull("tidy"), "opened"))
    comments = [comment["body"] for comment in site.github.comments]
    expect(
        len(comments) == 1 and "scripts/deploy.sh" in comments[0], "review comments on a deleted script", log
    )

    log = act(site, "check", "push", {"ref": "refs/heads/tidy"}, passes=False)
    expect("::error file=MEMORY.md,line=3" in log, "check fails with an annotation", log)


def main() -> None:
    if not shutil.which("act"):
        raise SystemExit("act is not on the PATH. Install nektos/act, for example from conda-forge.")
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"}
    with tempfile.TemporaryDirectory(prefix="memgit-act-") as folder, Site.serving(Path(folder)) as site:
        lay_out_actions(site.folder)
        # The tasks are only old enough to expire if the Action deepens its checkout.
        site.push(
            str(date.today() - timedelta(days=30)), {"MEMORY.md": MEMORY, "scripts/deploy.sh": "true\n"}
        )
        site.push(str(date.today()), {"README.md": "Notes\n"})
        dream_then_untick(site)
        review_then_check(site)


if __name__ == "__main__":
    main()
