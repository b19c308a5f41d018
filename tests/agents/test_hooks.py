import json
import subprocess
import sys

import pytest

from memgit.agents.notes import BUDGET, notes_for
from memgit.repo.repository import Repository
from tests.agents.hooking import hook
from tests.scratch import FAKE_TOKEN
from tests.transcripts import claude, save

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
