"""The cache by blob changes no result, shows no text, and can be lost or damaged."""

import json
import os
import sys
import zlib
from base64 import b64decode
from contextlib import nullcontext

import pytest

from memgit import workers
from memgit.judge import preload
from memgit.memory import document
from memgit.memory.text import MAX_NESTING
from tests.scratch import set_day

PASSWORD = "vx7!Qorn42pl"
MEMORY = """# Memory

## Kiln
- Port: 8101
- Firmware: 2.4.0
- The schedule is in `docs/firing.md`
- Always wear gloves when unloading the kiln
- Always wear gloves when unloading the kiln

| glaze | cone |
|---|---|
| celadon | 10 |

## Tasks
- [ ] Order the cobalt oxide
- [ ] Renew the studio lease, due 2026-01-20
  - Ask Ines for the form
"""
NEWS = "## Kiln\n- Firmware: 3.0.1\n\n## Errands\n- Ordered the cobalt oxide\n"
LESSON = "- Lesson: always dry the greenware for a full week before the bisque firing\n"


@pytest.fixture
def studio(repo):
    draft = "# Draft: opening speech\n\nThank you all\nfor coming.\n\n> A quoted line\n"
    repo.commit(
        "2026-01-01", {"MEMORY.md": MEMORY, "memory/drafts/speech.md": draft, "docs/firing.md": "Slowly.\n"}
    )
    repo.commit("2026-01-05", {"memory/2026-01-05.md": NEWS + LESSON})
    repo.git("mv", "docs/firing.md", "docs/kiln.md")
    repo.commit("2026-01-06", {"memory/2026-01-06.md": f"- The router password is {PASSWORD}\n"})
    set_day("2026-02-20")
    return repo


def cache_file(repo):
    return repo.root / ".git/memgit/cache/blobs.json"


def results(repo):
    return repo.json("dream", "--dry-run"), repo.json("check", exit_code=1)


def cold_results(repo):
    cache_file(repo).unlink()
    return results(repo)


@pytest.fixture
def parsed(monkeypatch):
    """The first line of each file that is parsed."""
    first_lines, read_blocks = [], document.read_blocks
    monkeypatch.setattr(
        document, "read_blocks", lambda lines: first_lines.append(lines[0]) or read_blocks(lines)
    )
    return first_lines


def test_cold_and_warm_results_are_those_without_a_cache(studio, monkeypatch):
    cold, warm = results(studio), results(studio)
    monkeypatch.setattr(preload, "_caching", lambda _: nullcontext({}))

    assert cold == warm == results(studio)
    assert {change["op"] for change in cold[0]["changes"]} >= {
        "supersede",
        "expire",
        "merge",
        "repair",
        "promote",
    }
    rules = {finding["rule"] for finding in cold[1]["findings"]}
    assert rules >= {"secret", "superseded", "duplicate", "stale", "past-due", "dead-reference"}


def test_a_new_log_is_parsed_once_and_old_logs_and_drafts_not_at_all(studio, parsed):
    results(studio)
    studio.commit("2026-02-20", {"memory/2026-02-20.md": "- Swept the yard\n"})
    parsed.clear()

    results(studio)

    assert parsed.count("- Swept the yard") == 1
    assert {"## Kiln", "# Draft: opening speech"}.isdisjoint(parsed)


def test_an_edited_log_is_read_again(studio):
    before = results(studio)
    studio.commit("2026-02-20", {"memory/2026-01-05.md": NEWS.replace("3.0.1", "3.2.0")})

    after = results(studio)

    assert after != before
    assert after == cold_results(studio)


def test_the_same_bytes_under_another_name_are_read_again(studio):
    results(studio)
    studio.git("mv", "MEMORY.md", "memory/drafts/old-notes.md")
    studio.commit("2026-02-20")

    assert results(studio) == cold_results(studio)


@pytest.mark.parametrize("name", ["lexicon.txt", "language/reading.py", "model.json"])
def test_other_code_or_another_lexicon_reads_everything_again(
    studio, parsed, monkeypatch, tmp_path_factory, name
):
    package = tmp_path_factory.mktemp("package")
    (package / "language").mkdir()
    monkeypatch.setattr(preload, "_PACKAGE", package)
    monkeypatch.setattr(preload, "_code_digest", preload._code_digest.__wrapped__)
    (package / name).write_text("one")
    results(studio)
    (package / name).write_text("two")
    parsed.clear()

    results(studio)

    assert {"# Memory", "## Kiln"} <= set(parsed)


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: b"\xff\xfe\0" + data,
        lambda data: b"[1]",
        lambda data: json.dumps(dict.fromkeys(json.loads(data), 7)).encode(),
        lambda data: json.dumps({k: dict.fromkeys(v) for k, v in json.loads(data).items()}).encode(),
        lambda data: data.replace(b"A", b"z"),
    ],
)
def test_a_damaged_cache_changes_nothing_and_is_mended(studio, damage):
    expected, whole = results(studio), cache_file(studio).read_bytes()
    cache_file(studio).write_bytes(damage(whole))

    assert results(studio) == expected
    assert json.loads(cache_file(studio).read_bytes()) == json.loads(whole)


def test_a_cache_that_cannot_be_written_changes_nothing(studio):
    expected = results(studio)
    cache_file(studio).unlink()
    cache_file(studio).mkdir()

    assert results(studio) == expected


def test_nothing_is_kept_of_a_file_with_a_secret(studio):
    results(studio)
    stored = json.loads(cache_file(studio).read_bytes())
    text = b"".join(zlib.decompress(b64decode(value)) for own in stored.values() for value in own.values())

    assert b"opening speech" in text
    assert PASSWORD.lower().encode() not in text.lower()


@pytest.mark.parametrize("worker", ["works", "dies"])
def test_workers_give_what_one_process_does(studio, monkeypatch, worker):
    expected = results(studio)
    monkeypatch.setattr(preload, "is_worth_forking", lambda _: sys.platform == "linux")
    if worker == "dies":
        monkeypatch.setattr(workers, "_start", lambda _: os._exit(1))

    assert cold_results(studio) == expected
    assert results(studio) == expected


def test_what_was_read_of_a_deleted_file_is_dropped(studio):
    results(studio)
    studio.git("rm", "memory/drafts/speech.md")
    studio.commit("2026-02-20")

    results(studio)

    assert len(json.loads(cache_file(studio).read_bytes())) == 2


def test_a_file_past_a_limit_is_named_every_time(studio):
    nested = "".join(f"{'  ' * depth}- Step {depth}\n" for depth in range(MAX_NESTING + 2))
    studio.commit("2026-02-20", {"memory/drafts/deep.md": nested})

    for _ in range(2):
        assert "memory/drafts/deep.md" in studio.run("dream", "--dry-run").stderr
