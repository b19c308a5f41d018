"""The loop in the real clients. Only scripts/test-clients.sh runs this, having cut off the network."""

import json
import os
import socket
import sys
from datetime import date, timedelta

import pytest

from memgit.templates import skills
from tests.clients.clients import CLIENTS, wait_for, write
from tests.clients.model import ScriptedModel, text_of

LOG = f"memory/{date.today() - timedelta(days=9)}.md"
FILES = {
    "MEMORY.md": """# Memory

## Studio

- The kiln is fired on Saturdays by Odile.
- Glazes are ordered from the Marten cooperative.
- Wheels are serviced at the Teasel workshop.
- The studio key hangs behind the fern.
""",
    LOG: "# Notes\n\nThe pug mill jammed again, and it stalls above 40 kilos of clay.\n",
    "src/main.py": "",
}
QUESTION = "When is the kiln fired?"
RULE = "Remember that bisque firings need a witness cone."
INSTRUCTIONS = ("When a hit shapes your answer", "A memory is a note from the past")
NOTES = "Notes from memory"

in_a_folder = pytest.mark.parametrize("client", ["claude-code", "codex", "gemini"], indirect=True)


@pytest.fixture(params=CLIENTS)
def client(request, tmp_path):
    assert [name for _, name in socket.if_nameindex()] == ["lo"], "Run scripts/test-clients.sh."
    write(program := tmp_path / "bin/memgit", f'#!/bin/sh\nexec "{sys.executable}" -P -m memgit "$@"\n')
    program.chmod(0o755)
    with ScriptedModel() as model:
        environment = {**os.environ, "PATH": f"{program.parent}:{os.environ['PATH']}"}
        client = CLIENTS[request.param](tmp_path, model, environment)
        write(client.home / ".gitconfig", "[user]\nname = Test\nemail = test@example.com\n")
        for path, text in FILES.items():
            write(client.repo / path, text)
        client.run("git", "init", "-q", "-b", "main")
        commit(client)
        yield client
        client.stop()
        model.shutdown()


def commit(client):
    client.run("git", "add", "-A")
    client.run("git", "commit", "-q", "--allow-empty", "-m", "Work")


def init(client, *flags):
    client.follow_steps(client.run("memgit", "init", "--agent", client.name, *flags))
    commit(client)


def top_hit(client, query, cwd=None):
    return json.loads(client.run("memgit", "recall", query, "--json", cwd=cwd))["hits"][0]


def kept_statements(client):
    files = (client.repo / ".git/memgit/statements").glob("*")
    return [json.loads(file.read_text())["text"] for file in files]


def ask_and_cite(client, *calls, cwd=None):
    """All arrives once before the reply, and a hook counts the reply's citation. Gives the last request."""
    hit = top_hit(client, QUESTION, cwd)
    first, last = client.converse(QUESTION, *calls, reply=f"On Saturdays [{hit['id']}].", cwd=cwd)
    once = (*INSTRUCTIONS, NOTES, f"[{hit['id']}]", "behind the fern")
    assert {text: first.count(text) for text in once} == dict.fromkeys(once, 1)
    assert all(name.split("/")[1] in first for name in skills())
    assert wait_for(lambda: top_hit(client, QUESTION, cwd)["citations"] > hit["citations"])
    return last


def use_the_tools(client, cwd=None):
    calls = (client.mcp("recall", query="glazes ordered"), client.shell('memgit recall "wheels serviced"'))
    last = ask_and_cite(client, *calls, cwd=cwd)
    assert top_hit(client, "glazes ordered")["id"] in last
    assert "Teasel" in last.partition(top_hit(client, "glazes ordered")["id"])[2]


def test_what_the_user_says_reaches_the_next_conversation(client):
    init(client)
    use_the_tools(client)
    resumed, _ = client.converse(RULE, resume=True)
    assert [resumed.count(text) for text in (*INSTRUCTIONS, "behind the fern")] == [1, 1, 1]
    assert wait_for(lambda: kept_statements(client)) == ["Bisque firings need a witness cone."]
    commit(client)
    client.run("memgit", "dream")
    client.run("git", "merge", "-q", "memgit/dream")
    assert "witness cone" in client.converse("Good morning.")[0]
    assert top_hit(client, QUESTION)["citations"] == 1


def test_the_plugin_leaves_init_only_the_rest(client):
    client.install_plugin()
    init(client)
    added = client.run("git", "show", "--format=", "--", ":!.github")
    assert not any(sign in added for sign in ("memgit hook", "index.js", "SKILL.md", '"mcp"'))
    use_the_tools(client)


def test_the_plugin_on_top_of_init_doubles_nothing(client):
    init(client)
    client.install_plugin()
    use_the_tools(client)


@in_a_folder
def test_the_plugin_needs_no_init_and_works_from_a_subfolder(client):
    client.install_plugin()
    ask_and_cite(client, cwd=client.repo / "src")
    assert client.converse(RULE, cwd=client.repo / "src", resume=True)[0].count("behind the fern") == 1
    assert wait_for(lambda: kept_statements(client)) == ["Bisque firings need a witness cone."]


@in_a_folder
def test_from_a_subfolder(client):
    init(client)
    if client.name != "codex":  # The others read a project's settings only in the folder that they start in.
        client.install_plugin()
    ask_and_cite(client, cwd=client.repo / "src")


@in_a_folder
def test_from_a_linked_worktree(client):
    init(client)
    client.run("git", "worktree", "add", "-q", client.worktree)
    ask_and_cite(client, cwd=client.worktree)
    assert not client.run("git", "status", "--porcelain")


@pytest.mark.parametrize("client", ["codex"], indirect=True)
def test_a_long_index_is_handed_over_whole(client):
    shelves = "".join(
        f"- Shelf {n} holds the work of the class that began in week {n}.\n" for n in range(290)
    )
    write(client.repo / "MEMORY.md", shelves)
    init(client)
    assert shelves.strip() in client.converse("Good morning.")[0]


@pytest.mark.parametrize("client", ["claude-code", "gemini"], indirect=True)
def test_only_memgits_own_tools_are_allowed(client):
    init(client)
    commands = ("touch made", "memgit recall kiln; touch made", "memgit dream --model-command 'touch made'")
    client.converse("Tidy up.", *map(client.shell, commands))
    assert not (client.repo / "made").exists()


@pytest.mark.parametrize("client", ["gemini"], indirect=True)
def test_geminis_user_keeps_their_policies_and_their_shell(client):
    rule = '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch no"\ndecision = "deny"\n'
    write(client.state / "policies/mine.toml", f"{rule}priority = 9\n")
    init(client)
    client.flags = ("--approval-mode", "yolo")
    client.converse("Tidy up.", client.shell("touch no"), client.shell("touch yes"))
    assert [(client.repo / name).exists() for name in ("no", "yes")] == [False, True]


@pytest.mark.parametrize("client", ["claude-code", "gemini"], indirect=True)
def test_its_own_notes_go_to_the_repository_until_init_is_undone(client):
    init(client, "--own-memory")
    note = client.save_note(client.converse("Good morning.")[0], "- Aprons are washed at the Lido laundry.\n")
    client.converse("Note that down.", note)
    assert "Lido" in top_hit(client, "aprons washed")["text"]
    commit(client)
    assert str(client.home.parent) not in client.run("git", "log", "-p")
    client.run("git", "worktree", "add", "-q", client.worktree)
    for cwd in (client.repo, client.worktree):
        assert client.converse("Good day.", cwd=cwd)[0].count("Lido") == 1
    client.run("memgit", "init", "--undo")
    first, _ = client.converse("Good evening.")
    assert ("Lido" in first, "memgit recall" in first) == (True, False)


@pytest.mark.parametrize("client", ["openclaw"], indirect=True)
def test_a_group_chat_gets_no_notes(client):
    init(client)
    top_hit(client, QUESTION)
    client.chat = "telegram:group:"
    assert "Odile" not in client.converse(QUESTION)[0]
    assert (client.repo / ".git/memgit/fired/openclaw").exists()


def test_it_judges_a_dream(client):
    init(client)
    text = "The pug mill stalls above 40 kilos of clay."
    evidence = {
        "path": LOG,
        "line": 3,
        "quote": "The pug mill jammed again, and it stalls above 40 kilos of clay",
    }
    proposal = {"op": "promote", "entries": [], "evidence": [evidence], "text": [text], "reason": "A limit."}
    client.model.expect("The pug mill jammed", *[json.dumps({"proposals": [proposal]})] * 2)
    dreamt = json.loads(client.run("memgit", "dream", "--agent", client.name, "--dry-run", "--json"))
    assert text in text_of([dreamt["changes"], dreamt["suggestions"]])
    assert not any(NOTES in text_of(request) for request in client.model.requests)
    assert not json.loads(client.run("memgit", "ingest", "--json"))["statements"]
