"""Memory under the real Git LFS and git-crypt."""

import shutil
import subprocess
from dataclasses import dataclass

import pytest

from tests.agents.sync.clones import Clones, append
from tests.scratch import Scratch, set_day

# Each private line has this word, and nothing else does.
PRIVATE = "quokka"
DIARY = f"""# Clinic

- The {PRIVATE} ward opens at nine.
- Ward: {PRIVATE} east

## Tasks

- [x] Feed the {PRIVATE}
"""
LOG = f"- Lesson: always weigh the {PRIVATE} first.\n\n## Studio\n\n- Owner: {PRIVATE} keeper\n"
PLAIN = "# Memory\n\n## Studio\n\n- Owner: Ines\n\n## Tasks\n\n- [x] Glaze the mugs\n"


@dataclass
class Vault:
    """Two clones that are set up for one filter."""

    name: str
    clones: Clones

    @classmethod
    def holding(cls, name, folder, pattern, files):
        clones = Clones.empty(folder)
        first, second = clones.agent, clones.other
        if name == "lfs":
            first.git("lfs", "install", "--local")
            second.git("lfs", "install", "--local")
        else:
            first.git("crypt", "init")
            first.git("crypt", "export-key", str(folder / "key"))
        first.commit("2026-01-01", {".gitattributes": f"{pattern} filter={name} -text\n", **files})
        first.git("push", "-q", "-u", "origin", "main")
        second.git("pull", "-q")
        if name != "lfs":
            second.git("crypt", "unlock", str(folder / "key"))
        return cls(name, clones)

    def locked_clone(self):
        return self.clones.origin.clone(self.clones.origin.root.parent / "locked")


@pytest.fixture(params=["lfs", "git-crypt"])
def make_vault(request, tmp_path):
    if not shutil.which("git-lfs" if request.param == "lfs" else "git-crypt"):
        pytest.skip("run scripts/install-git-filters.sh")
    return lambda pattern, files: Vault.holding(request.param, tmp_path, pattern, files)


@pytest.fixture
def vault(make_vault):
    return make_vault("memory/**", {"MEMORY.md": PLAIN, "memory/clinic.md": DIARY})


@pytest.fixture
def agent(vault):
    return vault.clones.agent


def stored(repo: Scratch):
    """Every object that git holds, commits included."""
    command = ["git", "cat-file", "--batch", "--batch-all-objects"]
    return subprocess.run(command, cwd=repo.root, capture_output=True, check=True).stdout


def test_ages_and_counts_are_read_through_the_filter(agent):
    agent.commit("2026-01-11", {"memory/clinic.md": f"{DIARY}- [ ] Order {PRIVATE} pellets\n"})
    agent.run("cite", agent.top("ward opens")["id"])
    agent.commit("2026-01-21")
    agent.dream()
    assert (agent.top("ward opens")["age_days"], agent.top("ward opens")["citations"]) == (20, 1)
    assert agent.top("order pellets")["age_days"] == 10


def test_a_dream_leaves_filtered_files_alone_and_copies_nothing_from_them(agent):
    agent.commit("2026-02-01", {"memory/2026-02-01.md": LOG})
    agent.run("cite", agent.top("ward opens")["id"])
    agent.commit("2026-02-20")
    brief, dream = agent.run("dream", "--brief"), agent.run("dream", "--json")
    assert "memory/2026-02-01.md, memory/clinic.md" in dream.stderr
    assert PRIVATE not in brief.output + dream.output
    agent.run("review", "--all")

    assert "mugs" not in agent.read("MEMORY.md")
    assert (agent.read("memory/clinic.md"), agent.read("memory/2026-02-01.md")) == (DIARY, LOG)
    assert PRIVATE.encode() not in stored(agent)
    kept = [file for file in (agent.root / ".git/memgit").iterdir() if file.is_file()]
    assert not any(PRIVATE.encode() in file.read_bytes() for file in kept)


def test_nor_from_ignored_logs_or_shared_statements_under_the_filter(make_vault):
    said = f"Always weigh the {PRIVATE} before it is fed."
    event = f'{{"format": 1, "type": "statement", "at": "2026-01-01T09:00:00+00:00", "text": "{said}"}}'
    files = {"MEMORY.md": PLAIN, ".memgit.yaml": "promote_ignored: true\n", ".gitignore": "memory/\n"}
    agent = make_vault("**/*2026*", {**files, ".memgit/inbox/2026.json": event}).clones.agent
    agent.write({"memory/2026-02-01.md": LOG})
    set_day("2026-02-20")
    assert [change["op"] for change in agent.dream()] == ["expire"]
    assert PRIVATE.encode() not in stored(agent)


def test_a_dream_makes_no_new_file_under_the_filter(make_vault):
    shelves = {
        n: "".join(f"- Crate {n}{i} holds {i + n} stoneware bowls.\n" for i in range(9)) for n in range(4)
    }
    memory = "".join(f"## Shelf {n}\n{crates}" for n, crates in shelves.items())
    files = {"MEMORY.md": memory, ".memgit.yaml": "budgets: {MEMORY.md: 1000}\n"}
    agent = make_vault("memory/**", files).clones.agent
    set_day("2026-03-01")
    assert agent.dream() == []
    agent.commit("2026-03-01", {".gitattributes": None})
    assert "demote" in {change["op"] for change in agent.dream()}


def test_memgits_own_files_are_written_through_the_filter(make_vault):
    vault = make_vault(".memgit/**", {"MEMORY.md": PLAIN})
    agent = vault.clones.agent
    set_day("2026-02-01")
    assert f"git filter `{vault.name}`" in vault.locked_clone().run("dream", exit_code=2).stderr
    agent.run("review", "--all")
    (item,) = agent.json("restore", "--list")["archived"]
    blob = subprocess.run(
        ["git", "cat-file", "blob", f"HEAD:{item['file']}"], cwd=agent.root, capture_output=True
    )
    assert blob.stdout
    assert b"mugs" not in blob.stdout
    assert agent.git("status", "--porcelain") == ""
    agent.run("restore", item["change"])
    assert agent.read("MEMORY.md") == PLAIN


def test_what_is_made_for_others_to_read_leaves_them_out(agent):
    agent.commit("2026-06-01", {"memory/clinic.md": DIARY + f"- [ ] Comb the {PRIVATE}\n"})
    agent.write({"memory/2026-06-01.md": LOG})
    set_day("2026-08-01")
    assert PRIVATE in agent.run("check").output
    printed = [
        agent.run("diff", "HEAD~"),
        agent.run("diff", "HEAD~", "HEAD"),
        agent.run("action", "--mode", "check"),
    ]
    agent.run("status", "--html", "page.html")
    assert PRIVATE not in "".join(result.output for result in printed) + agent.read("page.html")


def test_the_hook_judges_only_what_a_commit_adds_to_them(agent):
    agent.commit("2026-01-02", {"memory/clinic.md": f"{DIARY}- Password: Otter4455\n"})
    append(agent, "memory/clinic.md", "- Gate password: Heron7788\n")
    agent.git("add", "-A")
    findings = agent.json("check", "--staged", exit_code=1)["findings"]
    assert {found["line"]: found["new"] for found in findings if found["rule"] == "secret"} == {
        9: False,
        10: True,
    }


def test_sync_merges_them_entry_by_entry(vault, agent):
    other = vault.clones.other
    append(agent, "memory/clinic.md", f"- [ ] Weigh the {PRIVATE}\n")
    append(other, "memory/clinic.md", f"- [ ] Comb the {PRIVATE}\n")
    for clone in (other, agent, other):
        clone.run("sync")
    merged = f"{DIARY}- [ ] Comb the {PRIVATE}\n- [ ] Weigh the {PRIVATE}\n"
    assert agent.read("memory/clinic.md") == other.read("memory/clinic.md") == merged
    vault.clones.assert_in_step()
    assert PRIVATE.encode() not in stored(vault.clones.origin) + stored(agent)


def test_a_clone_without_the_filter_says_so_and_publishes_no_plain_text(vault):
    locked = vault.locked_clone()
    remedy = "git lfs pull" if vault.name == "lfs" else "git-crypt unlock"
    assert remedy in locked.run("recall", "version oid size").stderr
    locked.run("remember", f"the {PRIVATE} sleeps by day")
    assert "which is not set up" in locked.run("sync").stderr
    locked.commit("2026-03-01")
    assert "as plain text" in locked.run("sync", exit_code=1).stderr
    assert PRIVATE.encode() not in stored(vault.clones.origin)


def test_ages_are_right_once_a_clone_is_unlocked(vault, tmp_path):
    locked = vault.locked_clone()
    set_day("2026-01-31")
    locked.run("recall", "mugs")
    for step in (
        [("lfs", "install", "--local"), ("lfs", "pull")]
        if vault.name == "lfs"
        else [("crypt", "unlock", str(tmp_path / "key"))]
    ):
        locked.git(*step)
    assert locked.top("ward opens")["age_days"] == 30


def test_a_filter_that_the_remote_has_just_brought_is_not_passed_by(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": PLAIN})
    clones.push({".gitattributes": "memory/** filter=git-crypt\n"})
    clones.agent.run("remember", f"the {PRIVATE} sleeps by day")
    assert "as plain text" in clones.agent.run("sync", exit_code=1).stderr


def test_a_filter_that_fails_is_not_passed_by(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": PLAIN, ".gitattributes": "memory/** filter=seal\n"})
    clones.agent.git("config", "filter.seal.clean", "false")
    clones.agent.run("remember", f"the {PRIVATE} sleeps by day")
    assert "seal" in clones.agent.run("sync", exit_code=3).stderr
    assert PRIVATE.encode() not in stored(clones.agent)
