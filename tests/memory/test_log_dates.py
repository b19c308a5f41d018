from datetime import date

import pytest

from memgit.memory.config import Config
from memgit.memory.kinds import Kind
from memgit.memory.layout import Layout
from memgit.memory.log_dates import date_in_name, dates_in_names


def kind(name):
    return Layout(Config()).kind_of(f"memory/{name}.md")


@pytest.mark.parametrize(
    "name",
    [
        "2026-3-17",
        "20260317T0915",
        "17-03-2026",
        "17.3.2026-standup",
        "03_17_2026",
        "17032026",
        "17 March 2026",
        "Tuesday, March 17th, 2026",
        "17Mar2026",
        "2026-mar-17",
        "17 de marzo de 2026",
        "17-março-2026",
        "17-marc\u0327o-2026",
        "2026年3月17日",
        "２０２６年３月１７日の作業",
        "二〇二六年三月十七日",
        "2026/03/17",
        "2026/03-March/17",
        "2026-03-17/post",
        "2026-03-17/AGENTS",
        "2026-03-17/project_kiln",
        "2025-01-01/17-03-2026",
        "17 March 2026/drafts/post",
    ],
)
def test_a_day_is_read_in_any_usual_form(name):
    assert (kind(name), date_in_name(f"memory/{name}.md")) == (Kind.LOG, date(2026, 3, 17))


@pytest.mark.parametrize(
    ("name", "day"),
    [
        ("2026-W12", date(2026, 3, 16)),
        ("week-12-2026", date(2026, 3, 16)),
        ("2026年第12周", date(2026, 3, 16)),
        ("2026-Q2-review", date(2026, 4, 1)),
        ("2026-03", date(2026, 3, 1)),
        ("2026-03/notes", date(2026, 3, 1)),
        ("dezembro de 2025", date(2025, 12, 1)),
        ("26-03-17", None),
        ("Mar 17", None),
        ("3月17日", None),
        ("2025/taxes", None),
        ("2026-02-31", None),
    ],
)
def test_a_period_starts_on_its_first_day_and_a_vague_date_is_left_to_git(name, day):
    assert (kind(name), date_in_name(f"memory/{name}.md")) == (Kind.LOG, day)


@pytest.mark.parametrize(
    "name",
    ["goals-2026", "python-3.12", "v1.2.3", "marketing-2026", "port-2022-1", "project_q1_2026", "may"],
)
def test_other_numbers_make_no_log(name):
    assert kind(name) == Kind.STABLE


@pytest.mark.parametrize(
    ("neighbours", "committed", "day"),
    [
        (["28-02-2026.md"], date(2026, 3, 5), date(2026, 5, 3)),
        (["02-28-2026.md"], date(2026, 9, 1), date(2026, 3, 5)),
        ([], date(2026, 3, 6), date(2026, 3, 5)),
        ([], date(2026, 5, 4), date(2026, 5, 3)),
    ],
)
def test_day_and_month_are_told_apart_by_neighbours_or_else_the_commit(neighbours, committed, day):
    assert dates_in_names(["03-05-2026.md"], neighbours, committed) == {"03-05-2026.md": day}


def test_a_file_in_a_dated_folder_is_never_edited(repo):
    post = "## Kiln\n\n- Port: 25\n- [x] Order the cobalt glaze\n"
    repo.commit("2026-01-05", {"MEMORY.md": "# Memory\n", "memory/bank/5 Jan 2026/post.md": post})
    repo.run("cite", repo.top("cobalt glaze")["id"])
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Kiln\n\n- Port: 587\n"})
    assert [change["op"] for change in repo.dream()] == ["count"]
    assert repo.read("memory/bank/5 Jan 2026/post.md") == post
    assert repo.top("cobalt glaze")["citations"] == 1
