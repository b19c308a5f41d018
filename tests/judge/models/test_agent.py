"""The agents' clients and model commands, as stand-ins that record how they were run."""

import json
import os
import sys
import tomllib
from pathlib import Path

import pytest

from memgit.judge.models import ModelError, TooLongError
from memgit.judge.models.command import Agent, Command
from memgit.judge.models.settings import choose_model
from tests.programs import install, python, runs_of

PROGRAMS = {"claude-code": "claude", "codex": "codex", "gemini": "gemini", "openclaw": "openclaw"}
PROMPT = 'Judge "this" $HOME `line`.\n- 备份窗口改到凌晨四点。\n- API key, context window.'
TOKEN = "an-invented-token"
NEVER_GIVEN = (
    "GITHUB_TOKEN", "GH_TOKEN", "GH_ENTERPRISE_TOKEN", "ACTIONS_RUNTIME_TOKEN", "GITHUB_OUTPUT",
    "GITHUB_ENV", "GITHUB_PATH", "GIT_ASKPASS", "GIT_CONFIG_VALUE_0", "GIT_CONFIG_PARAMETERS", "CI_JOB_TOKEN",
    "ACTIONS_ID_TOKEN_REQUEST_URL",
)  # fmt: skip
ONLY_FOR_COMMANDS = ("SSH_AUTH_SOCK", "GITLAB_TOKEN", "HOMEBREW_GITHUB_API_TOKEN", "GITHUB_PAT", "A_COPY")
ALWAYS_GIVEN = ("ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN", "COPILOT_GITHUB_TOKEN", "HTTPS_PROXY")


def failure_of(model, prompt=PROMPT):
    with pytest.raises(ModelError) as raised:
        model(prompt)
    return raised.value


@pytest.fixture
def ask(programs):
    """Asks an agent, and gives the record of its client's run."""

    def run(name, script="", **settings):
        install(programs, PROGRAMS[name], "An answer.", script)
        assert Agent(name, **settings)(PROMPT) == "An answer.\n"
        return runs_of(programs, PROGRAMS[name])[-1]

    return run


@pytest.fixture
def secrets(monkeypatch):
    for name in (*NEVER_GIVEN, *ONLY_FOR_COMMANDS, *ALWAYS_GIVEN):
        monkeypatch.setenv(name, f"value of {name}")
    monkeypatch.setenv("GITHUB_TOKEN", TOKEN)
    monkeypatch.setenv("A_COPY", f"https://x:{TOKEN}@git.example")
    return {*NEVER_GIVEN, *ONLY_FOR_COMMANDS, *ALWAYS_GIVEN}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_client_gets_the_prompt_in_an_empty_folder_and_nothing_that_can_push(ask, secrets, name):
    run = ask(name)
    assert [*run["arguments"], run["stdin"]].count(PROMPT) == 1
    assert run["files"] == []
    assert not Path(run["folder"]).parent.exists()
    assert secrets & run["environment"].keys() == set(ALWAYS_GIVEN)
    assert str(Agent(name)) == name


@pytest.mark.parametrize(("is_confined", "kept"), [(False, ONLY_FOR_COMMANDS), (True, ())])
def test_a_command_keeps_the_ssh_agent_unless_it_is_confined(programs, secrets, is_confined, kept):
    install(programs, "ask")
    Command("ask", is_confined=is_confined)(PROMPT)
    [run] = runs_of(programs, "ask")
    assert (run["stdin"], run["folder"]) == (PROMPT, os.getcwd())
    assert secrets & run["environment"].keys() == {*ALWAYS_GIVEN, *kept}


def test_claude_code_gets_no_tools_and_attaches_no_file(ask, monkeypatch):
    monkeypatch.setenv("CLAUDECODE", "1")
    run = ask("claude-code")
    assert {"-p", "--safe-mode", "--no-session-persistence"} <= set(run["arguments"])
    assert run["arguments"][run["arguments"].index("--tools") + 1] == ""
    assert run["environment"]["CLAUDE_CODE_DISABLE_ATTACHMENTS"] == "1"
    assert "CLAUDECODE" not in run["environment"]


def test_codex_gets_no_shell_hook_or_server(ask):
    (Path.home() / ".codex").mkdir()
    (Path.home() / ".codex/config.toml").write_text('[mcp_servers.db]\nurl = "x"\n[mcp_servers."a.b"]\n')
    arguments = ask("codex")["arguments"]
    assert {"--ephemeral", "features.shell_tool=false", "features.hooks=false", "notify=[]"} <= set(arguments)
    servers = next(tomllib.loads(setting) for setting in arguments if setting.startswith("mcp_servers"))
    assert servers == {"mcp_servers": {"db": {"enabled": False}, "a.b": {"enabled": False}}}


@pytest.mark.parametrize("is_moved", [False, True])
def test_gemini_gets_a_home_with_only_its_login_and_model(ask, tmp_path, monkeypatch, is_moved):
    own = (tmp_path if is_moved else Path.home()) / ".gemini"
    monkeypatch.setenv("GEMINI_CLI_HOME", str(tmp_path) if is_moved else "")
    own.mkdir()
    (own / "oauth_creds.json").write_text("the login")
    (own / "GEMINI.md").write_text("Be brief.")
    (own.parent / ".env").write_text("REGION=north")
    (own / "settings.json").write_text(
        '{ // mine\n"model": {"name": "a//b"}, /* too */ "hooks": {}, "mcpServers": {}, "tools": {}}'
    )
    script = (
        'home = pathlib.Path(os.environ["GEMINI_CLI_HOME"], ".gemini")\n'
        'run["home"] = {file.name: file.read_text() for file in home.iterdir()}'
    )
    home = ask("gemini", script)["home"]
    settings = json.loads(home.pop("settings.json"))

    assert home == {"oauth_creds.json": "the login", ".env": "REGION=north"}
    assert (settings["model"], settings["tools"]) == ({"name": "a//b"}, {"core": []})
    assert not settings.keys() & {"hooks", "mcpServers"}
    assert (own / "oauth_creds.json").read_text() == "the login"


@pytest.mark.parametrize(
    ("name", "path"), [("codex", ".codex/config.toml"), ("gemini", ".gemini/settings.json")]
)
def test_broken_settings_are_named(programs, name, path):
    install(programs, name)
    (Path.home() / path).parent.mkdir()
    (Path.home() / path).write_text("[")
    error = failure_of(Agent(name))
    assert (path in str(error), error.is_final) == (True, True)


def test_a_named_model_reaches_the_client_unless_it_is_an_endpoints(ask, monkeypatch):
    assert ask("claude-code", model="large")["arguments"][-2:] == ["--model", "large"]
    monkeypatch.setenv("MEMGIT_MODEL", "small")
    assert choose_model(agent="codex") == Agent("codex", "small")
    monkeypatch.setenv("MEMGIT_MODEL_URL", "http://127.0.0.1/v1")
    assert choose_model(agent="codex") == Agent("codex")


def test_a_client_in_the_current_folder_is_not_run(programs, monkeypatch):
    install(programs, "claude")
    monkeypatch.chdir(programs)
    monkeypatch.setenv("PATH", ".")
    assert failure_of(Agent("claude-code")).is_final
    assert not runs_of(programs, "claude")


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems allow longer arguments.")
def test_a_prompt_too_long_for_an_argument_fits_at_the_size_given(programs):
    install(programs, "openclaw", "An answer.")
    prompt = "备份窗口" * 15_000
    error = failure_of(Agent("openclaw"), prompt)
    assert isinstance(error, TooLongError)
    assert error.fits > 30_000
    assert Agent("openclaw")(prompt[: error.fits]) == "An answer.\n"


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
@pytest.mark.parametrize(
    ("complaint", "kind", "is_final"),
    [
        ("Prompt is too long", TooLongError, False),
        ("ERROR: ran out of room in the model's context window.", TooLongError, False),
        ("sh: 1: llm: Argument list too long", TooLongError, False),
        ("Not logged in · Please run /login", ModelError, True),
        ("unexpected status 401", ModelError, True),
        ("TypeError: fetch failed", ModelError, True),
        ("error: unknown option '--safe-mode'", ModelError, True),
        ("401ab.json is not written yet", ModelError, False),
    ],
)
def test_a_failure_is_known_by_its_own_words_and_not_the_prompts(stream, complaint, kind, is_final):
    code = f"import sys; print({complaint!r}, sys.stdin.read(), sep='\\n', file=sys.{stream}); sys.exit(1)"
    error = failure_of(Command(python(code)))
    assert (type(error), error.is_final) == (kind, is_final)
    assert complaint in str(error)
    assert "import sys" not in str(error)


def test_a_command_that_is_missing_or_hangs_is_final():
    assert failure_of(Command("no-such-dreamer")).is_final
    error = failure_of(Command(python("import time; time.sleep(60)"), timeout=0.2))
    assert ("took over" in str(error), error.is_final) == (True, True)
