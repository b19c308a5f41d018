"""Bad days: kills, a full disk, a read-only checkout, races, and git in the middle of something."""

import itertools
import json
import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager

import pytest
from click.testing import CliRunner

from memgit.cli.main import memgit
from memgit.dream.branch import write_dream
from memgit.dream.plan import plan_dream
from memgit.repo.repository import Repository
from tests.scratch import Scratch

MEMORY = (
    "# Memory\n\n## Mailer\n- Port: 25\n- Limits are in `src/limits.py`.\n\n## Tasks\n- [x] Order the desks\n"
)
LOG = "## Mailer\n- Port: 587\n"
SAID = {"role": "user", "content": "From now on, always run migrations with the dry-run flag first."}
TRANSCRIPT = {
    "type": "user",
    "uuid": "u",
    "sessionId": "s",
    "timestamp": "2026-03-01T09:00:00Z",
    "message": SAID,
}


@pytest.fixture
def rotted(repo):
    repo.commit("2026-02-10", {"MEMORY.md": MEMORY, "src/limits.py": "LIMIT = 5\n"})
    repo.git("mv", "src/limits.py", "src/caps.py")
    repo.run("cite", repo.top("limits")["id"])
    repo.commit("2026-03-01", {"memory/2026-03-01.md": LOG})
    return repo


def arguments_for(repo, command):
    if command == "restore":
        return ["restore", next(change["id"] for change in repo.dream() if change["op"] == "expire")]
    if command == "ingest":
        (repo.root.parent / "talk.jsonl").write_text(json.dumps(TRANSCRIPT) + "\n")
        return ["ingest", str(repo.root.parent / "talk.jsonl")]
    if command == "recall":
        shutil.rmtree(repo.root / ".git/memgit")
    return {
        "recall": ["recall", "port"],
        "cite": ["cite", repo.top("limits")["id"]] if command == "cite" else [],
        "remember": ["remember", "The ferry leaves at nine"],
        "dream": ["dream"],
        "review": ["review", "--all"],
        "fix": ["check", "--fix"],
        "init": ["init", "--yes", "--agent", "openclaw"],
    }[command]


COMMANDS = ["recall", "cite", "remember", "dream", "review", "restore", "fix", "ingest", "init"]


def run_in_child(repo, arguments, prepare):
    """The exit code, or minus the signal. Forking spares each run the imports."""
    if pid := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    code = 99
    try:
        prepare()
        code = (
            CliRunner().invoke(memgit, ["-C", str(repo.root), *arguments], catch_exceptions=False).exit_code
        )
    finally:
        os._exit(code)


def kill_before_write(number):
    writes = itertools.count()

    def watch(event, details):
        is_write = (
            event in ("os.rename", "os.remove", "sqlite3.connect")
            or (event == "open" and details[2] & (os.O_WRONLY | os.O_RDWR) and details[0] != os.devnull)
            or (event == "subprocess.Popen" and {"commit-tree", "update-ref", "merge"} & set(details[1]))
        )
        is_scratch = event == "os.remove" and "/" not in str(details[0])
        if is_write and not is_scratch and not isinstance(details[0], int) and next(writes) == number:
            os.kill(os.getpid(), signal.SIGKILL)

    return lambda: sys.addaudithook(watch)


def files(repo):
    """What a user sees, less the inbox, whose names are random, and drafts that a kill left."""
    found = (file for file in repo.root.rglob("*") if file.is_file() and file.suffix != ".memgit-tmp")
    named = {str(file.relative_to(repo.root)): file for file in found}
    return {
        path: file.read_bytes()
        for path, file in named.items()
        if not path.startswith((".git/", ".memgit/inbox"))
    }


def copy_of(repo, folder):
    return Scratch(shutil.copytree(repo.root, folder, symlinks=True))


def assert_whole_and_repeatable(harmed, arguments, before, after):
    for path, content in files(harmed).items():
        assert content in (before.get(path), after.get(path)) or not (content or path in before)
    assert b"Order the desks" in b"".join(files(harmed).values())
    harmed.git("fsck", "--no-dangling")
    if files(harmed) != after or before == after:
        assert run_in_child(harmed, arguments, lambda: None) == 0
    assert files(harmed) == after
    assert harmed.top("mailer port")["text"] == "Port: 587"


@pytest.mark.parametrize("command", COMMANDS)
def test_a_kill_before_any_write_loses_nothing(rotted, tmp_path, command):
    arguments = arguments_for(rotted, command)
    finished = copy_of(rotted, tmp_path / "finished")
    finished.run(*arguments)
    before, after = files(rotted), files(finished)
    # A dream makes some eighty writes, most of them to its scratch folder.
    for number in itertools.count(step=5 if command in ("dream", "review") else 1):
        harmed = copy_of(rotted, tmp_path / str(number))
        if run_in_child(harmed, arguments, kill_before_write(number)) != -signal.SIGKILL:
            break
        assert_whole_and_repeatable(harmed, arguments, before, after)
    assert number > 0


@pytest.mark.parametrize("room", [0, 60])
@pytest.mark.parametrize("command", COMMANDS)
def test_a_full_disk_loses_nothing(rotted, tmp_path, command, room):
    def fill():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    arguments = arguments_for(rotted, command)
    finished = copy_of(rotted, tmp_path / "finished")
    finished.run(*arguments)
    before = files(rotted)
    assert run_in_child(rotted, arguments, fill) == (0 if command == "recall" else 3)
    assert_whole_and_repeatable(rotted, arguments, before, files(finished))


def start(repo, *arguments, prefix=()):
    command = [*prefix, sys.executable, "-m", "memgit", "-C", repo.root, *arguments]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_eight_recalls_and_eight_cites_at_once_on_a_cold_cache(rotted):
    entry = rotted.top("limits")["id"]
    shutil.rmtree(rotted.root / ".git/memgit")
    processes = [
        start(rotted, *command) for _ in range(8) for command in (["recall", "limits"], ["cite", entry])
    ]
    for process in processes:
        output, errors = process.communicate()
        assert (process.returncode, errors) == (0, "")
        assert entry in output
    assert rotted.top("limits")["citations"] == 9


needs_permissions = pytest.mark.skipif(
    os.geteuid() == 0 and not shutil.which("setpriv"), reason="root can write anywhere"
)


@contextmanager
def read_only(folder):
    """Gives the prefix for a command that is to be kept from writing, even if root runs it."""
    subprocess.run(["chmod", "-R", "a-w", folder], check=True)
    try:
        yield ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    finally:
        subprocess.run(["chmod", "-R", "u+w", folder], check=True)


@needs_permissions
@pytest.mark.parametrize("is_indexed", [False, True])
def test_an_agents_commands_work_where_git_is_read_only(repo, is_indexed):
    repo.commit("2026-03-01", {"MEMORY.md": "- Kilns cool overnight.\n"})
    entry = repo.top("kilns")["id"]
    if not is_indexed:
        shutil.rmtree(repo.root / ".git/memgit")
    notes = [("remember", f"Glaze {number} needs two coats.") for number in range(3)]
    marks = [(verb, entry) for verb in ("cite", "confirm", "pin", "why")]
    with read_only(repo.root / ".git") as prefix:
        for commands in (notes, marks, [("recall", "glaze coats")]):
            for process in [start(repo, *command, prefix=prefix) for command in commands]:
                output, errors = process.communicate()
                assert (process.returncode, errors) == (0, "")
    assert "two coats" in output
    assert sorted(repo.read("memory/2026-03-01.md").splitlines()) == [
        "",
        "# 2026-03-01",
        *(f"- Remember: {text}" for _, text in notes),
    ]
    assert repo.json("why", entry).items() >= {"citations": 1, "pinned": True}.items()


@needs_permissions
def test_a_read_only_index_is_not_built_again(repo):
    repo.commit("2026-03-01", {"MEMORY.md": "- Kilns cool overnight.\n"})
    time.sleep(0.06)  # A file that has only just been written is always read again.
    repo.top("kilns")
    with read_only(repo.root / ".git") as prefix:
        process = start(repo, "recall", "kilns", prefix=[*prefix, "env", "PYTHONPROFILEIMPORTTIME=1"])
        output, imports = process.communicate()
    assert "overnight" in output
    assert "memgit.index.database" in imports
    assert "memgit.index.update" not in imports


@needs_permissions
def test_a_read_only_checkout_can_be_read(rotted):
    entry = rotted.top("limits")["id"]
    rotted.write({"memory/2026-03-01.md": LOG + "- Swept the yard\n"})
    commands = {
        ("recall", "yard"): 0,
        ("check",): 1,
        ("status",): 0,
        ("dream", "--dry-run"): 0,
        ("dream",): 3,
        ("cite", entry): 3,
    }
    with read_only(rotted.root) as prefix:
        for command, code in commands.items():
            process = start(rotted, *command, prefix=prefix)
            output, errors = process.communicate()
            assert process.returncode == code, errors
            assert "permissions" in errors if code == 3 else output


def test_a_line_appended_during_a_dream_survives_the_merge(rotted):
    rotted.run("cite", rotted.top("mailer port")["id"])
    rotted.commit("2026-03-01")
    plan = plan_dream(Repository.open(rotted.root))
    rotted.commit("2026-03-01", {"memory/2026-03-01.md": LOG + "- Swept the yard\n"})
    write_dream(plan)
    rotted.git("merge", "-q", "--no-edit", "memgit/dream")
    assert rotted.read("memory/2026-03-01.md").endswith(LOG + "- Swept the yard\n")
    assert (rotted.top("mailer port")["path"], rotted.top("mailer port")["citations"]) == ("MEMORY.md", 1)


def test_a_detached_head_can_dream(rotted):
    rotted.git("switch", "-q", "--detach")
    assert rotted.json("dream")["commit"]


def test_a_rebase_in_progress_is_left_as_it_is(rotted):
    rotted.git("switch", "-qc", "side", "HEAD~")
    rotted.commit("2026-03-01", {"memory/2026-03-01.md": "- Swept the yard\n"})
    assert subprocess.run(["git", "rebase", "main"], cwd=rotted.root, capture_output=True).returncode
    before = files(rotted), rotted.git("status")
    assert rotted.top("swept yard")["text"] == "Swept the yard"
    assert rotted.json("dream")["commit"]
    assert "rebase is in progress" in rotted.run("review", "--all", exit_code=2).stderr
    assert (files(rotted), rotted.git("status")) == before


def test_a_dream_works_after_history_is_rewritten(rotted):
    rotted.run("dream")
    rotted.git("commit", "-q", "--amend", "-m", "Reworded")
    assert rotted.json("dream")["commit"]
    rotted.git("commit", "-q", "--amend", "-m", "Reworded again")
    rotted.run("review", "--all")
    assert "Port: 587" in rotted.read("MEMORY.md")
