import os
import shutil
import subprocess
from datetime import date

import pytest

from memgit.health.page import age_against_citations, daily_sizes, decay_curves, size_over_history
from memgit.health.report import status
from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository
from tests.rendering import Page

HOSTILE = [
    "</script><script>document.title = 'broken'</script> first",
    '"><img src=x onerror="document.title = 1"> second',
    "</title></svg></td></table><h1>third</h1>",
    "{{ 7 * 7 }} {% raw %} &lt;b&gt; [fourth](javascript:void(0))",
]
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
QUIET = (
    "--disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update"
)


def parsed(html):
    page = Page()
    page.feed(html)
    return page


def memory_of(repo):
    return Memory(open_listing(Repository.open(repo.root)))


def test_hostile_text_stays_text(repo):
    repo.commit("2026-01-01", {"memory/plain.md": "".join(f"- Plain fact {n}\n" for n in range(4))})
    plain = parsed(repo.run("status", "--html").stdout)
    repo.commit(
        "2026-01-01", {"memory/plain.md": None, "memory/<img>.md": "".join(f"- {t}\n" for t in HOSTILE)}
    )
    hostile = parsed(repo.run("status", "--html").stdout)

    assert hostile.tags == plain.tags
    assert all(text in hostile.text for text in (*HOSTILE, "memory/<img>.md"))


def test_the_page_loads_nothing(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- A fact\n"})
    html = repo.run("status", "--html").stdout
    assert "default-src 'none'" in html
    assert not [sign for sign in ("src=", "href=", "url(", "@import", "://") if sign in html]


def test_the_page_goes_only_to_a_file_named_like_one(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- Café\n"})
    repo.run("status", "--html", "out/health.html")
    assert "Café" in repo.read("out/health.html")
    repo.run("status", "--html", "MEMORY.md", exit_code=2)
    assert repo.read("MEMORY.md") == "- Café\n"


def test_growth_follows_each_kind_to_the_working_tree(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "a" * 10, "tool.py": "b" * 999})
    repo.commit("2026-01-01", {"MEMORY.md": "a" * 30})
    repo.commit("2026-01-02", {"MEMORY.md": "a" * 20, "memory/2026-01-02.md": "c" * 5})
    repo.commit("2026-01-03", {"memory/2026-01-02.md": None})
    repo.commit("2026-01-04")
    repo.write({"MEMORY.md": "a" * 50})

    sizes = {
        day.day: (kinds[Kind.STABLE], kinds[Kind.LOG]) for day, kinds in daily_sizes(memory_of(repo)).items()
    }
    assert sizes == {1: (30, 0), 2: (20, 5), 3: (20, 0), 4: (50, 0)}


def test_sizes_are_stacked():
    empty = dict.fromkeys(Kind, 0)
    sizes = {
        date(2026, 1, 1): empty | {Kind.STABLE: 1000},
        date(2026, 1, 2): empty | {Kind.STABLE: 1000, Kind.LOG: 3000},
    }
    areas = dict(size_over_history(sizes).areas)
    assert areas[Kind.STABLE] == "0,100 0,75 50,75 50,75 100,75 100,100"
    assert areas[Kind.LOG] == "0,100 0,75 50,75 50,0 100,0 100,100"


def test_a_dot_stands_at_its_age_and_citations(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- The east hive holds a queen\n- Tea at four\n- Rain barrel\n"})
    repo.run("cite", repo.top("east hive queen")["id"])
    repo.commit("2026-01-21")
    pair, cited = age_against_citations(status(memory_of(repo)).entries).dots
    assert (pair.x, pair.y, cited.x, cited.y) == (100, 100, 100, 75)
    assert pair.radius > cited.radius


def test_the_curves_end_on_their_floors():
    ends = {kind: line.split()[-1] for kind, line in decay_curves(Config()).lines}
    assert (ends[Kind.INSTRUCTION], ends[Kind.LOG]) == ("100,0", "100,30")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_search_works_in_a_browser(repo, tmp_path):
    facts = [*(f"Plain fact {n}" for n in range(40)), "The CAFÉ opens at nine", *HOSTILE]
    repo.commit("2026-01-01", {"MEMORY.md": "".join(f"- {fact}\n" for fact in facts)})
    # The page's policy admits no script of the test's, so the search box starts out filled.
    page = tmp_path / "page.html"
    page.write_text(
        repo.run("status", "--html").stdout.replace("<input", '<input value="nine cafe"'), "utf-8"
    )
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    flags = [*QUIET.split(), "--disable-sync", *as_root, f"--user-data-dir={tmp_path}/profile"]
    command = [CHROMIUM, "--headless", *flags, "--dump-dom", page.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120).stdout

    table = parsed(dom[dom.index('<table id="entries"') : dom.index("<noscript>")])
    assert table.tags.count("tr") == 2
    assert "The CAFÉ opens at nine" in table.text
    assert "1 of 1" in table.text
    assert "<title>repo: memory health</title>" in dom
