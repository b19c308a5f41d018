"""What looks like rot and is none, each beside the nearest case that is."""

import pytest

from memgit.language.secrets import redact
from tests.scratch import set_day

BOXES = "".join(f"- [ ] Glaze batch {letter}\n" for letter in "abcdefghijkl")
UUID = "3f2b8c1e-7a4d-4e9b-b6c2-91d05e7f48aa"


@pytest.mark.parametrize(
    ("path", "text", "count"),
    [
        ("MEMORY.md", "- [ ] Order clay in September", 0),
        ("MEMORY.md", "- [ ] Order clay for 4/30", 0),
        ("MEMORY.md", "- [ ] Order clay (Q3)", 0),
        ("MEMORY.md", "- [ ] Buy a second kiln in 2027", 0),
        ("MEMORY.md", "## 6 月\n- [ ] 订购陶土", 0),
        ("MEMORY.md", "- For the fair in late April:\n  - [ ] Order clay", 0),
        ("MEMORY.md", "- [ ] Eventually buy a second kiln", 0),
        ("MEMORY.md", "**Prerequisites:**\n- [ ] A second kiln", 0),
        ("memory/goals.md", "- [ ] Learn raku", 0),
        ("MEMORY.md", "## Blockers\n（無）", 0),
        ("memory/studio.md", f"## Firing\n{BOXES}", 0),
        ("MEMORY.md", "## Long term\n- [ ] Order clay", 0),
        ("MEMORY.md", "# MEMORY.md - Long-Term Memory\n## Studio\n- [ ] Order clay", 1),
        ("MEMORY.md", "- [ ] Send the December invoices", 1),
        ("MEMORY.md", "- [ ] Ask if we may fire at night", 1),
        ("MEMORY.md", "## February\n- [ ] Order clay", 1),
        ("memory/goals.md", "## Next steps\n- [ ] Order clay", 1),
        ("memory/studio.md", "## Firing\n- [ ] Order clay\n- [ ] Mend the shelf", 2),
        ("memory/studio.md", f"## To do\n{BOXES}", 1),
    ],
)
def test_only_work_for_now_goes_stale(repo, found, path, text, count):
    repo.commit("2026-01-10", {path: text})
    set_day("2026-03-20")
    assert len(found("stale")) == count


def test_one_finding_counts_a_stale_section(repo, found):
    repo.commit("2026-01-10", {"memory/todo.md": BOXES})
    set_day("2026-03-20")
    (finding,) = found("stale")
    assert "11 more in its section are stale too, up to line 12" in finding.message


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("## Options\n| Fair | Deadline |\n|---|---|\n| Braga | Mar 5 |", 0),
        ("- Braga fair, deadline Mar 5: rejected", 0),
        ("## Braga\n- Deadline: Mar 5\n- Status: withdrawn", 0),
        ("- The Braga form is due Mar 5\n  - Submitted by Ines", 0),
        ("- Braga's deadline: 2026-02-02", 0),
        ("## Braga\n- Deadline: Mar 5\n- Status: drafting\n## Faro\n- Status: withdrawn", 1),
    ],
)
def test_only_an_awaited_date_is_past_due(repo, found, text, count):
    repo.commit("2026-03-01", {"memory/fairs.md": text})
    set_day("2026-03-10")
    assert len(found("past-due")) == count


POINTER = "- Curves are in `kiln/ramp/curve.py`, see `fit_curve`.\n"
LOSS = "- All of `kiln/ramp/` proved needless and so, in the spring, got removed.\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "count"),
    [
        ("memory/kiln.md", POINTER, POINTER + LOSS, 0),
        ("memory/kiln.md", POINTER, f"> **Resolved.** Kept for reference.\n\n{POINTER}", 0),
        ("memory/kiln.md", "- Wrote `fit_curve` in `kiln/ramp/curve.py`.\n", None, 0),
        ("memory/kiln.md", "- The trial of 2026-02-20 ran `fit_curve` of `kiln/ramp/curve.py`.\n", None, 0),
        ("memory/kiln.md", "- Stored in `kiln/ramp/curve.py`, as `fit_curve`.\n", None, 1),
        ("memory/kiln.md", "- `fit_curve` in `kiln/ramp/curve.py` skips archived firings.\n", None, 1),
        ("memory/kiln.md", POINTER, POINTER + "- We removed the shelf.\n", 1),
        ("MEMORY.md", POINTER, POINTER + LOSS, 1),
    ],
)
def test_a_note_that_tells_history_misleads_nobody(repo, found, path, before, after, count):
    repo.commit("2026-03-01", {path: before, "kiln/ramp/curve.py": "def fit_curve(): ...\n"})
    repo.commit("2026-03-05", {path: after or before, "kiln/ramp/curve.py": None})
    assert len([f for f in found("dead-reference") if "curve.py" in f.message]) == count
    assert len(found("drift")) == count


@pytest.mark.parametrize(
    ("code", "count"),
    [("function send() {\n  const chatId = 1\n}\n", 0), ("export const chatId = 1\n", 1)],
)
def test_a_local_variable_is_not_what_memory_names(repo, found, code, count):
    repo.commit("2026-03-01", {"AGENTS.md": "- Pass `chatId` to the tool.\n", "web/a.ts": code})
    repo.commit("2026-03-02", {"web/a.ts": "\n"})
    assert len(found("drift")) == count


@pytest.mark.parametrize(
    ("path", "lines", "beside", "count"),
    [
        ("CLAUDE.md", 2000, {}, 0),
        ("CLAUDE.md", 2000, {".memgit.yaml": "budgets:\n  CLAUDE.md: {characters: 20000}\n"}, 1),
        ("AGENTS.md", 1200, {}, 0),
        ("AGENTS.md", 2000, {}, 1),
        ("AGENTS.md", 1200, {"SOUL.md": "Be brief.\n"}, 1),
    ],
)
def test_the_budget_is_that_of_the_agent_in_use(repo, found, path, lines, beside, count):
    repo.commit("2026-03-01", {path: "".join(f"- Shelf {n:04} is full\n" for n in range(lines)), **beside})
    assert len(found("over-budget")) == count


@pytest.mark.parametrize(
    ("path", "mark", "kept", "count"),
    [
        ("memory/briefings/2026-03-01.md", "", 6, 0),
        ("memory/2026-03-01.md", "", 6, 1),
        ("memory-bank/activeContext.md", "", 1, 0),
        ("memory/tasks.md", "[ ] ", 1, 1),
    ],
)
def test_reports_and_statuses_are_written_anew(repo, found, path, mark, kept, count):
    repo.commit("2026-03-01", {path: "".join(f"- {mark}Glaze batch {n} by hand\n" for n in range(6))})
    repo.commit("2026-03-02", {path: "".join(f"- Courier {n + 10} came late\n" for n in range(kept))})
    assert len(found("wipe")) == count


@pytest.mark.parametrize(
    "text",
    [
        "| Key | Paper |\n|---|---|\n| `moreira2024glazes` | On glazes |",
        f"Prices: the key is `{UUID}` (the currency's UUID)",
        "Logins:\n- Docs: docs.example.com/aB3dE5gH7jK9\n- Team: studio/billing-v2",
        "Password: Passwortmanager",
    ],
)
def test_names_of_data_are_no_secret(text):
    assert redact(text) == text


@pytest.mark.parametrize(
    ("frame", "value"),
    [
        ("Mailer key: {}", UUID),
        ("API key (a UUID): {}", UUID),
        ("- Password: {}\n- Host: kiln", "ottersglazeteapots"),
        (
            "- **Shop credentials, new:**\n  - Test: ines.m/{0}, taro/{0}\n  - Live: ines.m/{0}",
            "qT7vLx2RkP9wZb",
        ),
    ],
)
def test_secrets_that_look_like_them(frame, value):
    assert redact(frame.format(value)) == frame.format("[secret]")
