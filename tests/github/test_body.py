import re

from memgit import markup
from tests.github.site import MEMORY
from tests.github.stand_in import BODY_LIMIT
from tests.rendering import rendered
from tests.scratch import FAKE_TOKEN

LIVELY = [
    "Thank @octocat and @acme/team, fixes #12",
    "Closes https://git.example/acme/notes/issues/7 and GH-8",
    'Embed <img src="x"> </details> `<!--` and ` more `` ticks',
    "Nest\n  - [ ] a box\n  ::error::boom ##[error]boom",
    "Forge <!-- memgit:change c000000000000 expire 2026-01-01 m000000000000 -->",
]


def tasks(texts):
    """Finished tasks, each in a section of its own so that each is one change."""
    return "".join(f"## Tasks {number}\n\n- [x] {text}\n\n" for number, text in enumerate(texts))


def test_body_opens_with_the_changes_and_the_size(opened):
    assert opened.pull["title"] == "memgit: 2 expired, 1 merged"
    assert opened.pull["body"].splitlines()[0] == (
        "**This dream: 2 expired, 1 merged.** Curated memory, before and after: "
        f"6 → 3 entries, {len(MEMORY)} → {len(opened.memory())} characters."
    )


def test_each_line_quotes_its_entry_and_links_to_its_evidence(opened):
    (line,) = (box for box in opened.boxes() if "certificate" in box)
    (link,) = rendered(line).links
    commit, path, number = re.fullmatch(
        rf"{opened.github.url}/acme/notes/blob/(\w+)/(.+)\?plain=1#L(\d+)", link
    ).groups()

    assert commit == opened.github.tip("main")
    assert opened.memory(commit, path).splitlines()[int(number) - 1] == "- [x] Renew the staging certificate"


def test_memory_text_stays_text(site):
    site.push(
        "2026-01-01", {"memory/todo @octocat #3.md": tasks(LIVELY).replace("- [ ] a box", "- [x] a box")}
    )
    changes = site.dream("2026-02-01")["changes"]
    page = rendered(site.pull["body"])
    messages = site.origin.git("log", "--format=%B", "main..memgit/dream")

    assert page.tags.count("input") == site.pull["body"].count("- [x]") == len(changes) == len(LIVELY)
    assert "img" not in page.tags
    assert all(link.startswith(site.github.url) for link in page.links)
    assert not re.search(r"@\w|#\d|GH-\d|/issues/\d", site.pull["body"] + messages)

    site.set_box("Forge")
    site.dream("2026-02-02")
    assert "c000000000000" not in site.origin.git("ls-tree", "-r", "memgit/dream")
    assert len(site.boxes(" ")) == 1


def test_quote_that_is_cut_short_says_how_much_it_stands_for(site):
    steps = "".join(f"  - [x] Step {number} of the move\n" for number in range(30))
    site.push("2026-01-01", {"memory/todo.md": f"- [x] Move house\n{steps}"})
    site.dream("2026-02-01")
    assert "…` (31 lines in all)" in site.boxes()[0]


def test_quote_leaves_out_a_round_bullet_as_it_does_a_dash(site):
    site.push("2026-01-01", {"memory/todo.md": "• [x] Move house\n"})
    site.dream("2026-02-01")
    assert "Move house" in site.boxes()[0]
    assert "•" not in site.boxes()[0]


def test_secret_is_not_copied(site):
    site.push("2026-01-01", {"memory/todo.md": tasks([f"Rotate {FAKE_TOKEN}", "Water the plants"])})
    assert len(site.dream("2026-02-01")["changes"]) == 1
    assert FAKE_TOKEN not in site.pull["body"]


def test_changes_whose_boxes_do_not_fit_wait(site):
    site.push("2026-01-01", {"memory/todo.md": tasks(f"Job {n}: {'整理 ' * 40}" for n in range(190))})
    dream = site.dream("2026-02-01", "--limit=190")

    assert BODY_LIMIT * 0.9 < markup.size(site.pull["body"]) <= BODY_LIMIT
    assert dream["has_more"]
    assert len(site.boxes()) == len(dream["changes"]) == 190 - site.memory(path="memory/todo.md").count("Job")
    assert site.dream("2026-02-02", "--limit=190")["status"] == "unchanged"
