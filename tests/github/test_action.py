"""The command that action.yml runs, in its three modes."""

import pytest

from tests.github.site import MEMORY
from tests.github.stand_in import MAY_NOT_OPEN, TOKEN, Answer
from tests.programs import install, runs_of
from tests.scratch import FAKE_TOKEN


@pytest.fixture
def topic(rotting):
    """An open pull request from the laptop's branch."""
    rotting.laptop.git("switch", "-q", "-c", "topic")
    rotting.push("2026-02-01", {"README.md": "More notes\n"})
    rotting.github.add_pull("topic")
    return rotting


def review(site, monkeypatch):
    return site.action(monkeypatch, site.pull_event(site.pull, "synchronize"), mode="review")


def test_dream_sets_outputs_and_a_summary(rotting, monkeypatch):
    log, outputs, summary = rotting.action(monkeypatch, mode="dream", limit="2")
    url = rotting.pull["html_url"]

    assert outputs == {
        "status": "opened",
        "changes": "2",
        "pull-request-number": "1",
        "pull-request-url": url,
    }
    unexamined, news = log.splitlines()
    assert unexamined.startswith("::notice title=memgit::No model has judged ")
    assert news == f"::notice title=memgit::Opened {url}"
    assert url in summary
    assert "This dream" in summary


def test_failure_is_an_annotation_and_a_summary(rotting, monkeypatch):
    rotting.github.fail("POST /pulls", MAY_NOT_OPEN)
    log, _, summary = rotting.action(monkeypatch, exit_code=3)
    assert log.startswith("::error title=memgit::")
    assert "Allow GitHub Actions to create" in summary


def test_warning_about_a_file_cannot_act_as_a_command(rotting, monkeypatch):
    rotting.push("2026-02-01", {".memgit/inbox/a\n::error::boom.json": "{"})
    log, _, _ = rotting.action(monkeypatch)
    assert [line.split()[0] for line in log.splitlines()] == ["::warning", "::notice", "::notice"]


@pytest.mark.parametrize(
    "inputs",
    [{"mode": "nap"}, {"limit": "many"}, {"strict": "very"}, {"mode": "review"}, {"agent": "cursor"}],
)
def test_bad_input_exits_2_and_is_named(rotting, monkeypatch, inputs):
    log, _, _ = rotting.action(monkeypatch, exit_code=2, **inputs)
    assert next(iter(inputs)) in log
    assert not rotting.github.writes


def test_review_is_silent_when_memory_is_not_concerned(topic, monkeypatch):
    assert review(topic, monkeypatch)[1] == {"changes": "0", "findings": "0"}
    assert not topic.github.comments


def test_review_keeps_one_comment_up_to_date(topic, monkeypatch):
    topic.push("2026-02-02", {"scripts/deploy.sh": None})
    log, outputs, _ = review(topic, monkeypatch)
    assert "scripts/deploy.sh" in topic.github.comments[0]["body"]
    assert log.startswith("::error file=MEMORY.md,line=3,")
    assert outputs == {"changes": "0", "findings": "1"}

    topic.push("2026-02-03", {"scripts/deploy.sh": "true\n"})
    review(topic, monkeypatch)
    (comment,) = topic.github.comments
    assert "no findings" in comment["body"]


def test_review_leaves_out_what_main_did_meanwhile_and_any_secret(topic, monkeypatch):
    topic.push("2026-02-02", {"USER.md": f"- The token is {FAKE_TOKEN}\n- Likes rye bread.\n"})
    topic.laptop.git("switch", "-q", "main")
    topic.push("2026-02-03", {"MEMORY.md": MEMORY.replace("Leiden", "Delft")})

    log, _, summary = review(topic, monkeypatch)
    comment = topic.github.comments[0]["body"]
    assert "rye bread" in comment
    assert "Delft" not in comment
    assert FAKE_TOKEN not in comment + log + summary


def test_review_of_a_fork_falls_back_to_the_summary(topic, monkeypatch):
    topic.push("2026-02-02", {"USER.md": "- Likes rye bread.\n"})
    event = topic.pull_event(topic.pull, "opened")
    topic.origin.git("branch", "-D", "topic")
    topic.github.read_only = True

    log, _, summary = topic.action(monkeypatch, event, mode="review")
    assert "rye bread" in summary
    assert "may not comment" in log


@pytest.mark.parametrize(("strict", "exit_code"), [("false", 0), ("true", 1)])
def test_check_sees_ages_through_a_shallow_clone(site, monkeypatch, strict, exit_code):
    site.push("2026-01-01", {"memory/todo.md": "- [ ] Order a new keyboard\n"})
    site.push("2026-02-15")

    log, outputs, summary = site.action(monkeypatch, mode="check", strict=strict, exit_code=exit_code)
    assert log.startswith("::warning file=memory/todo.md,line=1,title=memgit stale::")
    assert outputs == {"findings": "1"}
    assert "`memory/todo.md:1`" in summary


def test_pull_request_opens_in_the_repository_that_is_checked_out(rotting, monkeypatch):
    monkeypatch.setenv("GITHUB_REPOSITORY", "acme/workflows")
    clone = rotting.checkout()
    clone.git("remote", "set-url", "origin", rotting.github.clone_url)
    assert rotting.action(monkeypatch, clone=clone)[1]["status"] == "opened"
    assert "/acme/notes/blob/" in rotting.pull["body"]


def test_origin_from_before_a_rename_finds_its_pull_request(opened, monkeypatch):
    clone, former = opened.checkout(), opened.github.clone_url.replace("notes", "jottings")
    clone.git("remote", "set-url", "origin", former)
    clone.git("config", f"url.{opened.github.clone_url}.insteadOf", former)
    moved = Answer(301, {}, {"Location": f"{opened.github.api_url}/repositories/1"})
    opened.github.fail("GET /api/v3/repos/acme/jottings", moved)
    assert opened.action(monkeypatch, clone=clone)[1]["status"] == "unchanged"


@pytest.mark.parametrize("is_included", [False, True], ids=["checkout v5", "checkout v6"])
@pytest.mark.parametrize("inputs", [{"agent": "codex"}, {"model_command": "codex"}])
def test_a_model_finds_no_token_in_its_environment_or_the_checkout(
    rotting, programs, tmp_path, monkeypatch, inputs, is_included
):
    clone, key = rotting.checkout(), "http.https://git.example/.extraheader"
    store = tmp_path / "credentials.config" if is_included else clone.root / ".git/config"
    clone.git("config", "--file", str(store), key, f"AUTHORIZATION: basic {TOKEN}")
    if is_included:
        clone.git("config", f"includeIf.gitdir:{clone.root}/.git.path", str(store))
    install(programs, "codex", '{"proposals": []}', f'run["store"] = open({str(store)!r}).read()')
    monkeypatch.setenv("COPILOT_GITHUB_TOKEN", TOKEN)

    _, outputs, _ = rotting.action(monkeypatch, clone=clone, brief_size="20000", **inputs)
    assert outputs["status"] == "opened"
    assert "Leiden" in runs_of(programs, "codex")[0]["stdin"]
    assert TOKEN not in str(runs_of(programs, "codex"))
    assert TOKEN in clone.git("config", key)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [({"agent": "codex", "model_command": "cat"}, "Keep one"), ({"brief_size": "9"}, "or more")],
)
def test_bad_model_inputs_are_refused(rotting, monkeypatch, inputs, message):
    assert message in rotting.action(monkeypatch, exit_code=2, **inputs)[0]


def test_a_jobs_variable_names_a_model_when_the_inputs_are_empty(rotting, programs, monkeypatch):
    install(programs, "ask", '{"proposals": []}')
    monkeypatch.setenv("MEMGIT_MODEL_COMMAND", "ask")
    rotting.action(monkeypatch, agent="", model_command="", brief_size="")
    assert runs_of(programs, "ask")


def test_the_token_may_come_on_stdin(rotting, monkeypatch):
    monkeypatch.setenv("GITHUB_TOKEN", "")
    assert "Opened" in rotting.checkout().run("action", "--token-on-stdin", stdin=f"{TOKEN}\n").output
