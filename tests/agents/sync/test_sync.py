import json

import pytest

from tests.agents.sync.clones import FILES, MEMORY, Clones, append, hook, state
from tests.scratch import FAKE_TOKEN, set_day

OURS = "- The west hive swarmed in the pear tree\n"
THEIRS = "- Honey is extracted in the second week of August\n"
MARKED = MEMORY + "<<<<<<< HEAD\n- One\n=======\n- Two\n>>>>>>> other\n"


def assert_stops(agent, *words, exit_code=1):
    before = state(agent)
    result = agent.run("sync", exit_code=exit_code)
    assert state(agent) == before
    assert all(word in result.stderr for word in words), result.stderr
    return result


def test_it_commits_merges_and_pushes(clones, agent):
    clones.push({"MEMORY.md": MEMORY + THEIRS, "tool.py": "new\n"})
    agent.write({"MEMORY.md": MEMORY + OURS, "memory/2026-02-01 é.md": "- Rain\n"})

    assert agent.json("sync") == {
        "upstream": "origin/main",
        "committed": ["MEMORY.md", "memory/2026-02-01 é.md"],
        "pulled": ["MEMORY.md", "tool.py"],
        "pushed": True,
        "held_back": False,
    }
    assert agent.read("MEMORY.md") == MEMORY + THEIRS + OURS
    assert agent.read("tool.py") == "new\n"
    clones.assert_in_step()
    assert agent.run("sync").output == "Nothing to sync.\n"


def test_other_work_stays_exactly_as_it_is(clones, agent):
    clones.push({"MEMORY.md": MEMORY + THEIRS, "new.py": "theirs\n"})
    agent.write({"tool.py": "staged\n", "added.py": "added\n", "README.md": None})
    agent.git("add", "-A")
    agent.write(
        {"tool.py": "dirty\n", "memory/data.json": "{}", ".memgit.yaml": "", "CLAUDE.local.md": "Me\n"}
    )
    before = agent.git("status", "--porcelain", "-uall"), agent.git("diff"), agent.git("diff", "--cached")
    append(agent, "MEMORY.md", OURS)

    agent.run("sync")

    assert (
        agent.git("status", "--porcelain", "-uall"),
        agent.git("diff"),
        agent.git("diff", "--cached"),
    ) == before
    assert clones.origin.git("ls-tree", "-r", "--name-only", "main").split() == sorted([*FILES, "new.py"])
    assert clones.published("tool.py") == FILES["tool.py"]


def test_unpushed_code_stays_here_while_its_memory_goes_out(clones, agent):
    agent.commit("2026-01-10", {"tool.py": "private\n", "MEMORY.md": MEMORY + OURS})
    clones.push({"MEMORY.md": MEMORY + THEIRS})

    assert "your own `git push`" in agent.run("sync").output
    assert clones.published("MEMORY.md") == agent.read("MEMORY.md") == MEMORY + THEIRS + OURS
    assert "private" not in clones.origin.git("log", "-p", "--all")
    assert not agent.json("sync")["pushed"]

    append(agent, "MEMORY.md", "- Smoke calms them\n")
    agent.run("sync")
    clones.other.git("pull", "-q")
    assert clones.other.read("MEMORY.md") == agent.read("MEMORY.md")
    assert (
        clones.other.top("west hive swarmed")["age_days"] == agent.top("west hive swarmed")["age_days"] == 22
    )
    agent.git("push", "-q")
    assert clones.published("tool.py") == "private\n"


def test_code_that_was_added_and_removed_again_is_not_published(clones, agent):
    agent.commit("2026-01-10", {"private.py": "private\n"})
    agent.commit("2026-01-11", {"private.py": None, "MEMORY.md": MEMORY + OURS})
    agent.run("sync")
    assert "private" not in clones.origin.git("log", "-p", "--all")


def test_code_that_both_sides_changed_gets_gits_own_merge(clones, agent):
    agent.commit("2026-01-10", {"tool.py": FILES["tool.py"].replace("one", "1")})
    clones.push({"tool.py": FILES["tool.py"].replace("five", "5")})
    agent.run("sync")
    assert agent.read("tool.py") == "1\ntwo\nthree\nfour\n5\n"
    clones.push({"tool.py": "uno\n"})
    assert_stops(agent, "tool.py", "git pull")


@pytest.mark.parametrize("path", ["tool.py", "new.py", "ignored.py", "memory/ignored.md", "CLAUDE.local.md"])
def test_it_overwrites_no_uncommitted_file(clones, agent, path):
    clones.push({path: "theirs\n"})
    agent.write({path: "ours\n", ".git/info/exclude": "ignored.*\n", "MEMORY.md": MEMORY + OURS})
    assert_stops(agent, path, "not committed")


def test_a_file_that_the_user_is_taking_out_of_git_is_not_put_back(agent):
    agent.git("rm", "-q", "--cached", "MEMORY.md")
    agent.write({".gitignore": "MEMORY.md\n", "MEMORY.md": MEMORY + OURS})
    before = state(agent)
    agent.run("sync")
    assert state(agent) == before


def test_two_rewrites_of_one_entry_stop_it_until_both_are_kept(clones, agent):
    clones.push({"MEMORY.md": MEMORY.replace("seven", "six"), "USER.md": "- Name: Ines\n"})
    agent.write({"MEMORY.md": MEMORY.replace("seven", "eight")})
    assert_stops(agent, "MEMORY.md", "line 5", "--keep-both")

    agent.run("sync", "--keep-both")
    assert "at six each morning\n- Tomatoes are watered at eight" in agent.read("MEMORY.md")
    clones.assert_in_step()


def test_ages_survive_on_both_sides(clones, agent):
    agent.commit("2026-01-11", {"MEMORY.md": MEMORY + OURS})
    clones.push({"MEMORY.md": MEMORY + THEIRS}, "2026-01-21")
    set_day("2026-01-31")
    agent.run("sync")
    clones.other.git("pull", "-q")
    for clone in (agent, clones.other):
        queries = ("greenhouse key", "west hive swarmed", "honey extracted")
        assert [clone.top(query)["age_days"] for query in queries] == [30, 20, 10]


def test_counts_follow_a_log_that_the_agent_filed_away(tmp_path):
    clones = Clones.holding(tmp_path, {"memory/2026-01-01.md": MEMORY})
    counted = "---\nmemgit:\n  m000000000001: {citations: 2}\n---\n" + MEMORY
    clones.push({"memory/2026-01-01.md": counted})
    clones.agent.write({"memory/2026-01-01.md": None, "memory/old/2026-01-01.md": MEMORY})
    clones.agent.run("sync")
    assert clones.agent.read("memory/old/2026-01-01.md") == counted
    assert not (clones.agent.root / "memory/2026-01-01.md").exists()
    clones.assert_in_step()


@pytest.mark.parametrize(
    ("theirs", "is_kept"), [(OURS + THEIRS, True), (f"---\nname: x\n---\n{OURS}", False)]
)
def test_a_deleted_file_comes_back_only_for_new_text(tmp_path, theirs, is_kept):
    clones = Clones.holding(tmp_path, {"MEMORY.md": MEMORY, "memory/bees.md": OURS})
    clones.push({"memory/bees.md": theirs})
    clones.agent.write({"memory/bees.md": None})
    clones.agent.run("sync")
    assert (clones.agent.root / "memory/bees.md").exists() == is_kept
    clones.assert_in_step()


def test_a_linked_file_is_deleted_along_with_its_link(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": "- [Bees](notes/bees.md)\n", "notes/bees.md": OURS})
    clones.agent.write({"MEMORY.md": "- Nothing\n", "notes/bees.md": None})
    clones.agent.run("sync")
    clones.assert_in_step()


def test_memgits_own_files_merge(clones, agent):
    def own_files(n, withdrawn):
        refusal = {"format": 1, "id": "r", "op": "merge", "subjects": [], "day": "2026-01-05", "summary": ""}
        return {
            ".memgit/folded.txt": f"key{n}\nshared\n",
            ".memgit/records.yaml": f"memgit:\n  m00000000000{n}: {{citations: {n}}}\n",
            ".memgit/refusals/r.json": json.dumps(refusal | {"withdrawn": withdrawn}),
            ".memgit/inbox/same.json": f'{{"n": {n}}}',
            ".memgit/archive/a.md": f"---\nformat: 1\n---\n- Text {n}\n",
        }

    clones.push(own_files(1, None))
    agent.write(own_files(2, "2026-01-06"))
    agent.run("sync")

    assert agent.read(".memgit/folded.txt") == "key1\nkey2\nshared\n"
    assert agent.read(".memgit/records.yaml").count("citations") == 2
    assert "2026-01-06" in agent.read(".memgit/refusals/r.json")
    assert agent.read(".memgit/inbox/same.json") == '{"n": 1}'
    assert agent.read(".memgit/archive/a.md").endswith("- Text 1\n- Text 2\n")
    clones.assert_in_step()


@pytest.mark.parametrize("autocrlf", ["true", "input", "false"])
def test_crlf_stays(clones, agent, autocrlf):
    agent.git("config", "core.autocrlf", autocrlf)
    agent.git("config", "core.safecrlf", "true")
    clones.push({"MEMORY.md": MEMORY + THEIRS})
    agent.write({"MEMORY.md": (MEMORY + OURS).replace("\n", "\r\n")})
    agent.run("sync")
    assert agent.read("MEMORY.md") == (MEMORY + THEIRS + OURS).replace("\n", "\r\n")
    assert ("i/crlf" in agent.git("ls-files", "--eol", "MEMORY.md")) == (autocrlf == "false")
    clones.assert_in_step()


def test_a_sparse_checkout_stays_sparse(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": MEMORY, "memory/bees.md": OURS})
    clones.agent.git("sparse-checkout", "set", "elsewhere")
    clones.push({"memory/bees.md": OURS + THEIRS})
    append(clones.agent, "MEMORY.md", OURS)
    for _ in range(2):
        clones.agent.run("sync")
    assert clones.published("memory/bees.md") == OURS + THEIRS
    assert not (clones.agent.root / "memory").exists()
    clones.assert_in_step()


def test_a_link_is_neither_committed_nor_written_through(clones, agent, tmp_path):
    (tmp_path / "outside.md").write_text("- Outside\n")
    (agent.root / "USER.md").symlink_to(tmp_path / "outside.md")
    assert agent.json("sync")["committed"] == []
    clones.push({"USER.md": "- Theirs\n"})
    assert_stops(agent, "USER.md")


@pytest.mark.parametrize(
    ("text", "word"), [(f"{MEMORY}- Token {FAKE_TOKEN}\n", "credential"), (MARKED, "marker")]
)
def test_a_secret_or_a_marker_stops_it(agent, text, word):
    agent.write({"MEMORY.md": text})
    assert FAKE_TOKEN not in assert_stops(agent, "MEMORY.md:9", word).output
    assert agent.git("fsck", "--unreachable") == ""


def test_a_secret_in_an_unpushed_commit_stops_it_and_the_remedy_works(clones, agent):
    agent.commit("2026-01-10", {"USER.md": f"- Token {FAKE_TOKEN}\n"})
    agent.commit("2026-01-11", {"USER.md": "- The token is in the vault\n"})
    clones.push({"MEMORY.md": MEMORY + THEIRS})
    remedy = assert_stops(agent, "USER.md:1").stderr.split("`")[1]

    agent.git(*remedy.split()[1:])
    agent.run("sync")
    assert FAKE_TOKEN not in clones.origin.git("log", "-p", "--all")
    assert agent.read("MEMORY.md") == MEMORY + THEIRS
    clones.assert_in_step()


def test_a_secret_that_is_already_published_does_not_stop_it(tmp_path):
    clones = Clones.holding(tmp_path, {"MEMORY.md": f"- Token {FAKE_TOKEN}\n"})
    append(clones.agent, "MEMORY.md", OURS)
    assert clones.agent.json("sync")["pushed"]


def test_markers_from_the_remote_never_reach_live_memory(clones, agent):
    clones.push({"MEMORY.md": MARKED})
    assert_stops(agent, "MEMORY.md:9", "from the remote")


def test_neither_a_commit_hook_nor_another_finding_stops_it(clones, agent):
    hook(agent, "pre-commit", "exit 1")
    append(agent, "MEMORY.md", "- See [the plan](memory/gone.md)\n")
    agent.run("sync")
    clones.assert_in_step()


def test_commits_are_the_users_or_else_memgits(agent, monkeypatch):
    append(agent, "MEMORY.md", OURS)
    agent.run("sync")
    for name in ("AUTHOR_NAME", "AUTHOR_EMAIL", "COMMITTER_NAME", "COMMITTER_EMAIL"):
        monkeypatch.delenv(f"GIT_{name}")
    append(agent, "MEMORY.md", THEIRS)
    agent.run("sync")
    assert agent.git("log", "-2", "--format=%an %cn").splitlines() == ["memgit memgit", "Test Test"]


def test_with_no_remote_it_only_commits(repo):
    assert "Found no memory" in repo.run("sync", exit_code=2).stderr
    repo.write({"MEMORY.md": MEMORY, "tool.py": ""})
    assert "no remote" in repo.run("sync").stderr
    assert repo.git("ls-tree", "--name-only", "HEAD") == "MEMORY.md\n"


def test_two_clones_of_an_empty_remote_meet(tmp_path):
    clones = Clones.empty(tmp_path)
    assert clones.agent.run("sync").stdout == "Nothing to sync.\n"
    for clone, text in ((clones.other, THEIRS), (clones.agent, OURS)):
        clone.write({"MEMORY.md": text})
        clone.run("sync")
    assert clones.published("MEMORY.md") == THEIRS + OURS
    clones.assert_in_step()


def test_it_follows_the_upstream_whatever_its_name(clones, agent):
    agent.git("remote", "rename", "origin", "home")
    agent.git("remote", "add", "origin", "nowhere")
    agent.git("branch", "-m", "mine")
    append(agent, "MEMORY.md", OURS)
    assert agent.json("sync")["upstream"] == "home/main"
    clones.assert_in_step()


def test_it_publishes_no_new_branch_of_code(clones, agent):
    agent.git("switch", "-qc", "feature")
    append(agent, "MEMORY.md", OURS)
    assert "git push -u origin feature" in agent.run("sync").stderr
    assert clones.origin.git("branch", "--list", "feature") == agent.git("status", "--porcelain") == ""


def test_a_detached_head_is_refused(agent):
    agent.git("switch", "-q", "--detach")
    append(agent, "MEMORY.md", OURS)
    assert_stops(agent, "detached", exit_code=2)


def test_a_rebase_in_progress_is_refused(agent):
    agent.commit("2026-01-10", {"MEMORY.md": MEMORY + OURS})
    agent.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD~")
    assert_stops(agent, "rebase is in progress", exit_code=2)


def test_it_does_not_push_back_what_a_forced_push_took_out(clones, agent):
    clones.push({"USER.md": "- A private detail\n"})
    agent.run("sync")
    clones.other.git("push", "-qf", "origin", "HEAD~:main")
    for _ in range(2):
        assert_stops(agent, "rewritten")

    agent.git("rebase", "--fork-point", "origin/main")
    agent.run("sync")
    assert not (agent.root / "USER.md").exists()


def test_an_unrelated_remote_is_refused(clones, repo):
    repo.commit("2026-01-05", {"MEMORY.md": OURS})
    repo.git("remote", "add", "origin", str(clones.origin.root))
    assert_stops(repo, "share no history")
