"""Writes `stored/` with the released code. What is there must never be written again by a later one.

To see that it is the release's work, run this with a checkout of the release first on the import path:

    cp -r tests/release RELEASE/tests/ && cd RELEASE && python -m tests.release.record FOLDER
"""

import json
import os
import re
import shutil
import sys
import tempfile
from pathlib import Path

from tests.github.site import BRANCH, Site
from tests.release import stored, surface
from tests.scratch import set_day

CONFIG = """\
paths:
  stable: [handbook/*.md]
decay:
  stable: {rate: 0.01, floor: 0.5}
boost: {weight: 0.2, cap: 1.4}
withhold: {weak: 0.4, stale: 0.05}
days: {expire_finished: 5, prune: 400}
dream: {limit: 12, prune_limit: 1, skip: [demote]}
budgets:
  USER.md: 4000
rules: {past-due: "off"}
frontmatter: true
promote_ignored: false
"""
MEMORY = """\
# Memory

## Bakery

- The sourdough starter is fed at six every morning.
- Flour comes from the Aldwick mill on Tuesdays.
- The walk-in fridge is serviced by Polar Partners.
- Wholesale orders close at noon on Thursday.

## Tasks

- [x] Descale the espresso machine
- [x] Repaint the shop sign
- [x] Replace the proofing baskets
"""
LATER_TASKS = "- [x] Sharpen the bread slicer\n- [x] Renew the market permit\n- [x] Wash the awning\n"
LOG = """\
# 2026-01-20

- The deck oven trips the fuse when the dishwasher runs.
- Saw two herons by the canal.
"""
PROPOSAL = {
    "op": "promote",
    "evidence": [{"path": "memory/2026-01-20.md", "line": 3, "quote": "deck oven trips the fuse"}],
    "text": ["The deck oven trips the fuse when the dishwasher runs."],
    "reason": "It will happen again.",
}


def record(folder):
    with tempfile.TemporaryDirectory() as scratch, Site.serving(Path(scratch)) as site:
        os.environ.update(site.github.environment, HOME=scratch, GIT_CONFIG_NOSYSTEM="1")
        for role in ("AUTHOR", "COMMITTER"):
            os.environ.update({f"GIT_{role}_NAME": "Test", f"GIT_{role}_EMAIL": "test@example.com"})
        _first_month(site)
        _second_month(site)
        _dreams(site)
        _store(site, folder)
    with tempfile.TemporaryDirectory() as scratch:
        described = surface.describe(Path(scratch), folder)
    described["results"] = [line for line in described["results"] if _is_promised(line, described["json"])]
    (folder / "surface.json").write_text(json.dumps(described, indent=1) + "\n")


def _is_promised(line, printed):
    """A result's field is public if docs/reference/python.md names it, or if the command prints it."""
    documented = re.findall(r"`(\w+)", (surface.PROJECT / "docs/reference/python.md").read_text("utf-8"))
    path = line.partition(":")[0]
    fields = path.replace("[]", "").split(".")
    is_own_detail = fields[0] in ("status", "tune") or "subjects" in fields[2:]
    return path in printed or (set(fields) <= set(documented) and not is_own_detail)


def _first_month(site):
    """Leaves records, a ledger, an archive, a refusal and a withdrawn one."""
    repo = site.laptop
    files = {
        ".memgit.yaml": CONFIG + "share_statements: true\n",
        "AGENTS.md": "# Rules\n\n- Label every tray with its allergens.\n",
        "MEMORY.md": MEMORY,
        "handbook/van.md": "# Van\n\n- The delivery van takes diesel only.\n",
    }
    repo.commit("2026-01-01", files)
    set_day("2026-01-10")
    starter, flour = repo.top("sourdough starter")["id"], repo.top("flour mill")["id"]
    repo.run("cite", starter, repo.top("tray allergens")["id"])
    repo.run("pin", flour)
    repo.run("confirm", repo.top("fridge serviced")["id"])
    _ingest(site, "2026-01-10", "assistant", f"It is fed at six [{starter}].")
    repo.commit("2026-01-15")
    changes = repo.json("dream")["changes"]
    sign, baskets = (_change(changes, text) for text in ("shop sign", "baskets"))
    repo.run("review", "--all", "--refuse", sign, "--refuse", baskets)
    set_day("2026-01-16")
    repo.run("refusals", "--withdraw", baskets)
    repo.commit("2026-01-16")
    repo.dream()


def _second_month(site):
    """Leaves an event of each type in the inbox, and a private statement."""
    repo = site.laptop
    tasks = repo.read("MEMORY.md") + LATER_TASKS
    repo.commit("2026-01-20", {"MEMORY.md": tasks, "memory/2026-01-20.md": LOG})
    set_day("2026-01-28")
    repo.run("cite", repo.top("sourdough starter")["id"])
    repo.run("confirm", repo.top("delivery van diesel")["id"])
    repo.run("pin", repo.top("wholesale orders")["id"])
    repo.run("pin", "--undo", repo.top("flour mill")["id"])
    archive = repo.json("restore", "--list")["archived"]
    repo.run("restore", next(item["change"] for item in archive if "baskets" in item["markdown"]))
    _ingest(site, "2026-01-28", "user", "Remember that the rye loaves rest overnight before slicing.")
    repo.write({".memgit.yaml": CONFIG})
    _ingest(site, "2026-01-29", "user", "Remember that the spare shop key hangs behind the scales.")
    site.push("2026-01-30")


def _dreams(site):
    """Leaves a pull request with one box unticked, a journal, and a dream that waits for `review`."""
    repo = site.laptop
    site.dream("2026-02-01")
    site.set_box("awning")
    site.dream("2026-02-01")
    repo.run("dream", "--brief")
    repo.run("dream", "--proposals", "-", stdin=json.dumps({"proposals": [PROPOSAL]}))


def _store(site, folder):
    repo = site.laptop
    repo.git("fetch", "-q", "origin", f"{BRANCH}:offer")
    (folder / "history.export").write_text(repo.git("fast-export", "main", BRANCH, "offer"))
    (folder / "offer.commit").write_text(repo.git("cat-file", "commit", "offer"))
    (folder / "pull-request.md").write_text(site.pull["body"].replace(site.github.url, stored.SERVER))
    ignored = shutil.ignore_patterns("cache", "*.lock")
    shutil.copytree(repo.root / ".git/memgit", folder / "private", ignore=ignored)


def _ingest(site, day, role, text):
    set_day(day)
    site.laptop.run("ingest", str(stored.transcript(site.folder, day, role, text)))


def _change(changes, text):
    return next(change["id"] for change in changes if text in (change["before"] or ""))


if __name__ == "__main__":
    record(Path(sys.argv[1]))
