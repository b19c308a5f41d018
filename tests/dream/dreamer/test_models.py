"""The ways to a model, and what happens when it fails."""

import json
import time

import pytest

from memgit import InputError, Workspace
from tests.dream.dreamer.stand_in import FACT, ModelServer, answer, promote
from tests.programs import install, python, runs_of
from tests.scratch import FAKE_TOKEN

KEY = "a-key-for-the-tests"


def afters(dream):
    return [change["after"] for change in dream["changes"]]


def test_an_endpoint_is_asked_once(home, server, monkeypatch):
    monkeypatch.setenv("MEMGIT_MODEL_KEY", KEY)
    server.replies = [f"Sure!\n```json\n{answer(promote())}\n```"]
    preview, real = home.json("dream", "--dry-run"), home.json("dream")

    assert afters(preview) == afters(real) == [f"* {FACT}"]
    home.dream()
    assert home.dream() == []
    [request] = server.requests
    assert (request["path"], request["model"], request["key"]) == (
        "/v1/chat/completions",
        "small",
        f"Bearer {KEY}",
    )
    assert request["response_format"]["type"] == "json_schema"


def test_flags_beat_the_environment(home, server, monkeypatch):
    monkeypatch.setenv("MEMGIT_MODEL_COMMAND", "exit 1")
    home.run("dream", "--model-url", f"{server.url}/chat/completions?v=1", "--model", "large")
    [request] = server.requests
    assert (request["path"], request["model"], request["key"]) == ("/v1/chat/completions?v=1", "large", None)


def test_no_file_can_name_a_model(home, server, monkeypatch):
    monkeypatch.delenv("MEMGIT_MODEL_URL")
    monkeypatch.delenv("MEMGIT_MODEL")
    home.commit("2026-02-11", {".env": f"MEMGIT_MODEL_URL={server.url}\nMEMGIT_MODEL=small\n"})
    home.run("dream")
    assert not server.requests


def test_an_installed_agent_answers_for_the_command_and_the_api(home, programs):
    install(programs, "claude", answer(promote()))
    assert afters(home.json("dream", "--dry-run", "--agent", "claude-code")) == [f"* {FACT}"]

    install(programs, "codex", answer())
    home.commit("2026-02-11", {"memory/2026-02-11.md": "Saw that the Kestrel exporter drops the last row.\n"})
    Workspace(home.root).dream(agent="codex")
    assert any("drops the last row" in run["stdin"] for run in runs_of(programs, "codex"))


@pytest.mark.parametrize("arguments", [{"agent": "cursor"}, {"agent": "codex", "model": str}])
def test_the_api_refuses_an_unknown_agent_or_two_models(home, arguments):
    with pytest.raises(InputError):
        Workspace(home.root).dream(**arguments)


@pytest.mark.parametrize(
    ("saved", "variable", "flag", "asked"),
    [
        (None, None, None, []),
        ("codex", None, None, ["codex"]),
        ("none", None, None, []),
        ("codex", "gemini", None, ["gemini"]),
        ("codex", "none", None, []),
        ("codex", "gemini", "claude-code", ["claude"]),
        ("codex", "gemini", "none", []),
        ("none", "none", "codex", ["codex"]),
    ],
)
def test_flags_beat_variables_beat_git_config(home, programs, monkeypatch, saved, variable, flag, asked):
    names = ("claude", "codex", "gemini")
    for name in names:
        install(programs, name, answer())
    if saved:
        home.git("config", "memgit.agent", saved)
    monkeypatch.setenv("MEMGIT_AGENT", variable or "")
    home.run("dream", *(["--agent", flag] if flag else []))
    assert [name for name in names if runs_of(programs, name)] == asked


def test_an_endpoint_beats_the_saved_agent_and_none_beats_both(home, server, programs):
    install(programs, "codex", answer())
    home.git("config", "memgit.agent", "codex")
    home.run("dream", "--agent", "none")
    assert not server.requests
    home.run("dream")
    assert server.requests
    assert not runs_of(programs, "codex")


def test_only_the_clones_own_config_names_an_agent_and_only_for_the_command(home, programs):
    install(programs, "codex", answer())
    home.commit("2026-02-11", {".gitconfig": "[memgit]\nagent = codex\n"})
    home.git("config", "include.path", "../.gitconfig")
    home.git("config", "--global", "memgit.agent", "codex")
    home.run("dream")
    home.git("config", "memgit.agent", "codex")
    home.run("dream", "--brief")
    Workspace(home.root).dream()
    assert not runs_of(programs, "codex")


def test_a_missing_agent_gives_a_warning(home, programs):
    told = home.run("dream", "--agent", "gemini").stderr
    assert "`gemini` is not on the PATH" in told
    assert "Sent nothing to gemini. " in told
    assert "gemini is not on the PATH" in home.run("init", "--dream-agent", "gemini").stderr


def test_what_ollama_cut_is_sent_again_in_prompts_that_fit(home, server):
    lines = [f"Saw that the Kestrel importer drops row {row} of the harbour ledger." for row in range(300)]
    home.commit("2026-02-11", {"memory/2026-02-11.md": "".join(f"- {line}\n" for line in lines)})
    server.window = 4096

    assert "OLLAMA_CONTEXT_LENGTH" in home.run("dream").stderr
    read_whole = [brief for brief in server.briefs if len(brief) // 4 < server.window]
    assert len(read_whole) == len(server.briefs) - 1
    assert [line for line in lines if line not in "".join(read_whole)] == []


def test_a_busy_server_is_asked_again(home, server, monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    server.replies = [(429, ""), (503, ""), answer(promote())]
    assert afters(home.json("dream")) == [f"* {FACT}"]


@pytest.mark.parametrize(
    ("replies", "warning"),
    [
        ([(401, f"Bad key {KEY} {FAKE_TOKEN}")], "Check MEMGIT_MODEL_KEY"),
        ([(500, "")] * 5, "answered 500"),
        ([(307, "")], "answered 307"),
        ([(200, "<html>")], "no chat completion"),
        ([None], "holds no"),
        (["I am a teapot."], "holds no"),
    ],
)
def test_a_failed_model_leaves_the_rules_dream_and_is_asked_again(
    home, server, monkeypatch, replies, warning
):
    monkeypatch.setattr(time, "sleep", lambda _: None)
    monkeypatch.setenv("MEMGIT_MODEL_KEY", KEY)
    home.commit("2026-02-11", {"memory/2026-02-11.md": "- Lesson: always label the cables before a move.\n"})
    server.replies = list(replies)
    result = home.run("dream", "--json")

    assert "label the cables" in afters(json.loads(result.stdout))[0]
    assert warning in result.stderr
    assert KEY not in result.output
    assert FAKE_TOKEN not in result.output
    assert len(server.requests) == len(replies)
    home.run("dream")
    assert server.briefs[-1] == server.briefs[0]
    assert len(server.requests) == len(replies) + 1


def test_a_server_that_is_down_gives_a_warning(home):
    with ModelServer() as stopped:
        url = stopped.url.replace("//", "//me:hunter2@")
    result = home.run("dream", "--model-url", url, "--model", "small")
    assert "127.0.0.1 did not answer" in result.stderr
    assert "hunter2" not in result.output


def test_a_command_reads_the_brief_and_may_echo_it(home, monkeypatch):
    code = f"import sys; brief = input() + '\\n' + sys.stdin.read(); print(brief, {answer(promote())!r})"
    monkeypatch.setenv("MEMGIT_MODEL_COMMAND", python(code))
    assert afters(home.json("dream")) == [f"* {FACT}"]


@pytest.mark.parametrize(
    ("command", "warning"),
    [
        (python("import sys; sys.exit('out of credit')"), "exited with 1 (out of credit)"),
        (python("import sys; print(sys.stdin.read())"), "holds no"),
        ("no-such-dreamer", "exited with"),
    ],
)
def test_a_failed_command_gives_a_warning(home, command, warning):
    assert warning in home.run("dream", "--model-command", command).stderr


def test_an_answer_may_be_utf_16(home):
    result = home.run("dream", "--json", "--proposals", "-", stdin=answer(promote()).encode("utf-16"))
    assert afters(json.loads(result.stdout)) == [f"* {FACT}"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--model", "small"], "Set both"),
        (["--model-url", "http://127.0.0.1/v1"], "Set both"),
        (["--model-url", "models.txt", "--model", "small"], "must look like"),
        (["--model-url", "http://127.0.0.1/v1", "--model-command", "cat"], "Keep one"),
        (["--agent", "codex", "--model-command", "cat"], "Keep one"),
        (["--agent", "cursor"], "claude-code"),
        (["--brief", "--agent", "codex"], "only one"),
        (["--brief", "--model-command", "cat"], "only one"),
        (["--brief", "--brief-size", "10"], "6000 or more"),
        (["--proposals", "no-such-file.json"], "no-such-file.json"),
    ],
)
def test_bad_settings_are_refused(home, flags, message):
    assert message in home.run("dream", *flags, exit_code=2).stderr
