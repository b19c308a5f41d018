"""How much a night sends, in what order, and what a failure or a small model costs."""

import random
import re

import pytest

from memgit import Workspace
from memgit.judge.models import ModelError, TooLongError
from tests.dream.dreamer.stand_in import DAY, FACT, answer, mend, place, promote
from tests.scratch import set_day


def notes(seed, count):
    """Items of invented words."""
    rng = random.Random(seed)
    words = ["".join(rng.choices("bdgklmnprst", k=7)) + "o" for _ in range(8 * count)]
    return "".join(f"- {' '.join(words[n : n + 8])}\n" for n in range(0, len(words), 8))


class Listener:
    """A model that proposes nothing."""

    def __init__(self):
        self.briefs = []

    def __call__(self, brief):
        self.briefs.append(brief)
        return answer()

    def rows(self, title):
        parts = (brief.partition(f"\n# {title}")[2].partition("\n# ")[0] for brief in self.briefs)
        return [row for part in parts for row in re.findall(r"(?m)^[\d -]+\| - (.*)", part)]


def night(repo, **options):
    model = Listener()
    result = Workspace(repo.root).dream(model=model, **options)
    assert result.sent.characters == sum(map(len, model.briefs))
    return model, result


def test_the_first_night_and_later_ones_keep_their_budgets(repo):
    logs = {f"memory/2026-01-{day:02}.md": notes(day, 200) for day in range(1, 29)}
    repo.commit("2026-02-01", {"MEMORY.md": notes(0, 150), "memory/people.md": notes(99, 300)} | logs)

    model, first = night(repo)
    assert 300_000 < first.sent.characters <= 400_000
    assert model.rows("LINES TO AUDIT")[:150] == notes(0, 150).replace("- ", "").splitlines()
    assert notes(28, 200).replace("- ", "").splitlines()[0] in model.rows("LOGS TO MINE")
    assert first.sent.left > 0

    set_day("2026-02-02")
    quiet, result = night(repo)
    assert (quiet.briefs, result.sent.left) == ([], first.sent.left)

    repo.commit("2026-02-03", {"memory/2026-02-03.md": notes(50, 100)})
    later, result = night(repo)
    assert result.sent.characters <= 60_000
    assert set(later.rows("LOGS TO MINE")) >= set(notes(50, 100).replace("- ", "").splitlines())
    assert set(later.rows("LOGS TO MINE")).isdisjoint(model.rows("LOGS TO MINE"))
    assert result.sent.left < first.sent.left
    assert night(repo)[0].briefs == []


def test_a_stated_budget_works_through_what_is_left(home, server):
    home.commit("2026-02-11", {"memory/2026-01-05.md": notes(1, 200)})
    left = [home.json("dream", "--budget", "12000")["sent"]["left"] for _ in range(2)]
    assert left[0] > left[1] > 0
    assert [len(brief) <= 12_000 for brief in server.briefs] == [True, True]
    assert "6000 or more" in home.run("dream", "--budget", "10", exit_code=2).stderr


def test_an_entry_is_judged_again_only_when_it_changes_or_news_bears_on_it(repo):
    memory = (
        "## Kiln\n- The kiln fires on Mondays.\n## Van\n- The van is blue.\n## Shop\n- The shop sells pots.\n"
    )
    repo.commit("2026-02-01", {"MEMORY.md": memory})
    assert len(night(repo)[0].rows("LINES TO AUDIT")) == 3
    changed = {"MEMORY.md": memory.replace("blue", "green"), "memory/2026-02-05.md": "- Scrapped the kiln.\n"}
    repo.commit("2026-02-05", changed)
    assert night(repo)[0].rows("LINES TO AUDIT") == ["The kiln fires on Mondays.", "The van is green."]


def test_among_many_entries_alike_news_reopens_the_one_that_it_names(repo):
    shelves = "".join(f"## Room {n}\n- Shelf s{n} holds the glaze in crate-{n}.\n" for n in range(100))
    repo.commit("2026-02-01", {"MEMORY.md": shelves})
    night(repo)
    repo.commit("2026-02-05", {"memory/2026-02-05.md": "- Shelf s73 now holds the glaze in crate-900.\n"})
    audited = night(repo)[0].rows("LINES TO AUDIT")
    assert "Shelf s73 holds the glaze in crate-73." in audited
    assert len(audited) < 10


def test_a_refused_file_is_neither_audited_nor_mined(home):
    home.run("review", "--never", "MEMORY.md", "--never", DAY)
    model, result = night(home)
    assert (result.sent.audited, result.sent.mined, result.sent.taught) == (1, 0, 1)
    assert not any("Kestrel" in brief for brief in model.briefs)


def test_what_a_dream_wrote_is_no_news(home):
    cellar = mend("goes to the attic drive", "attic", "cellar", [place("lands on the cellar drive")])
    result = Workspace(home.root).dream(model=lambda _: answer(promote(), cellar))
    assert len(result.changes) == 2
    home.git("merge", "-q", "--squash", result.commit)
    home.commit("2026-02-12")
    model, result = night(home)
    assert (model.briefs, result.changes) == ([], ())


def test_the_same_memory_gives_the_same_prompts(home):
    assert night(home.clone(home.root.parent / "clone"))[0].briefs == night(home)[0].briefs


@pytest.mark.parametrize("failure", [RuntimeError("out of credit"), ModelError("it is down"), None])
def test_a_model_that_fails_costs_a_warning_and_loses_nothing(home, caplog, failure):
    def failing(_):
        if failure:
            raise failure

    result = Workspace(home.root).dream(model=failing)
    assert (result.sent.failed, result.sent.mined) == (1, 0)
    assert "went on without the model" in caplog.text
    assert FACT in Workspace(home.root).dream(model=lambda _: answer(promote())).changes[0].after


def test_answers_survive_a_later_prompt_that_is_interrupted(home):
    home.commit("2026-02-11", {"memory/2026-01-05.md": notes(1, 1200)})
    cellar = mend("goes to the attic drive", "attic", "cellar", [place("lands on the cellar drive")])
    answers = [answer(cellar)]

    def interrupted(_):
        if not answers:
            raise KeyboardInterrupt
        return answers.pop()

    with pytest.raises(KeyboardInterrupt):
        Workspace(home.root).dream(model=interrupted)
    model, result = night(home)
    assert "cellar" in result.changes[0].after
    assert (model.rows("LINES TO AUDIT"), len(model.rows("LOGS TO MINE"))) == ([], 1200)


@pytest.mark.parametrize("fits", [9_000, None])
def test_work_that_is_too_long_is_split_and_each_line_is_read_once(repo, fits):
    repo.commit("2026-02-01", {"MEMORY.md": notes(0, 60), "memory/2026-01-05.md": notes(1, 200)})
    model = Listener()

    def small(brief):
        if len(brief) > 9_000:
            raise TooLongError("it read only a part", fits=fits)
        return model(brief)

    sent = Workspace(repo.root).dream(model=small).sent
    assert (sent.failed, sent.left, sent.audited) == (0, 0, 60)
    assert sorted(model.rows("LOGS TO MINE")) == sorted(notes(1, 200).replace("- ", "").splitlines())


def test_an_answer_that_never_fits_marks_nothing_as_read(home):
    def cut_off(_):
        raise TooLongError("its answer was cut off")

    sent = Workspace(home.root).dream(model=cut_off).sent
    assert (sent.audited, sent.mined) == (0, 0)
    assert sent.prompts < 20
    assert night(home)[1].sent.left == 0


def test_the_dream_reports_what_it_sent_or_left_unexamined(home, server):
    unexamined = home.run("dream", "--agent", "none").stderr
    assert unexamined.startswith("No model has judged 9 entries and 1 log yet")
    assert (unexamined.count("\n"), "--agent" in unexamined, server.requests) == (1, True, [])

    report = home.run("dream").stderr
    sent = len(server.briefs[0]) + len(server.lessons[0])
    assert f"2 prompts, {sent:,} characters (budget 400,000). It audited 9 lines, mined 4" in report
    assert "Sent nothing" in home.run("dream").stderr
    assert home.run("dream", "--agent", "none").stderr == ""
