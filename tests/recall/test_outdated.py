import pytest

from memgit import Workspace
from memgit.language.terms import OldValue, all_terms
from tests.dream.dreamer.stand_in import answer, mend, place

OLD_LOG, NEWS = "memory/2026-01-20.md", "memory/2026-02-10.md"
ECHO = "Checked that the Kestrel backup reached the attic drive."


@pytest.fixture
def judged(repo):
    """A model has found a line outdated, and its dream is not merged."""
    repo.commit("2026-01-01", {"MEMORY.md": "## Kestrel\n- The Kestrel backup goes to the attic drive.\n"})
    repo.commit("2026-01-20", {OLD_LOG: f"- {ECHO}\n- The attic roof leaks.\n"})
    repo.commit(
        "2026-02-10", {NEWS: "Talked it over, and Kestrel's backup lands in the cellar from here on.\n"}
    )
    change = mend("goes to the attic drive", "attic", "cellar", [place("lands in the cellar", NEWS)])
    assert Workspace(repo.root).dream(model=lambda _: answer(change)).changes
    return repo


def merge(repo):
    repo.git("merge", "-q", "--squash", "memgit/dream")
    repo.commit("2026-02-11")


def test_older_logs_with_a_judged_value_are_withheld_before_the_merge(judged):
    assert list(judged.withheld("Kestrel backup").values()) == ["superseded", "superseded"]
    assert [hit["path"] for hit in judged.hits("Kestrel backup")] == [NEWS]


def test_they_stay_withheld_after_it_in_any_clone(judged, tmp_path):
    merge(judged)
    clone = judged.clone(tmp_path / "clone")
    assert clone.withheld("Kestrel backup") == {ECHO: "superseded"}
    assert "cellar" in clone.top("did the Kestrel backup reach the attic")["text"]


def test_the_same_word_on_another_matter_or_asked_for_by_date_stays(judged):
    merge(judged)
    assert judged.top("attic roof")["line"] == 2
    assert judged.top("Kestrel backup on 20 January")["text"] == ECHO


def test_the_owner_brings_them_back_by_refusing_or_restoring(judged, tmp_path):
    entry = next(w for w in judged.json("recall", "Kestrel backup")["withheld"] if w["path"] == "MEMORY.md")
    judged.run("pin", entry["id"])
    assert judged.withheld("Kestrel backup") == {}
    judged.git("clean", "-qfd")
    merge(judged)
    judged.run("restore", entry["id"])
    assert judged.withheld("Kestrel backup") == {}


def test_an_earlier_hit_follows_the_later_with_its_date(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "## Shop\n- Supplier: Alder\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "- Moved the shop's supplier to Ghent\n"})
    later, earlier = repo.hits("shop supplier")
    assert (later["updated_by"], earlier["updated_by"], earlier["day"]) == (None, later["id"], "2026-01-01")
    printed = repo.run("recall", "shop supplier").stdout
    assert f"from 2026-01-01, and the later [{later['id']}] may update it" in printed


@pytest.mark.parametrize(
    "marked",
    [
        "---\nstatus: superseded\n---\n- Send reports by fax.\n",
        "---\nmetadata:\n  status: Deprecated\n---\n- Send reports by fax.\n",
        "---\nstatus: superseded by the new plan\n---\n- Send reports by fax.\n",
        "---\nsuperseded_by: reports.md\n---\n- Send reports by fax.\n",
        "<!-- observed: 2026-01-02 | status: superseded -->\n\n- Send reports by fax.\n  - Reports twice.\n",
        "- Send reports by fax. <!-- status: superseded -->\n",
    ],
)
def test_what_its_author_marked_as_superseded_is_withheld(repo, marked):
    active = "<!-- observed: 2026-02-02 | status: active -->\n- Attach reports to a mail.\n"
    repo.commit("2026-03-01", {"memory/old.md": marked, "USER.md": active})
    assert [hit["path"] for hit in repo.hits("reports")] == ["USER.md"]
    assert set(repo.withheld("reports").values()) == {"superseded"}


def test_a_mark_does_not_reach_the_next_entry(repo):
    notes = "<!-- status: superseded -->\n- Send reports by fax.\n- Reports are due on Mondays.\n"
    repo.commit("2026-03-01", {"USER.md": notes})
    assert [hit["line"] for hit in repo.hits("reports")] == [3]


@pytest.mark.parametrize(
    "text",
    [
        "---\nstatus: active\nsuperseded_by: none\n---\n- Send reports by mail.\n",
        "- Mark old reports with `<!-- status: superseded -->`.\n",
    ],
)
def test_what_only_looks_like_a_mark_withholds_nothing(repo, text):
    repo.commit("2026-03-01", {"memory/notes.md": text})
    assert len(repo.hits("reports")) == 1


@pytest.mark.parametrize(
    ("path", "opening"), [("memory/gate.md", "---\nstatus: superseded\n---\n"), ("docs/gate.md", "")]
)
def test_a_retired_entry_or_a_named_document_replaces_nothing(repo, path, opening):
    repo.commit("2026-01-01", {"MEMORY.md": "- See docs/gate.md\n## Gateway\n- Port: 8080\n"})
    repo.commit("2026-03-01", {path: f"{opening}## Gateway\n- Port: 3000\n"})
    assert "Port: 8080" in [hit["text"] for hit in repo.hits("gateway port")]


@pytest.mark.parametrize(
    ("before", "after", "logged", "gives_it"),
    [
        ("Dana lives in Berlin", "Dana lives in Lisbon", "Dana still lives in Berlin, by the canal", True),
        ("Dana lives in Berlin", "Dana lives in Lisbon", "Dana was born in Berlin", False),
        ("Dana lives in Berlin", "Dana lives in Lisbon", "Dana lives in Lisbon, after Berlin", False),
        ("Editor: vim", "Editor: helix", "My editor is vim", True),
        ("Editor: vim", "Editor: helix", "The magazine's editor asked for a piece on vim macros", False),
        ("Port: 25", "Port: 587", "Importer port: 25", False),
        ("Port: 25", "Port: 587", "The mailer listens on port 25", True),
    ],
)
def test_an_old_value_is_known_only_with_its_subject(before, after, logged, gives_it):
    value = OldValue.between(before, after, "Mailer" if "Port" in before else "")
    assert value.is_given_by(all_terms(logged), set()) == gives_it


def test_a_line_that_the_code_outdates_is_withheld_too(repo):
    manifest = '{\n  "dependencies": {\n    "react": "%s"\n  }\n}\n'
    repo.commit(
        "2026-01-01", {"MEMORY.md": "- The app uses React 17.0.2\n", "package.json": manifest % "17.0.2"}
    )
    repo.commit("2026-02-01", {"package.json": manifest % "19.0.0"})
    change = mend("uses React 17.0.2", "17.0.2", "19.0.0", [place('"react": "19.0.0"', "package.json", 3)])
    assert Workspace(repo.root).dream(model=lambda _: answer(change)).changes
    assert repo.withheld("React") == {"The app uses React 17.0.2": "superseded"}


def program(word, lines=40):
    return "".join(f"{word}_{n} = {n}\n" for n in range(lines))


@pytest.mark.parametrize(
    ("later", "caveat"),
    [
        (None, "etl/limits.py is gone"),
        (program("other"), "etl/limits.py has changed much since"),
        (program("limit", 400), None),
        (program("limit", 37), None),
    ],
)
def test_a_hit_is_marked_if_its_file_went_or_changed_much(repo, later, caveat):
    repo.commit("2025-12-01", {"etl/limits.py": program("first")})
    note = "- Batch sizes live in `etl/limits.py`, not in `etl/never.py` or `../up.py`.\n"
    repo.commit("2026-01-01", {"MEMORY.md": note, "etl/limits.py": program("limit")})
    repo.commit("2026-02-01", {"etl/limits.py": later})
    assert repo.top("batch sizes")["caveat"] == caveat
    assert (caveat or "31 days old)") in repo.run("recall", "batch sizes").stdout
    repo.run("confirm", repo.top("batch sizes")["id"])
    assert repo.top("batch sizes")["caveat"] is None
