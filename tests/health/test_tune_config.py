import pytest

from memgit.errors import InputError
from memgit.health.tune import with_curves, write_curves
from memgit.memory.config import Curve
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.recall.search import open_listing
from memgit.repo.repository import Repository

CURVES = {Kind.LOG: Curve(0.25, 0.5)}
LOG = "log: {rate: 0.25, floor: 0.5}"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("", f"decay:\n  {LOG}\n"),
        ("# Ours", f"# Ours\ndecay:\n  {LOG}\n"),
        ("paths:\n  log:\n    - notes/\n# End\n", f"paths:\n  log:\n    - notes/\ndecay:\n  {LOG}\n# End\n"),
        ("root: |\n  a\n", f"root: |\n  a\ndecay:\n  {LOG}\n"),
        ("decay:  # Later\nroot: a\n", f"decay:  # Later\n  {LOG}\nroot: a\n"),
        ("decay: {}\n", f"decay: {{{LOG}}}\n"),
        ("decay: null # Off\n", f"decay: {{{LOG}}} # Off\n"),
        ("decay:\n  log: # Soon\n", f"decay:\n  {LOG} # Soon\n"),
        ("{root: a}\n", f"{{root: a, decay: {{{LOG}}}}}\n"),
        ("decay:\n\tstable: {rate: 1}\n", f"decay:\n\tstable: {{rate: 1}}\n\t{LOG}\n"),
        ("decay:\r\n  log: {rate: 1, floor: '0'} # é\r\n", f"decay:\r\n  {LOG} # é\r\n"),
        (
            "decay:\n    log:\n        rate: 1  # Fast\n\n# Where\nroot: a\n",
            "decay:\n    log:\n        rate: 0.25  # Fast\n        floor: 0.5\n\n# Where\nroot: a\n",
        ),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_only_the_curve_changes(before, after, encoding):
    assert with_curves(".memgit.yaml", before.encode(encoding), CURVES) == after.encode(encoding)


def test_refuses_an_edit_that_would_change_another_setting():
    shared = b"decay:\n  stable: &slow {rate: 0.01, floor: 0.9}\n  log: *slow\n"
    with pytest.raises(InputError, match=f"by hand: {LOG}"):
        with_curves(".memgit.yaml", shared, CURVES)


def test_writes_to_the_config_of_a_workspace_in_a_subfolder(repo):
    repo.commit("2026-01-01", {"agent/MEMORY.md": "- Lunch is at noon\n", "agent/.memgit.yaml": "# Ours\n"})
    assert write_curves(Memory(open_listing(Repository.open(repo.root))), CURVES) == "agent/.memgit.yaml"
    assert repo.read("agent/.memgit.yaml") == f"# Ours\ndecay:\n  {LOG}\n"
