"""The promises, held on random memories."""

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from memgit.memory.document import Document
from memgit.memory.identity import normalise
from tests.scratch import FAKE_TOKEN, Scratch, set_day

LINES = [
    *("## Mailer", "## Importer", "## Next steps", "## Lessons", "", ""),
    *("- Port: 25", "- **Port:** 587", "- Port: 2525", "  - Owner: Inès", "- Owner: Taro"),
    *("- The kiln cools overnight.", "* The **kiln** cools overnight", "\nThe kiln cools overnight.\n"),
    *("- The retro is on Friday.", "- The retro is now on Monday.", "- Changed the port from 25 to 465"),
    *("- [x] Order the desks", "- [ ] Renew the lease", "- Renewed the lease", "- CSV export"),
    *("- Removed the CSV export", "- Decision: invoices always go out on Mondays.", "```\nmake all\n```"),
    *(
        "- Lesson: never deploy on Fridays.",
        "- Never deploy on Fridays.",
        "- The lease was signed yesterday.",
    ),
    *(f"- [x] Hand over {FAKE_TOKEN}", f"- Decision: always push with {FAKE_TOKEN}."),
]
DAYS = {
    "2026-01-01": ["MEMORY.md", "memory/2026-01-01.md"],
    "2026-02-01": ["memory/mailer.md", "memory/tasks.md", "memory/2026-02-01.md"],
    "2026-03-01": ["memory/2026-03-01.md"],
}
PATHS = [path for paths in DAYS.values() for path in paths]

saved = st.builds(
    lambda lines, newline, encoding: (
        ("\n".join(["# Notes", *lines, ""])).replace("\n", newline).encode(encoding)
    ),
    st.lists(st.sampled_from(LINES), min_size=2, max_size=9),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from(["utf-8", "utf-8-sig", "cp1252", "utf-16"]),
)


def body_lines(data):
    document = Document("f", data)
    return document.file.raw_lines[len(document.frontmatter.lines) :]


def texts(data):
    return {normalise(entry.text) for entry in Document("f", data).entries}


@settings(max_examples=40, phases=[Phase.generate])  # Shrinking would build hundreds of repositories.
@given(st.fixed_dictionaries(dict.fromkeys(PATHS, saved)))
def test_a_dream_keeps_its_promises(tmp_path_factory, files):
    repo = Scratch.init(tmp_path_factory.mktemp("promises") / "repo")
    for day, paths in DAYS.items():
        repo.commit(day, {path: files[path] for path in paths})
    set_day("2026-03-05")

    dream = repo.json("dream", "--limit", "1000")
    assert repo.git("status", "--porcelain") == ""
    changes = repo.dream("--limit", "1000")
    assert changes == dream["changes"]
    assert FAKE_TOKEN not in str(changes) + repo.git("log", "--all", "--format=%B")
    assert all(FAKE_TOKEN not in file.read_text() for file in repo.root.glob(".memgit/archive/*"))

    for path, before in files.items():
        after = (repo.root / path).read_bytes()
        edited = {line for c in changes if c["path"] == path for line in (c["before"] or "").split("\n")}
        lines = zip(Document("f", before).lines, body_lines(before), strict=True)
        remaining = iter(body_lines(after))
        assert all(raw in remaining for line, raw in lines if line and line not in edited)
        assert "2026" not in path or body_lines(after) == body_lines(before)

    assert repo.json("dream", "--dry-run")["changes"] == []

    removals = [change["id"] for change in changes if change["before"] and change["op"] != "repair"]
    if removals:
        repo.run("restore", *removals)
    for path, before in files.items():
        lost = texts(before) - texts((repo.root / path).read_bytes())
        assert all("yesterday" in text for text in lost)
