"""An agent that only does what each reply tells it to."""

import asyncio
import json
import re

import pytest
from mcp import Client

from memgit import Workspace
from memgit.agents import chat
from memgit.dream import stepwise
from tests.agents.test_mcp import call, server_in
from tests.dream.dreamer.stand_in import FACT, LOG, MEMORY, answer, mend, place, promote
from tests.scratch import set_day

MOVED = [place("the Kestrel backup lands on the cellar drive")]
CLUMSY = mend("Kestrel backup goes to", "attic drive", "cellar drive drive", MOVED, certainty="likely")
CLEAN = mend("Kestrel backup goes to", "attic", "cellar", MOVED)


@pytest.fixture
def repo(repo):
    repo.commit("2026-02-01", MEMORY)
    repo.commit("2026-02-10", LOG)
    set_day("2026-02-11")
    return repo


def model(prompt):
    if '"op": "teach"' in prompt and (row := re.search(r"(\d+)\| Tomas signs", prompt)):
        return answer({"op": "teach", "text": [f"{row[1]}| Who handles the landlord paperwork?"]})
    if "# Job: proofread" in prompt:
        return answer(CLEAN)
    return answer(*[CLUMSY, promote()] * ("# Job: mine" in prompt))


def body(page):
    return page.rstrip().partition("\n")[2].rpartition("\n")[0]


def whole_prompt(repo, page):
    """Its name and its text."""
    text = body(page)
    while more := re.search(r"Next: run `memgit (chat --page \d+)`", page):
        page = repo.run(*more[1].split()).stdout
        text += "\n" + body(page)
    return re.search(r"--answer (\w+)", page)[1], text


def answer_one(repo, page):
    name, text = whole_prompt(repo, page)
    return repo.run("chat", "--answer", name, stdin=model(text)).stdout


def finish(repo, page):
    """The prompts that were still asked, and the last reply."""
    prompts = []
    while page.startswith("[Prompt"):
        prompts.append(whole_prompt(repo, page)[1])
        page = answer_one(repo, page)
    return prompts, page


def waiting(repo):
    return {change["op"]: change for change in repo.json("review", "--list")["changes"]}


def words(texts):
    return [text.split() for text in texts]


def test_it_asks_and_finds_what_a_dream_with_a_model_does(repo, tmp_path, monkeypatch):
    monkeypatch.setattr(chat, "PAGE_BYTES", 2_000)
    asked = []
    twin = Workspace(repo.clone(tmp_path / "twin").root)
    expected = twin.dream(model=lambda prompt: asked.append(prompt) or model(prompt))
    prompts, ending = finish(repo, repo.run("chat").stdout)
    assert len(asked) > 1
    assert words(prompts) == words(asked)
    assert repo.git("rev-parse", "memgit/dream").strip() == expected.commit
    assert waiting(repo)["supersede"]["after"].endswith("goes to the cellar drive.")
    assert "the agent in this chat" in ending
    assert repo.git("status", "--porcelain") == ""
    assert finish(repo, repo.run("chat").stdout)[0] == []


def test_it_resumes_after_midnight_and_a_commit(repo):
    second = answer_one(repo, repo.run("chat").stdout)
    repo.commit("2026-02-12", {"memory/2026-02-12.md": "# 2026-02-12\n\n- Swept the yard.\n"})
    assert repo.run("chat").stdout == second
    finish(repo, second)
    assert waiting(repo).keys() >= {"supersede", "promote"}
    assert "Swept the yard" in "".join(finish(repo, repo.run("chat").stdout)[0])


def test_resuming_does_not_plan_again_but_wants_every_page_read_again(repo, monkeypatch):
    monkeypatch.setattr(chat, "PAGE_BYTES", 2_000)
    first = repo.run("chat").stdout
    name, _ = whole_prompt(repo, first)
    monkeypatch.delattr(stepwise, "plan_dream")
    assert repo.run("chat").stdout == first
    assert "--page 2" in repo.run("chat", "--answer", name, stdin=answer(), exit_code=2).stderr


def test_a_commit_before_the_first_answer_is_taken_in(repo):
    repo.write({"memory/2026-02-11.md": "# 2026-02-11\n\n- Swept the yard.\n"})
    assert "missed changes" in repo.run("chat").stderr
    repo.commit("2026-02-11")
    assert "Swept the yard" in repo.run("chat").stdout


@pytest.mark.parametrize("has_committed", [False, True])
def test_a_file_that_the_config_has_excluded_since_is_not_shown(repo, has_committed):
    answer_one(repo, repo.run("chat").stdout)
    if has_committed:
        repo.commit("2026-02-11")
    repo.write({".memgit.yaml": "paths: {ignore: [memory/2026-02-10.md]}\n"})
    resumed = repo.run("chat")
    assert "asked again" in resumed.stderr
    assert "cellar" not in "".join(finish(repo, resumed.stdout)[0])


def test_stopping_keeps_the_answers_and_leaves_the_rest_unjudged(repo):
    repo.run("chat")
    repo.run("chat", "--stop")
    first = repo.run("chat").stdout
    assert "# Job: audit" in first
    answer_one(repo, first)
    assert "The dream is done" in repo.run("chat", "--stop").stdout
    assert FACT in waiting(repo)["promote"]["after"]


def test_an_answer_needs_every_page_read(repo, monkeypatch):
    monkeypatch.setattr(chat, "PAGE_BYTES", 2_000)
    name = re.search(r"named (\w+)", repo.run("chat").stdout)[1]
    assert "--page 2" in repo.run("chat", "--answer", name, stdin=answer(), exit_code=2).stderr
    assert "no page 99" in repo.run("chat", "--page", "99", exit_code=2).stderr


@pytest.mark.parametrize("bad", ["", "Nothing to do.", answer(CLEAN, promote())[:-30], '{"proposals": 3}'])
def test_a_bad_answer_is_asked_for_again(repo, bad):
    name, text = whole_prompt(repo, repo.run("chat").stdout)
    assert "send it again" in repo.run("chat", "--answer", name, stdin=bad, exit_code=2).stderr
    assert repo.run("chat", "--answer", name, stdin=f"```json\n{model(text)}\n```").stdout.startswith(
        "[Prompt 2"
    )


def test_an_answer_that_is_sent_twice_does_not_answer_the_next_prompt(repo):
    name, text = whole_prompt(repo, repo.run("chat").stdout)
    second = repo.run("chat", "--answer", name, stdin=model(text)).stdout
    assert "may have one already" in repo.run("chat", "--answer", name, stdin=model(text), exit_code=2).stderr
    assert repo.run("chat").stdout == second


@pytest.mark.parametrize("damage", ["{torn", "[]", '{"base": "x"}'])
def test_a_damaged_record_starts_the_dream_again(repo, damage):
    repo.write({".git/memgit/sitting.json": damage})
    result = repo.run("chat")
    assert ("damaged" in result.stderr, result.stdout[:9]) == (True, "[Prompt 1")


def test_pages_are_measured_in_bytes_and_lose_nothing(repo, monkeypatch):
    monkeypatch.setattr(chat, "PAGE_BYTES", 1_000)
    line = "窑炉冷却需要一整夜。" * 60
    repo.commit("2026-02-11", {"MEMORY.md": f"- {line}\n"})
    count = int(re.search(r"page 1 of (\d+)", repo.run("chat").stdout)[1])
    pages = [body(repo.run("chat", "--page", str(page + 1)).stdout) for page in range(count)]
    assert max(len(page.encode()) for page in pages) <= 1_000
    assert line in "".join(pages)


def test_the_whole_loop_over_mcp(repo):
    async def session():
        async with Client(server_in(repo.root)) as client:

            async def text_of(tool, **arguments):
                return (await client.call_tool(tool, arguments)).content[0].text

            page = await text_of("dream")
            while name := re.search(r'prompt="(\w+)"', page):
                page = await text_of("dream", prompt=name[1], answer=json.loads(model(page)))
            listed = await text_of("review")
            assert repo.read("MEMORY.md") == MEMORY["MEMORY.md"]
            ids = dict(re.findall(r"(?m)^\d+\. (\w+) \S+ \((c\w+)", listed))
            reword, move = (
                [f"{ids['promote']} Kestrel's importer stalls past 500 rows."],
                [f"{ids['promote']} MEMORY.md#Limits"],
            )
            return listed, await text_of("decide", refuse=[ids["supersede"]], reword=reword, move=move)

    listed, decided = asyncio.run(session())
    assert "Evidence: memory/2026-02-10.md:7" in listed
    assert "Choices: accept, refuse, reword, move, never MEMORY.md or memory/2026-02-10.md" in listed
    assert "1 refused" in decided
    assert re.search(r"Limits\n+. Kestrel's importer stalls past 500 rows.", repo.read("MEMORY.md"))
    assert "attic" in repo.read("MEMORY.md")
    assert repo.git("grep", "landlord", "HEAD", "--", ".memgit/questions")


@pytest.mark.parametrize("arguments", [{}, {"all": True}, {"accept": ["all"]}, {"reword": ["c0123456789ab"]}])
def test_nothing_is_decided_without_naming_a_change(repo, arguments):
    finish(repo, repo.run("chat").stdout)
    head = repo.git("rev-parse", "HEAD")
    assert call(repo.root, "decide", **arguments).is_error
    assert repo.git("rev-parse", "HEAD") == head


def test_the_agent_hears_of_uncommitted_edits_before_it_asks_the_owner(repo):
    finish(repo, repo.run("chat").stdout)
    repo.write({"MEMORY.md": repo.read("MEMORY.md") + "* Kilns cool overnight.\n"})
    assert "warning: MEMORY.md has uncommitted changes" in call(repo.root, "review").content[0].text
