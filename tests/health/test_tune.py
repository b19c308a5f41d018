import math
import random
from datetime import UTC, date, datetime, timedelta
from itertools import count

import pytest

from memgit.memory.config import Curve, Decay
from memgit.memory.identity import entry_id
from memgit.memory.records import Event

START = date(2025, 1, 6)


def day(number):
    return START + timedelta(days=number)


def facts(numbers):
    return "# Memory\n\n" + "".join(f"- Shelf s{n} holds crate c{n}\n" for n in numbers)


def tasks(numbers):
    return "# Tasks\n\n" + "".join(f"- [ ] Label crate c{n} for dock d{n}\n" for n in numbers)


def live(repo, curve, *, path="MEMORY.md", render=facts, days=180, later=None):
    """Every third day, ten entries arrive. They last as `curve` says, or from day 110 as `later` does."""
    chance, numbers, born = random.Random(1), count(), {}
    for today in range(0, days, 3):
        law = later if later and today >= 110 else curve
        born = {n: b for n, b in born.items() if chance.random() < law.at(today - b) / law.at(today - b - 3)}
        born |= {next(numbers): today for _ in range(10)}
        repo.commit(day(today), {path: render(born)})


def cite(repo, curve, lines_on, *, days=120):
    """Every other day, 30 citations go to lines in proportion to `curve`. The inbox is then emptied."""
    chance, inbox = random.Random(2), {}
    for today in range(2, days, 2):
        files, born = lines_on(today)
        old = {text: curve.at(today - b) for text, b in born.items() if b < today}
        moment = datetime.combine(day(today), datetime.min.time(), UTC)
        cited = chance.choices([*old], [*old.values()], k=30) if old else []
        events = [Event(f"{today}-{n}", "cite", moment, entry_id(text)) for n, text in enumerate(cited)]
        emptied, inbox = dict.fromkeys(inbox), {event.path: event.as_bytes() for event in events}
        repo.commit(day(today), files | emptied | inbox)


def advice(repo, kind, *flags):
    return next(item for item in repo.json("tune", *flags)["kinds"] if item["kind"] == kind)


def endings(repo, kind="stable"):
    return {name: number for name, number in advice(repo, kind)["endings"].items() if number}


def test_recovers_a_known_curve_and_applies_it_once(repo):
    repo.write({".memgit.yaml": "# Ours\ndream:\n  limit: 5  # few\n"})
    live(repo, Curve(0.04, 0.4))
    assert "memgit tune --apply" in repo.run("tune").stdout
    assert repo.git("status", "--porcelain") == ""

    suggested = advice(repo, "stable", "--apply")["suggested"]

    assert suggested == {"rate": pytest.approx(0.04, rel=0.25), "floor": pytest.approx(0.4, abs=0.08)}
    assert repo.read(".memgit.yaml").startswith("# Ours\ndream:\n  limit: 5  # few\ndecay:\n  stable: {rate:")
    again = advice(repo, "stable")
    assert (again["verdict"], again["current"]) == ("keep", suggested)


def test_keeps_a_curve_that_is_right(repo):
    live(repo, Decay().stable)
    result = repo.json("tune", "--apply")
    assert (result["kinds"][0]["verdict"], result["written"]) == ("keep", None)
    assert not (repo.root / ".memgit.yaml").exists()


def test_refuses_a_curve_that_only_the_earlier_history_supports(repo):
    live(repo, Curve(0.05, 0.3), later=Decay().stable)
    stable = advice(repo, "stable")
    trial = stable["evidence"][0]["trial"]
    assert trial["fitted"]["floor"] < 0.5
    assert trial["gain"] < 0
    assert (stable["verdict"], stable["suggested"]) == ("keep", None)


def test_does_not_put_the_floor_at_zero_on_a_short_history(repo):
    live(repo, Curve(0.004, 0), days=90)
    fitted = advice(repo, "stable")["evidence"][0]["trial"]["fitted"]
    assert fitted["floor"] > 0.5
    assert Curve(**fitted).at(30) == pytest.approx(math.exp(-0.004 * 30), abs=0.04)


def test_abandoned_tasks_neither_slow_the_rate_nor_raise_the_floor(repo):
    live(repo, Curve(0.2, 0.3), path="memory/tasks.md", render=tasks, days=120)
    assert advice(repo, "operational")["suggested"] == {"rate": pytest.approx(0.2, rel=0.2), "floor": 0}


def test_a_few_quick_tasks_do_not_set_the_rate_for_many_that_linger(repo):
    live(repo, Curve(0.4, 0.7), path="memory/tasks.md", render=tasks, days=120)
    assert advice(repo, "operational")["verdict"] == "lingering"


def test_recovers_the_logs_curve_from_citations_that_left_the_inbox(repo):
    born = {}

    def log(today):
        lines = [f"Van v{today} took crate c{n}" for n in range(40)]
        born.update(dict.fromkeys(lines, today))
        return {f"memory/{day(today)}.md": "".join(f"- {line}\n" for line in lines)}, born

    cite(repo, Curve(0.15, 0.1), log)
    suggested = advice(repo, "log")["suggested"]
    assert suggested == {"rate": pytest.approx(0.15, rel=0.25), "floor": pytest.approx(0.1, abs=0.04)}


def test_citations_of_old_entries_overrule_short_lifetimes(repo):
    chance, numbers, born, law = random.Random(3), count(), {}, Curve(0.1, 0.2)

    def memory(today):
        for n, b in [*born.items()]:
            if chance.random() > law.at(today - b) / law.at(today - b - 2):
                del born[n]
        born.update({next(numbers): today for _ in range(10)})
        return {"MEMORY.md": facts(born)}, {f"Shelf s{n} holds crate c{n}": b for n, b in born.items()}

    cite(repo, Curve(0, 1), memory, days=80)
    stable = advice(repo, "stable")
    assert (stable["verdict"], stable["suggested"]) == ("conflict", None)


def test_says_when_there_is_too_little_data(repo):
    repo.write({"MEMORY.md": facts(range(5))})
    assert {item["verdict"] for item in repo.json("tune")["kinds"]} == {"too-little-data"}
    repo.commit(day(0))
    repo.commit(day(9), {"MEMORY.md": facts(range(3))})
    output = repo.run("tune", "--apply").stdout
    assert "too little data\n  Changes: 2\n" in output
    assert "A fit needs 30" in output
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    ("after", "ending"),
    [
        ("- The mailer sends through port 2626", "changed"),
        ("- The mailer no longer sends through port 2525", "changed"),
        ("- The mailer never sends through port 2525", "changed"),
        ("- ~~The mailer sends through port 2525~~", "changed"),
        ("- Lunch is at noon on Fridays", "changed"),
        ("- The mailer sends through port 2525 with TLS", "restated"),
        ("- Mailer sends via port 2525", "restated"),
        ("* The **mailer** sends through port `2525`.", None),
    ],
)
def test_an_edit_counts_only_if_it_changes_the_fact(repo, after, ending):
    repo.commit(day(0), {"MEMORY.md": "- The mailer sends through port 2525\n"})
    repo.commit(day(9), {"MEMORY.md": f"{after}\n"})
    assert endings(repo) == {"standing": 1} | ({ending: 1} if ending else {})


def test_ticking_a_task_ends_it(repo):
    repo.commit(day(0), {"memory/tasks.md": "- [ ] Label the crates for the north dock\n"})
    repo.commit(day(3), {"memory/tasks.md": "- [x] Label the crates for the north dock\n"})
    assert endings(repo, "operational") == {"changed": 1}


def test_moves_reverts_drafts_and_bulk_cuts_are_not_changes(repo):
    repo.commit(day(0), {"MEMORY.md": facts(range(40)), "memory/draft.md": facts(range(50, 53))})
    repo.commit(day(5), {"MEMORY.md": facts(range(36)), "memory/shelves.md": facts(range(36, 40))})
    repo.commit(day(9), {"MEMORY.md": facts(range(35)), "memory/draft.md": None})
    repo.commit(day(10), {"MEMORY.md": facts(range(36))})
    repo.commit(day(20), {"MEMORY.md": facts(range(16))})
    assert endings(repo) == {"standing": 20, "restated": 1, "bulk": 20}


def test_of_a_squashed_dream_only_superseding_counts(repo):
    memory = (
        "# Memory\n\n## Mailer\n\n- Port: 2525\n\n## Next steps\n\n- Label the crates for the north dock\n"
    )
    repo.commit(day(0), {"MEMORY.md": memory})
    repo.commit(day(90), {f"memory/{day(90)}.md": "## Mailer\n\n- Port: 2626\n"})
    assert {change["op"] for change in repo.dream()} == {"supersede", "expire"}
    assert endings(repo) == {"changed": 1, "standing": 1}
    assert endings(repo, "operational") == {"dream": 1}


def test_commit_dates_out_of_order_or_in_the_future_give_no_negative_age(repo):
    for number, size in [(5, 9), (2, 8), (4000, 7), (20, 6)]:
        repo.commit(day(number), {"MEMORY.md": facts(range(size))})
    assert endings(repo) == {"changed": 3, "standing": 6}
    assert advice(repo, "stable")["evidence"][0]["events"] == 1
