import pytest

from tests.scratch import set_day

FACT = "- The kiln in the yard cools down overnight.\n"


def cite(repo, query="kiln", times=1):
    for _ in range(times):
        repo.run("cite", repo.top(query)["id"])


def citations(repo, query="kiln"):
    return repo.top(query)["citations"]


def test_counts_reach_frontmatter_once(repo):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    cite(repo, times=2)
    repo.commit("2026-03-02")
    assert [change["op"] for change in repo.dream()] == ["count"]
    record = f"{repo.top('kiln')['id']}: {{citations: 2, last: 2026-03-01}}"
    assert repo.read("MEMORY.md") == f"---\nmemgit:\n  {record}\n---\n{FACT}"
    assert (citations(repo), repo.dream()) == (2, [])


def test_an_unknown_id_is_an_error_and_nothing_is_counted(repo):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    assert "m000000000000" in repo.run("cite", repo.top("kiln")["id"], "m000000000000", exit_code=2).stderr
    assert "12 hex digits" in repo.run("cite", "../x", exit_code=2).stderr
    assert citations(repo) == 0


def test_two_clones_cite_without_conflict(repo, tmp_path):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    clone = repo.clone(tmp_path / "clone")
    for side in (repo, clone):
        cite(side)
        side.commit("2026-03-02")
    repo.dream()
    clone.git("pull", "-q", "--no-rebase", "--no-edit")
    assert citations(clone) == 2
    clone.dream()
    assert "citations: 2" in clone.read("MEMORY.md")


@pytest.mark.parametrize(
    "files",
    [
        {"CLAUDE.md": FACT},
        {"MEMORY.md": FACT, ".memgit.yaml": "frontmatter: false"},
        {"MEMORY.md": FACT, ".memgit.yaml": "budgets: {MEMORY.md: 60}"},
        {"MEMORY.md": f"---\nmemgit: {{m0: [\n---\n{FACT}"},
        {"MEMORY.md": "# Memory\n", ".gitignore": "memory/", "memory/2026-03-01.md": FACT},
    ],
    ids=["instruction", "config", "budget", "broken", "ignored"],
)
def test_where_frontmatter_may_not_be_written_counts_go_to_one_file(repo, files):
    repo.commit("2026-03-01", files)
    cite(repo)
    repo.commit("2026-03-02")
    repo.dream()
    assert {path: repo.read(path) for path in files} == files
    assert "citations: 1" in repo.read(".memgit/records.yaml")
    assert citations(repo) == 1


@pytest.mark.parametrize("folded_first", [False, True])
@pytest.mark.parametrize(
    "edit",
    [
        {"MEMORY.md": "# Rewritten\n" + FACT},
        {"MEMORY.md": "# Memory\n", "memory/yard.md": FACT},
        {"MEMORY.md": "- The old kiln in the yard cools down overnight.\n"},
    ],
    ids=["rewrite", "move", "light edit"],
)
def test_counts_follow_the_entry(repo, edit, folded_first):
    repo.commit("2026-03-01", {"MEMORY.md": FACT})
    old_id = repo.top("kiln")["id"]
    cite(repo, times=2)
    repo.commit("2026-03-02")
    if folded_first:
        repo.dream()
    repo.write(edit)
    assert citations(repo) == 2
    repo.run("cite", old_id)
    repo.commit("2026-03-03")
    repo.dream()
    assert citations(repo) == 3
    assert "citations: 3" in repo.read(repo.top("kiln")["path"])


def test_counts_that_an_agent_drops_from_a_log_are_recovered(repo):
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "- Fired the kiln at noon\n"})
    cite(repo)
    repo.commit("2026-03-01")
    repo.dream()
    repo.write({"memory/2026-03-01.md": "- Fired the kiln at noon\n- Swept up\n"})
    assert citations(repo) == 1
    repo.commit("2026-03-02")
    assert citations(repo) == 1


def test_merged_wordings_add_their_counts(repo):
    repo.commit(
        "2026-03-01", {"MEMORY.md": "- Releases are cut on Tuesdays.\n- On Tuesdays, releases are cut.\n"}
    )
    answer = repo.json("recall", "releases")
    ids = [hit["id"] for hit in answer["hits"] + answer["withheld"]]
    repo.run("cite", *ids)
    repo.commit("2026-03-02")
    assert [change["op"] for change in repo.dream()] == ["merge", "count"]
    repo.run("cite", ids[1])
    assert citations(repo, "releases") == 3


def test_counts_and_the_date_follow_a_promotion(repo):
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "- Lesson: always let the kiln cool overnight.\n"})
    cite(repo, times=2)
    repo.commit("2026-03-11")
    repo.dream()
    hit = repo.top("kiln")
    assert (hit["path"], hit["citations"], hit["age_days"]) == ("MEMORY.md", 2, 10)


def test_pins_and_confirmations_are_folded_too(repo):
    repo.commit("2026-01-01", {"MEMORY.md": FACT})
    set_day("2026-03-01")
    for command in ("pin", "confirm"):
        repo.run(command, repo.top("kiln")["id"])
    repo.commit("2026-03-02")
    repo.dream()
    assert "{confirmed: 2026-03-01, pinned: true}" in repo.read(".memgit/records.yaml")


def test_a_broken_inbox_file_is_left_with_a_warning(repo):
    repo.commit("2026-03-01", {"MEMORY.md": FACT, ".memgit/inbox/torn.json": '{"format": 1, "ty'})
    result = repo.run("dream")
    assert "Skipped .memgit/inbox/torn.json" in result.stderr
    assert "Nothing to change" in result.stdout


def test_records_do_not_crowd_an_always_loaded_file(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "".join(f"- Locker {n} holds kiln parts.\n" for n in range(21))})
    repo.run("cite", *(hit["id"] for hit in repo.json("recall", "kiln", "-k", "21")["hits"]))
    repo.commit("2026-03-02")
    repo.dream()
    assert "memgit" not in repo.read("MEMORY.md")
    assert repo.read(".memgit/records.yaml").count("citations: 1") == 21


def test_an_always_loaded_file_holds_only_counts(repo):
    log = "- Rule: never park the van on the ramp.\n"
    repo.commit("2026-03-01", {"MEMORY.md": "# Memory\n", "memory/2026-02-20.md": log})
    repo.dream()
    body = repo.read("MEMORY.md")
    assert body.startswith("# Memory\n")
    entry = repo.top("van ramp")["id"]
    repo.run("cite", entry)
    repo.commit("2026-03-02")
    repo.dream()
    assert (
        repo.read("MEMORY.md") == f"---\nmemgit:\n  {entry}: {{citations: 1, last: 2026-03-01}}\n---\n{body}"
    )
    repo.commit("2026-03-03", {"MEMORY.md": body})
    hit = repo.top("van ramp")
    assert (hit["citations"], hit["age_days"]) == (1, 11)


def test_other_fields_leave_an_always_loaded_file_whole(repo):
    body = "# Memory\n\n- The kiln cools overnight.\n- [x] Order the cobalt glaze\n"
    repo.commit("2026-01-01", {"MEMORY.md": body})
    entry = repo.top("kiln")["id"]
    record = "citations: 2, last: 2026-01-02, since: 2025-12-01, added: 2026-01-01, pinned: true"
    repo.commit("2026-03-01", {"MEMORY.md": f"---\nmemgit:\n  {entry}: {{{record}}}\n---\n{body}"})
    before = repo.top("kiln")
    assert [change["op"] for change in repo.dream()] == ["expire"]
    assert f"  {entry}: {{citations: 2, last: 2026-01-02}}\n" in repo.read("MEMORY.md")
    assert repo.read(".memgit/records.yaml") == f"memgit:\n  {entry}: {{{record}}}\n"
    after = repo.top("kiln")
    assert (after["citations"], after["age_days"], after["decay"]) == (2, before["age_days"], 1)
