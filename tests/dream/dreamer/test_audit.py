"""The audit: what a model's mends write, which of them are only suggested, and who reads its verdicts."""

import json

import pytest

from memgit import Workspace
from tests.dream.dreamer.stand_in import answer, edit, mend, place
from tests.scratch import set_day

LOG = "memory/2026-02-10.md"
PINNED = [place("Pinned every job to wren-2", LOG)]
DIGEST = mend("digest is written by", "lark-1", "wren-2", PINNED)


@pytest.fixture
def jobs(repo):
    memory = "# Memory\n\n## Jobs\n\n- The **digest** is written by `lark-1`. <!-- trigger: digest -->\n"
    repo.commit("2026-02-01", {"MEMORY.md": memory})
    repo.commit("2026-02-10", {LOG: "- Pinned every job to wren-2.\n"})
    set_day("2026-02-11")
    return repo


def dream(repo, *proposals, **options):
    def model(brief):
        return answer() if "# Job: proofread" in brief else answer(*proposals)

    return Workspace(repo.root).dream(model=model, **options)


def merge(repo, *proposals):
    result = dream(repo, *proposals)
    assert not result.dropped
    repo.git("merge", "-q", "--ff-only", result.commit)
    return result


def outdated_lines(repo):
    return [finding["line"] for finding in repo.json("check")["findings"] if finding["rule"] == "superseded"]


def test_a_mend_changes_only_the_stale_part_and_quotes_its_evidence(jobs):
    [change] = merge(jobs, DIGEST).changes
    assert jobs.read("MEMORY.md").endswith(
        "- The **digest** is written by `wren-2`. <!-- trigger: digest -->\n"
    )
    assert change.evidence[0].quote == "Pinned every job to wren-2."
    assert jobs.dream() == []


def test_of_two_mends_for_a_line_the_surer_is_taken_without_complaint(jobs):
    likely = mend("digest is written by", "written by `lark-1`", "by `wren-2`", PINNED, certainty="likely")
    for proposals in ((likely, DIGEST), (DIGEST, likely)):
        result = Workspace(jobs.root).dream(proposals=answer(*proposals), dry_run=True)
        assert (len(result.changes), result.suggestions, result.dropped) == (1, (), ())


def test_a_mend_of_one_line_does_not_displace_a_mend_of_several(repo):
    repo.commit("2026-02-01", {"MEMORY.md": "- Move the digest to wren-2\n- Move the sweep to wren-2\n"})
    repo.commit("2026-02-10", {LOG: "- Pinned every job to wren-2.\n"})
    both = edit("expire", ["Move the digest", "Move the sweep"], evidence=PINNED) | {"certainty": "likely"}
    result = dream(repo, both, edit("expire", ["Move the sweep"], evidence=PINNED))
    assert (result.changes, len(result.suggestions[0].before.splitlines())) == ((), 2)


def test_a_line_that_was_committed_after_its_evidence_is_mended_and_stays_so(repo):
    repo.commit("2026-02-10", {LOG: "- Pinned every job to wren-2.\n"})
    repo.commit(
        "2026-02-20", {"MEMORY.md": "- Digest model: lark-1\n", "AGENTS.md": "- Digest model: lark-1\n"}
    )
    merge(repo, mend("Digest model: lark-1", "lark-1", "wren-2", PINNED))
    assert "wren-2" in repo.read("MEMORY.md")
    assert repo.dream() == []


def test_rows_parents_headings_and_code_are_mended_in_place(repo):
    memory = (
        "## Jobs on lark-1\n\n| job | model |\n|---|---|\n| digest | lark-1 |\n\n"
        "- Nightly jobs on lark-1:\n  - Sweep: 02:00\n\n```sh\nrun --model lark-1\n```\n"
    )
    repo.commit("2026-02-01", {"MEMORY.md": memory})
    repo.commit("2026-02-10", {LOG: "- Pinned every job to wren-2.\n"})
    quotes = ("Jobs on lark-1", "digest | lark-1", "Nightly jobs on", "run --model lark-1")
    proposals = [mend(quote, "lark-1", "wren-2", PINNED) for quote in quotes]
    proposals[0]["entries"][0]["line"] = 1
    merge(repo, *proposals)
    assert repo.read("MEMORY.md").endswith(memory.replace("lark-1", "wren-2"))


def test_one_change_is_followed_to_the_index_and_the_description(repo):
    topic = "---\nname: digest\ndescription: {}\ntype: project\n---\n{}\n"
    files = {
        "MEMORY.md": "- [Digest](digest.md) — goes out through the old engine\n",
        "digest.md": topic.format("its author (lark-1)", "The digest is written by lark-1."),
    }
    repo.commit("2026-02-01", files)
    dream(repo)
    repo.commit("2026-02-10", {LOG: "- Pinned every job that is written at night to wren-2.\n"})
    evidence, briefs = [place("Pinned every job that", LOG)], []
    answers = [
        answer(mend("digest is written by", "lark-1", "wren-2", evidence, "digest.md")),
        answer(
            mend("its author (lark-1)", "lark-1", "wren-2", evidence, "digest.md"),
            mend("goes out through", "the old engine", "wren-2", evidence),
        ),
    ]
    result = Workspace(repo.root).dream(model=lambda brief: briefs.append(brief) or answers.pop(0))
    audited = briefs[1].partition("# LINES TO AUDIT")[2].partition("# EVIDENCE")[0]
    assert "the old engine" in audited
    assert "its author" in audited
    repo.git("merge", "-q", result.commit)
    assert "lark-1" not in repo.read("digest.md")
    assert repo.read("MEMORY.md").endswith("goes out through wren-2\n")


def test_a_mend_cannot_break_the_frontmatter(repo):
    topic = "---\nname: digest\ndescription: written by lark-1\n---\nIt goes out daily.\n"
    repo.commit("2026-02-10", {"memory/digest.md": topic, LOG: "- Pinned every job to wren-2.\n"})
    result = dream(repo, mend("written by lark-1", " lark-1", ": wren-2", PINNED, "memory/digest.md"))
    assert [dropped.reason for dropped in result.dropped] == ["it would change the file's structure"]


@pytest.mark.parametrize(
    ("log", "quote"),
    [
        ("## Sweep job retired\n\n- Lunch was late.\n", "Sweep job retired"),
        ("user: drop the sweep job\nassistant: ok\n", "drop the sweep job"),
    ],
)
def test_a_heading_or_pasted_chat_can_be_evidence(repo, log, quote):
    repo.commit("2026-02-01", {"MEMORY.md": "Jobs:\n1. The sweep runs hourly.\n2. The digest is weekly.\n"})
    repo.commit("2026-02-10", {LOG: log})
    assert quote in Workspace(repo.root).brief()
    merge(repo, edit("expire", ["The sweep runs hourly"], evidence=[place(quote, LOG)]))
    assert repo.read("MEMORY.md") == "Jobs:\n\n2. The digest is weekly.\n"


@pytest.mark.parametrize(
    ("path", "line", "proposal"),
    [
        ("MEMORY.md", "- The digest is written by lark-1.", DIGEST | {"certainty": "likely"}),
        (
            "AGENTS.md",
            "- The digest is written by lark-1.",
            mend("digest is written by", "lark-1", "wren-2", PINNED, "AGENTS.md"),
        ),
        (
            "MEMORY.md",
            "- The digest is written by lark-1.",
            mend("digest is written by", "lark-1", "a robot", PINNED),
        ),
        (
            "MEMORY.md",
            "- The digest is written by lark-1. Ana proofreads it.",
            mend("digest is written by", "lark-1. Ana proofreads it", "wren-2", PINNED),
        ),
        (
            "MEMORY.md",
            "- The digest is written by lark-1.\n  - Ask Ana.",
            edit("expire", ["digest is written by"], evidence=PINNED),
        ),
    ],
    ids=["likely", "an instruction", "words of its own", "a part that no evidence names", "nested lines"],
)
def test_what_is_unsure_is_suggested_and_not_made(repo, path, line, proposal):
    repo.commit("2026-02-10", {path: f"{line}\n", LOG: "- Pinned every job to wren-2.\n"})
    result = dream(repo, proposal)
    assert (result.changes, [suggestion.path for suggestion in result.suggestions]) == ((), [path])


def test_a_record_is_not_audited_or_changed(repo):
    runs = "# Jobs\n\n## 2026-01-05\n\n- The digest is written by lark-1.\n"
    repo.commit("2026-02-10", {"memory/jobs.md": runs, LOG: "- Pinned every job to wren-2.\n"})
    assert "LINES TO AUDIT\n" not in Workspace(repo.root).brief()
    result = dream(repo, mend("digest is written by", "lark-1", "wren-2", PINNED, "memory/jobs.md"))
    assert (result.changes, result.suggestions, len(result.dropped)) == ((), (), 1)


def test_check_and_recall_read_a_verdict_before_the_dream_is_merged(jobs):
    assert (outdated_lines(jobs), jobs.top("who writes the digest")["path"]) == ([], "MEMORY.md")
    dream(jobs, DIGEST, dry_run=True)
    assert outdated_lines(jobs) == [5]
    assert [hit["text"] for hit in jobs.hits("who writes the digest")] == ["Pinned every job to wren-2."]
    assert list(jobs.withheld("who writes the digest").values()) == ["superseded"]


def test_a_likely_verdict_hides_nothing(jobs):
    dream(jobs, DIGEST | {"certainty": "likely"})
    assert (outdated_lines(jobs), jobs.top("who writes the digest")["path"]) == ([], "MEMORY.md")


@pytest.mark.parametrize("how", ["confirm", "pin", "refuse", "delete the evidence"])
def test_the_owner_overrules_a_verdict(jobs, how):
    entry = jobs.top("who writes the digest")["id"]
    [change] = dream(jobs, DIGEST).changes
    if how == "refuse":
        jobs.run("review", "--refuse", change.id)
    elif how == "delete the evidence":
        jobs.commit("2026-02-11", {LOG: "- Lunch was late.\n"})
    else:
        jobs.run(how, entry)
    assert (outdated_lines(jobs), jobs.top("who writes the digest")["id"]) == ([], entry)
    assert jobs.dream() == []


def test_a_model_takes_back_its_mend_on_later_news(jobs):
    [change] = dream(jobs, DIGEST).changes
    jobs.commit("2026-02-12", {"memory/2026-02-12.md": "- Put the digest back on lark-1.\n"})
    briefs = []
    veto = answer({"op": "veto", "text": [change.id], "reason": "It was put back."})
    result = Workspace(jobs.root).dream(model=lambda brief: briefs.append(brief) or veto)
    assert f"{change.id}| supersede in MEMORY.md" in briefs[0]
    assert (result.changes, outdated_lines(jobs), jobs.dream()) == ((), [], [])


@pytest.fixture
def ruled(repo):
    """A memory in which the rules want to replace a value."""
    repo.commit("2026-02-01", {"MEMORY.md": "## Mailer\n\n- Port: 25\n"})
    repo.commit("2026-02-10", {LOG: "## Mailer\n\n- Port: 587\n"})
    return repo


def test_a_veto_stops_the_rules_in_dream_check_and_recall_until_new_evidence(ruled):
    [change] = ruled.json("dream", "--dry-run")["changes"]
    result = dream(ruled, {"op": "veto", "text": [change["id"]], "reason": "That was the test rig."})
    assert result.changes == ()
    assert result.dropped[0].reason == "the model vetoed it (That was the test rig)"
    assert (result.dropped[0].path, result.dropped[0].line) == ("MEMORY.md", 3)
    assert (ruled.dream(), outdated_lines(ruled)) == ([], [])
    assert "Port: 25" in [hit["text"] for hit in ruled.hits("mailer port")]

    ruled.commit("2026-02-20", {"memory/2026-02-20.md": "## Mailer\n\n- Port: 465\n"})
    assert [change["after"] for change in ruled.dream()] == ["- Port: 465"]


def test_silence_is_no_veto_and_a_change_is_reviewed_once(ruled):
    first = dream(ruled)
    assert ([change.after for change in first.changes], first.sent.reviewed) == (["- Port: 587"], 1)
    ruled.commit("2026-02-12", {"memory/2026-02-12.md": "- Lunch was late.\n"})
    assert dream(ruled).sent.reviewed == 0


def test_a_verdict_with_a_field_of_the_wrong_type_costs_a_warning(jobs):
    dream(jobs, DIGEST)
    file = jobs.root / ".git/memgit/verdicts.json"
    stored = json.loads(file.read_text())
    stored["verdicts"][0]["old_value"] = 7
    file.write_text(json.dumps(stored))
    assert "verdicts.json" in jobs.run("recall", "who writes the digest").stderr


def test_a_damaged_record_of_verdicts_costs_a_warning(jobs):
    dream(jobs, DIGEST)
    (jobs.root / ".git/memgit/verdicts.json").write_text('{"format": 1, "verdicts": [{}]}')
    result = jobs.run("recall", "who writes the digest")
    assert "verdicts.json" in result.stderr
    assert "lark-1" in result.stdout
