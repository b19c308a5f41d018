"""Sync against the network, other writers and its own death."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from itertools import count

import pytest
from filelock import FileLock

from memgit.agents.sync import run, updating
from memgit.repo import branches
from tests.agents.sync.clones import MEMORY, Clones, append, hook

OURS = "- The west hive swarmed in the pear tree\n"
DREAMT = MEMORY.replace("- The greenhouse key hangs behind the blue barrel\n", "")
LATE = "- Written during the sync\n"


class Killed(BaseException):
    pass


def test_offline_it_commits_and_catches_up_later(clones, agent):
    append(agent, "MEMORY.md", OURS)
    away = clones.origin.root.rename(clones.origin.root.with_name("away"))
    assert "next sync will push" in agent.run("sync", exit_code=3).stderr
    assert agent.git("status", "--porcelain") == ""
    away.rename(clones.origin.root)
    agent.run("sync")
    clones.assert_in_step()


def test_a_remote_that_wants_a_password_fails_without_asking(agent):
    class Locked(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(401)
            self.send_header("WWW-Authenticate", "Basic")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Locked) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        agent.git("config", "remote.origin.proxy", "")
        agent.git("remote", "set-url", "origin", f"http://127.0.0.1:{server.server_port}/memory.git")
        assert "terminal prompts disabled" in agent.run("sync", exit_code=3).stderr
        server.shutdown()


def test_a_refused_push_keeps_the_commit_and_the_dream(clones, agent):
    clones.push({"MEMORY.md": DREAMT})
    hook(clones.origin, "pre-receive", "echo protected >&2; exit 1")
    append(agent, "MEMORY.md", OURS)
    complaint = agent.run("sync", exit_code=3).stderr
    assert "protected" in complaint
    assert "may push to origin/main" in complaint
    assert agent.git("show", "HEAD:MEMORY.md") == agent.read("MEMORY.md") == DREAMT + OURS


def meanwhile(monkeypatch, owner, name, action):
    """Run `action` once, just before the first call of `owner.name`."""
    original = getattr(owner, name)

    def interrupted(*args, **kwargs):
        monkeypatch.setattr(owner, name, original)
        action()
        return original(*args, **kwargs)

    monkeypatch.setattr(owner, name, interrupted)


def test_a_lost_race_to_push_is_run_again(clones, agent, monkeypatch):
    append(agent, "MEMORY.md", OURS)
    meanwhile(monkeypatch, run.Remote, "push", lambda: clones.push({"MEMORY.md": DREAMT}))
    assert agent.json("sync")["committed"] == ["MEMORY.md"]
    assert clones.published("MEMORY.md") == DREAMT + OURS
    clones.assert_in_step()


def test_the_agent_may_commit_meanwhile(clones, agent, monkeypatch):
    clones.push({"MEMORY.md": DREAMT})
    append(agent, "MEMORY.md", OURS)
    meanwhile(monkeypatch, run, "plan_targets", lambda: agent.commit("2026-02-02"))
    agent.run("sync")
    assert agent.read("MEMORY.md") == DREAMT + OURS
    clones.assert_in_step()


@pytest.mark.parametrize(
    ("owner", "name"), [(run, "plan_targets"), (updating, "update_live"), (updating, "replace_if_unchanged")]
)
def test_the_agent_may_write_meanwhile(clones, agent, monkeypatch, owner, name):
    clones.push({"MEMORY.md": DREAMT})
    append(agent, "MEMORY.md", OURS)
    meanwhile(monkeypatch, owner, name, lambda: append(agent, "MEMORY.md", LATE))
    agent.run("sync")
    assert agent.read("MEMORY.md") == DREAMT + OURS + LATE
    agent.run("sync")
    clones.assert_in_step()


def test_it_gives_way_to_an_agent_that_never_pauses(clones, agent, monkeypatch):
    clones.push({"MEMORY.md": DREAMT})
    lines, write = [], updating.replace_if_unchanged

    def outrun(*args):
        lines.append(f"- Swarm number {len(lines)} was seen\n")
        append(agent, "MEMORY.md", lines[-1])
        write(*args)

    with monkeypatch.context() as patch:
        patch.setattr(updating, "replace_if_unchanged", outrun)
        assert "When the agent is idle, run the same command again" in agent.run("sync", exit_code=3).stderr
    assert agent.read("MEMORY.md") == MEMORY + "".join(lines)

    agent.run("sync")
    assert agent.read("MEMORY.md") == DREAMT + "".join(lines)
    clones.assert_in_step()


def test_a_write_to_the_replaced_file_is_carried_over(clones, agent, monkeypatch):
    clones.push({"MEMORY.md": DREAMT})
    with (agent.root / "MEMORY.md").open("ab", buffering=0) as stream:
        meanwhile(monkeypatch, updating, "_with_late_writes", lambda: stream.write(LATE.encode()))
        agent.run("sync")
    assert agent.read("MEMORY.md") == DREAMT + LATE


def test_it_waits_for_a_rewrite_to_end(agent, monkeypatch):
    monkeypatch.setattr(updating, "QUIET_SECONDS", 600)
    monkeypatch.setattr(
        updating.time, "sleep", lambda seconds: seconds and agent.write({"MEMORY.md": MEMORY + OURS})
    )
    agent.write({"MEMORY.md": ""})
    agent.run("sync")
    assert agent.git("show", "HEAD:MEMORY.md") == MEMORY + OURS


def test_after_a_kill_at_any_step_the_next_sync_ends_the_same(tmp_path, monkeypatch):
    for step in count():
        (folder := tmp_path / str(step)).mkdir()
        clones = Clones.holding(
            folder, {"MEMORY.md": MEMORY, "USER.md": "- Name: Ines\n", "tool.py": "old\n"}
        )
        clones.push({"MEMORY.md": DREAMT, "USER.md": "- Name: Inès\n", "tool.py": "new\n"})
        append(clones.agent, "MEMORY.md", OURS)
        if not _killed_before(step, clones.agent, monkeypatch):
            break
        assert clones.agent.read("MEMORY.md") in (MEMORY + OURS, DREAMT + OURS)

        append(clones.agent, "MEMORY.md", LATE)
        clones.push({"USER.md": "- Name: Inès Roy\n"})
        clones.agent.run("sync")
        assert clones.agent.read("MEMORY.md") == DREAMT + OURS + LATE
        assert clones.agent.read("USER.md") == "- Name: Inès Roy\n"
        clones.assert_in_step()
    assert step > 7


def _killed_before(step, agent, monkeypatch):
    steps = count()

    def mortal(function):
        def call(*args, **kwargs):
            if next(steps) == step:
                raise Killed
            return function(*args, **kwargs)

        return call

    writers = [(branches, name) for name in ("stage", "move_head", "switch_trees")]
    with monkeypatch.context() as patch:
        for owner, name in (*writers, (updating, "update_live"), (run.Remote, "push")):
            patch.setattr(owner, name, mortal(getattr(owner, name)))
        try:
            agent.run("sync")
        except Killed:
            return True
    return False


def test_a_locked_index_changes_nothing(agent, monkeypatch):
    monkeypatch.setattr(branches, "_LOCK_RETRY_SECONDS", ())
    agent.write({".git/index.lock": "", "MEMORY.md": MEMORY + OURS})
    assert "index.lock" in agent.run("sync", exit_code=3).stderr
    agent.write({".git/index.lock": None})
    assert agent.git("status", "--porcelain") == " M MEMORY.md\n"


def test_two_at_once_take_turns(clones, agent):
    clones.push({"MEMORY.md": DREAMT})
    append(agent, "MEMORY.md", OURS)
    command = [sys.executable, "-m", "memgit", "-C", os.fspath(agent.root), "sync"]
    assert [process.wait() for process in [subprocess.Popen(command) for _ in range(2)]] == [0, 0]
    assert agent.read("MEMORY.md") == DREAMT + OURS
    clones.assert_in_step()


def test_it_does_not_wait_for_another_for_ever(agent, monkeypatch):
    monkeypatch.setattr(run, "LOCK_SECONDS", 0)
    with FileLock(agent.root / ".git/memgit/sync.lock"):
        assert "Another sync" in agent.run("sync", exit_code=3).stderr
