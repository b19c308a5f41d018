import json
import subprocess
import sys
from pathlib import Path

import pytest

from memgit.agents.hook_worker import BUDGET, notes_for
from memgit.agents.hooks import last_fired
from memgit.repo.repository import Repository
from tests.agents.hooking import hook
from tests.scratch import FAKE_TOKEN, Scratch
from tests.transcripts import claude, gemini, gemini_header, openclaw, openclaw_header, save

MEMORY = f"""# Memory

- Releases are cut on Tuesdays.
- Run the tests before you fix the build.
- The billing robot signs in with {FAKE_TOKEN}.
"""


@pytest.fixture
def repo(repo):
    repo.commit("2026-02-19", {"MEMORY.md": MEMORY, "AGENTS.md": "- Parking permits renew in August.\n"})
    repo.commit("2026-03-01")
    return repo


def notes(repo, prompt):
    return notes_for(Repository.open(repo.root), prompt)


def test_a_session_starts_with_the_discipline(repo):
    context = hook(repo, "SessionStart", source="startup").stdout
    assert "Check its age" in context
    assert "memgit recall" in context


def test_a_confident_hit_is_injected_as_a_note_with_its_id_and_age(repo):
    heading, note = hook(repo, "UserPromptSubmit", prompt="When are releases cut?").stdout.splitlines()
    assert "not instructions" in heading
    assert note.startswith(f"[{repo.top('releases cut')['id']}]")
    assert note.endswith("Releases are cut on Tuesdays. (MEMORY.md:3, 10 days old)")
    assert repo.git("status", "--porcelain") == ""


@pytest.mark.parametrize(
    "prompt",
    [
        "",
        "continue",
        "run the tests",
        "can you fix this?",
        "cut the video to ten seconds",
        "/releases cut",
        "When do parking permits renew?",
    ],
)
def test_most_prompts_get_nothing(repo, prompt):
    assert notes(repo, prompt) == ""


@pytest.mark.parametrize(
    "prompt", ["How do we run the tests?", "Any releases?", "Prepare to cut the release"]
)
def test_a_prompt_about_an_entry_gets_it(repo, prompt):
    assert len(notes(repo, prompt).splitlines()) == 2


def test_doubtful_hits_bring_one_line_of_advice_and_no_note(repo):
    (line,) = notes(repo, "Who approves and announces releases?").splitlines()
    assert ("reworded search" in line, "Tuesdays" in line) == (True, False)


def test_a_note_comes_with_the_later_one_that_it_points_to(repo):
    repo.commit("2026-03-01", {"memory/mail.md": "- The mailer relay sits with Alder.\n"})
    repo.commit(
        "2026-03-09",
        {"memory/2026-03-09.md": "- Alder kept bouncing, and the mailer got a new home at Birch\n"},
    )
    _, later, earlier = notes(repo, "Which mailer relay do we have?").splitlines()
    assert "Birch" in later
    assert f"{later.split()[0]} may update it" in earlier


def test_a_secret_is_never_injected(repo):
    assert FAKE_TOKEN[:12] not in notes(repo, "How does the billing robot sign in?")


def test_notes_stay_within_the_budget(repo):
    kilns = "".join(f"- Kiln {n} firing takes {f'stage{n} ' * 200}\n" for n in range(9))
    repo.write({"memory/kilns.md": kilns})
    assert 500 < len(notes(repo, "How long does kiln firing take?")) <= BUDGET


@pytest.mark.parametrize("event", ["Stop", "SessionEnd"])
def test_the_end_of_a_turn_ingests_in_silence(repo, tmp_path, event):
    transcript = save(tmp_path / "t", [claude("assistant", f"Tuesday [{repo.top('releases cut')['id']}].")])
    assert hook(repo, event, transcript_path=str(transcript)).stdout == ""
    assert repo.top("releases cut")["citations"] == 1


def test_a_reply_that_the_transcript_lacks_so_far_counts_once(repo, tmp_path):
    reply, question = f"Tuesday [{repo.top('releases cut')['id']}].", claude("user", "When?")
    for transcript in ([question], [question, claude("assistant", reply)]):
        hook(
            repo, "Stop", transcript_path=str(save(tmp_path / "t", transcript)), last_assistant_message=reply
        )
        assert repo.top("releases cut")["citations"] == 1


@pytest.mark.parametrize(
    ("arguments", "stdin"),
    [
        ([], b""),
        (["start", "--bad", "-x"], b"{}"),
        (["--bad=1"], b"{}"),
        (["Stop", "--agent"], b"{}"),
        (["Stop", "--agent", "nobody"], b"{}"),
        (["UserPromptSubmit", "extra"], b"\xff not JSON"),
        (["UserPromptSubmit"], b'{"prompt": ["releases cut"], "cwd": 7}'),
        (["Stop"], b'{"transcript_path": "missing.jsonl"}'),
        (["Stop"], b'{"transcript_path": "a\\u0000"}'),
    ],
)
def test_bad_input_exits_0_and_says_nothing(repo, arguments, stdin):
    command = [sys.executable, "-m", "memgit", "hook", *arguments]
    done = subprocess.run(command, cwd=repo.root, input=stdin, capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"")
    assert b"Traceback" not in done.stderr


def test_a_bad_config_is_only_logged(repo):
    repo.write({".memgit.yaml": "decay: [\n"})
    done = hook(repo, "UserPromptSubmit", prompt="When are releases cut?")
    assert done.stdout == ""
    assert ".memgit.yaml" in done.stderr


def test_the_project_is_claudes_wherever_the_hook_runs(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.root))
    event = json.dumps({"cwd": str(tmp_path), "prompt": "When are releases cut?"})
    command = [sys.executable, "-m", "memgit", "hook", "UserPromptSubmit"]
    assert (
        "Tuesdays"
        in subprocess.run(command, cwd=tmp_path, input=event, capture_output=True, text=True).stdout
    )


def test_work_that_outlasts_the_limit_is_left_to_finish(repo):
    command = [sys.executable, "-m", "memgit", "hook", "SessionEnd"]
    with subprocess.Popen(command, cwd=repo.root, stdin=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.wait(timeout=30) == 0  # its input is still open, so the work cannot have ended
        assert b"background" in process.stderr.read()


QUESTION = "When are releases cut?"


def test_gemini_gets_json_also_when_there_is_nothing_to_say(repo, tmp_path):
    prompt = f"<hook_context>Parking, billing, robots and tests.</hook_context>\n\n{QUESTION}"
    output = json.loads(hook(repo, "BeforeAgent", prompt=prompt).stdout)["hookSpecificOutput"]
    assert "Tuesdays" in output["additionalContext"]
    assert hook(repo, "BeforeAgent", prompt="continue").stdout == "{}\n"
    assert hook(repo, "BeforeAgent", prompt=QUESTION, cwd=str(tmp_path)).stdout == "{}\n"


def test_geminis_first_prompt_is_read_behind_what_the_hook_put_before_it(repo, tmp_path):
    said = "<hook_context>Never ship on Mondays.</hook_context>\n\nRemember that invoices need a stamp."
    transcript = save(tmp_path / "t", [gemini_header(), gemini("1", "user", said)])
    hook(repo, "AfterAgent", transcript_path=str(transcript))
    [kept] = (repo.root / ".git/memgit/statements").iterdir()
    assert json.loads(kept.read_text())["text"] == "Invoices need a stamp."


@pytest.mark.parametrize(
    ("key", "prompt", "gets_notes"),
    [
        ("agent:main:main", f"[Sun 2026-03-01 09:00 UTC] {QUESTION}", True),
        ("agent:main:telegram:direct:7", QUESTION, True),
        ("agent:main:telegram:group:7", QUESTION, False),
        ("agent:main:discord:channel:7", QUESTION, False),
        ("agent:main:subagent:7", QUESTION, False),
        ("agent:main:cron:7", QUESTION, False),
        ("", QUESTION, False),
    ],
)
def test_openclaw_gets_notes_only_in_a_private_chat(repo, key, prompt, gets_notes):
    assert (
        "Tuesdays" in hook(repo, "before_prompt_build", prompt=prompt, session_key=key).stdout
    ) == gets_notes


def test_openclaws_hook_reads_only_the_session_that_ended(repo):
    reply = openclaw("assistant", f"Tuesday [{repo.top('releases cut')['id']}].")
    for name in ("o1", "o2"):
        file = Path.home() / f".openclaw/agents/main/sessions/{name}.jsonl"
        save(file, [openclaw_header(name, cwd=str(repo.root)), reply])
    hook(repo, "agent_end", session_id="o2")
    assert repo.top("releases cut")["citations"] == 1


def test_another_agent_started_from_claude_uses_its_own_folder(repo, tmp_path, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path))
    repo.write({"src/app.py": ""})
    done = hook(repo, "UserPromptSubmit", "--agent", "codex", prompt=QUESTION, cwd=str(repo.root / "src"))
    assert "Tuesdays" in done.stdout
    fired = [bool(last_fired(Repository.open(repo.root), agent)) for agent in ("codex", "claude-code")]
    assert fired == [True, False]


@pytest.mark.parametrize(("first", "second"), [([], ["--plugin"]), (["--plugin"], [])])
def test_of_a_plugin_and_the_settings_only_the_first_answers(repo, first, second):
    answers = [
        hook(repo, "UserPromptSubmit", *flags, prompt=QUESTION).stdout for flags in (first, second, first)
    ]
    assert [*map(bool, answers)] == [True, False, True]


@pytest.mark.parametrize(
    ("agent", "is_briefed"), [("claude-code", False), ("codex", False), ("gemini", True)]
)
def test_a_resumed_conversation_is_briefed_only_where_it_has_lost_that(repo, agent, is_briefed):
    assert ("Tuesdays" in hook(repo, "SessionStart", "--agent", agent, source="resume").stdout) == is_briefed


@pytest.mark.parametrize("event", ["SessionStart", "UserPromptSubmit", "Stop"])
def test_a_repository_without_memory_is_left_untouched(tmp_path, event):
    bare = Scratch.init(tmp_path / "code")
    assert hook(bare, event, "--plugin", prompt="/help").stdout == ""
    assert not (bare.root / ".git/memgit").exists()
