import asyncio
import os
import subprocess
import sys

import pytest
from mcp import Client, StdioServerParameters, stdio_client

from memgit.agents.mcp_server import build_server
from tests.scratch import FAKE_TOKEN


@pytest.fixture
def repo(repo):
    repo.commit(
        "2026-03-01", {"MEMORY.md": f"- Releases are cut on Tuesdays.\n- The robot's key is {FAKE_TOKEN}.\n"}
    )
    return repo


def call(directory, tool, **arguments):
    async def session():
        async with Client(build_server(directory)) as client:
            return await client.call_tool(tool, arguments)

    return asyncio.run(session())


def test_the_command_serves_its_four_tools_over_stdio(repo):
    entry = repo.top("releases cut")["id"]
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "memgit", "mcp"], cwd=repo.root, env=dict(os.environ)
    )
    calls = {
        "recall": {"query": "when are releases cut"},
        "cite": {"ids": [entry]},
        "why": {"id": entry},
        "remember": {"text": "Invoices go out monthly."},
    }

    async def session():
        async with Client(stdio_client(server)) as client:
            assert {tool.name for tool in (await client.list_tools()).tools} == calls.keys()
            return {tool: (await client.call_tool(tool, calls[tool])).content[0].text for tool in calls}

    answers = asyncio.run(session())
    assert answers["recall"].startswith(f"[{entry}] Releases are cut on Tuesdays.")
    assert "citations: 1" in answers["why"]
    assert "Invoices go out monthly." in repo.read("memory/2026-03-01.md")


def test_no_answer_is_said(repo):
    assert (
        call(repo.root, "recall", query="ferry timetable").content[0].text
        == "Memory has no confident answer."
    )


def test_a_secret_is_not_handed_to_the_model(repo):
    answers = [
        call(repo.root, "recall", query="robot key"),
        call(repo.root, "why", id=repo.top("robot key")["id"]),
    ]
    for answer in answers:
        assert "robot" in answer.content[0].text
        assert FAKE_TOKEN[:12] not in answer.content[0].text


@pytest.mark.parametrize(
    ("tool", "arguments", "remedy"),
    [
        ("recall", {"query": " "}, "Ask a question"),
        ("cite", {"ids": ["m0123456789ab"]}, "No entry has the id"),
        ("remember", {"text": f"Use {FAKE_TOKEN}"}, "looks like a secret"),
    ],
)
def test_the_model_reads_what_went_wrong(repo, tool, arguments, remedy):
    result = call(repo.root, tool, **arguments)
    assert result.is_error
    assert remedy in result.content[0].text
    assert repo.git("status", "--porcelain") == ""


def test_outside_a_repository_the_server_still_explains(tmp_path):
    assert "not in a git working tree" in call(tmp_path, "recall", query="anything").content[0].text


def test_an_old_mcp_package_gets_a_remedy_and_no_traceback(repo, tmp_path):
    """Version 1 has no `mcp.server.mcpserver`."""
    repo.write({"../old/mcp/__init__.py": "", "../old/mcp/server/__init__.py": ""})
    path = os.pathsep.join([str(tmp_path / "old"), *sys.path])
    command = [sys.executable, "-m", "memgit", "-C", repo.root, "mcp"]
    done = subprocess.run(
        command, env=os.environ | {"PYTHONPATH": path}, input="", capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1)
    assert "mcp 2.0 or later" in done.stderr
