import subprocess
import sys

import pytest

LOAD_COMMAND = """
import sys
from memgit.cli.main import memgit
assert memgit.get_command(None, sys.argv[1]).name == sys.argv[1]
print(*sys.modules)
"""


@pytest.mark.parametrize(
    ("command", "needless"),
    [
        ("hook", {"memgit.agents.mcp_server", "memgit.agents.sync", "memgit.repo"}),
        ("cite", {"memgit.recall.explain", "memgit.sources.remember"}),
        ("ingest", {"memgit.agents.sync"}),
        ("status", {"scipy"}),
        ("init", {"httpx"}),
        ("dream", {"httpx"}),
    ],
)
def test_a_command_does_not_import_what_only_others_in_its_file_need(command, needless):
    imported = subprocess.check_output([sys.executable, "-c", LOAD_COMMAND, command], text=True).split()
    assert needless.isdisjoint(imported)
