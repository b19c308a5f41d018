"""Runs the workflows that `init` writes, and the examples, under nektos/act against the stand-in for GitHub.

    python -m scripts.run_action

Needs `act` on the PATH and a package index for pip. It uses neither Docker nor github.com.
"""

import json
import os
import re
import shutil
import subprocess
import tempfile
import venv
from datetime import date, timedelta
from pathlib import Path

from tests.dream.dreamer.stand_in import ModelServer, answer
from tests.github.site import BRANCH, MEMORY, Site
from tests.github.stand_in import REPOSITORY, TOKEN
from tests.programs import install, runs_of
from tests.scratch import Scratch

ROOT = Path(__file__).parents[1]
PROJECT_FILES = ("action.yml", "action-requirements.txt", "pyproject.toml", "README.md", "LICENSE")
UPSTREAM = "https://github.com/acme/memgit"
KEY = "an-invented-key"
# For a stand-in client: records the environments that its parents, up to memgit, started with.
PARENTS_ENVIRONMENT = """
process, run["parents"] = pathlib.Path(f"/proc/{os.getppid()}"), []
while sys.platform == "linux":
    run["parents"].append((process / "environ").read_text())
    if "--token-on-stdin" in (process / "cmdline").read_text():
        break
    process = process.with_name((process / "stat").read_text().rpartition(")")[2].split()[1])
"""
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


def install_memgit(folder: Path, source: str) -> Path:
    """As a user does, with pip. Git finds UPSTREAM in `folder`."""
    redirect = {
        "GIT_CONFIG_COUNT": "1",
        "GIT_CONFIG_KEY_0": f"url.{(folder / 'memgit').as_uri()}.insteadOf",
        "GIT_CONFIG_VALUE_0": UPSTREAM,
    }
    venv.create(folder / "venv", with_pip=True)
    pip = [folder / "venv/bin/pip", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, "uninstall", "--yes", "memgit-autodream"], check=True, capture_output=True)
    subprocess.run([*pip, "install", "--no-compile", source], check=True, env=os.environ | redirect)
    return folder / "venv/bin/memgit"


def lay_out(folder: Path) -> None:
    """memgit's repository, and stand-ins for actions/checkout, npm and the agents' clients."""
    project = Scratch.init(folder / "memgit")
    shutil.copytree(ROOT / "memgit", project.root / "memgit", ignore=shutil.ignore_patterns("__pycache__"))
    project.commit(str(date.today()), {name: (ROOT / name).read_bytes() for name in PROJECT_FILES})
    (folder / "checkout").mkdir()
    (folder / "checkout/action.yml").write_text(CHECKOUT)
    (folder / "programs").mkdir()
    (folder / "programs/npm").symlink_to(shutil.which("true"))
    for name in ("claude", "copilot"):
        install(folder / "programs", name, answer(), PARENTS_ENVIRONMENT)


def init(site: Site, source: str) -> str:
    """Push the workflows that `memgit init` writes, and give the dream's."""
    memgit = install_memgit(site.folder, source)
    shutil.rmtree(site.laptop.root / ".github", ignore_errors=True)
    environment = {"PATH": os.environ["PATH"], "HOME": str(site.folder)}
    command = [memgit, "init", "--yes", "--agent=other"]
    subprocess.run(command, cwd=site.laptop.root, env=environment, check=True, capture_output=True)
    site.push(str(date.today()))
    return site.laptop.read(".github/workflows/memgit-dream.yml")


def act(
    site: Site, workflow: str, event: str, payload: dict[str, object], *flags: str, passes: bool = True
) -> str:
    """Run one workflow unchanged, and give its log. It is the one that `init` wrote, or else the example."""
    written = site.laptop.root / f".github/workflows/memgit-{workflow}.yml"
    file = written if written.exists() else ROOT / "examples/workflows" / written.name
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
        *flags,
    ]
    for action, name in re.findall(r"uses: (\w+/(\w+)@\w+)", file.read_text()):
        options.append(f"--local-repository={action}={site.folder / name}")
    path = f"{site.folder / 'programs'}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"ACT_DISABLE_VERSION_CHECK": "1", "PATH": path}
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


def untick(site: Site) -> None:
    site.set_box("certificate")
    log = act(site, "dream", "pull_request", site.pull_event(site.pull, "edited"))
    memory = site.origin.git("show", f"{BRANCH}:MEMORY.md")
    expect("certificate" in memory and memory.count("Invoices") == 1, "unticking removes that change", log)

    tip = site.github.tip(BRANCH)
    log = act(site, "dream", "workflow_dispatch", {})
    expect(site.github.tip(BRANCH) == tip and "status=unchanged" in log, "a manual run pushes nothing", log)


def dream_with_models(site: Site) -> None:
    for workflow, program, secret, variable in (
        ("dream-claude-code", "claude", "ANTHROPIC_API_KEY", "ANTHROPIC_API_KEY"),
        ("dream-copilot", "copilot", "COPILOT_TOKEN", "COPILOT_GITHUB_TOKEN"),
    ):
        write_a_log(site, program)
        log = act(site, workflow, "schedule", {}, f"--secret={secret}={KEY}", f"--env=A_COPY={TOKEN}")
        runs = runs_of(site.folder / "programs", program)
        has_key = runs and all(run["environment"][variable] == KEY for run in runs)
        expect(has_key and "Kestrel" in str(runs), f"{program} gets the memory and its own key", log)
        expect(TOKEN not in str(runs), f"neither {program} nor its parents start with the token", log)

    write_a_log(site, "endpoint")
    with ModelServer() as server:
        settings = (f"--var=MODEL_URL={server.url}", "--var=MODEL=small", f"--secret=MODEL_KEY={KEY}")
        log = act(site, "dream-key", "schedule", {}, *settings)
    expect({request["key"] for request in server.requests} == {f"Bearer {KEY}"}, "an endpoint is asked", log)


def write_a_log(site: Site, topic: str) -> None:
    line = f"Spent the morning on the Kestrel {topic} importer, and it times out above 500 rows.\n"
    site.push(str(date.today()), {f"memory/{date.today()}-{topic}.md": line})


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
        lay_out(site.folder)
        # The tasks are only old enough to expire if the Action deepens its checkout.
        site.push(
            str(date.today() - timedelta(days=30)), {"MEMORY.md": MEMORY, "scripts/deploy.sh": "true\n"}
        )
        workflow = init(site, f"git+{UPSTREAM}")
        log = act(site, "dream", "schedule", {})
        is_pinned = re.search(r"uses: acme/memgit@[0-9a-f]{40}$", workflow, re.MULTILINE)
        expect(
            is_pinned and "status=opened" in log,
            "installed from GitHub, that commit opens a pull request",
            log,
        )

        workflow = init(site, str(site.folder / "memgit"))
        log = act(site, "dream", "schedule", {})
        is_copied = "uses: ./.github/actions/memgit" in workflow
        expect(is_copied and "status=updated" in log, "installed from a folder, its copy updates it", log)

        untick(site)
        dream_with_models(site)
        review_then_check(site)


if __name__ == "__main__":
    main()
