"""Records against facts, and lists of facts against documents."""

import pytest

from memgit.language.genre import is_fact_list, is_record
from memgit.memory.document import Document


def last_entry(path, text):
    return Document(path, text.encode()).entries[-1]


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", "## 2026-02-01\n- Cone: 6"),
        ("MEMORY.md", "## 1 February 2026: glaze tests\n- Cone: 6"),
        ("MEMORY.md", "## Incident of Feb 1, 2026\n- Cone: 6"),
        ("MEMORY.md", "## Kiln (Feb 1-5, 2026)\n- Cone: 6"),
        ("MEMORY.md", "## Kiln (2026-02-01 to 2026-02-05)\n- Cone: 6"),
        ("MEMORY.md", "## Kiln check (2026-02-01 10:30)\n### Heat\n- Cone: 6"),
        ("MEMORY.md", "## Week 7\n- Cone: 6"),
        ("MEMORY.md", "## Sample reply\n- Cone: 6"),
        ("MEMORY.md", "## Firing history\n- Cone: 6"),
        ("MEMORY.md", "> Cone: 6"),
        ("MEMORY.md", "- **Bad:** Fired the kiln today."),
        ("MEMORY.md", "Good:\n- Fired the kiln today."),
        ("MEMORY.md", "- “We fire at cone six.” — Noor"),
        ("MEMORY.md", "- 2026-02-01\n  - Cone: 6"),
        ("memory/kiln.md", "## Glaze (2026-02-01)\n- Cone: 6"),
        ("memory/kiln.md", "## 2026年2月1日\n- Cone: 6"),
        ("memory/drafts/kiln.md", "- Cone: 6"),
        ("memory/kiln_scoreboard.md", "- Cone: 6"),
    ],
)
def test_records(path, text):
    assert is_record(last_entry(path, text))


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("MEMORY.md", "## Kiln (2026-02-01)\n- Cone: 6"),
        ("MEMORY.md", "## Kiln (built 2026-02-01, relined 2026-02-05)\n- Cone: 6"),
        ("MEMORY.md", "## Kiln (updated 2026-02-01 10:30)\n- Cone: 6"),
        ("MEMORY.md", "## Current status (2026-02-01 10:30)\n- Cone: 6"),
        ("TOOLS.md", "## Setup (updated 2026-02-01)\n- Cone: 6"),
        ("MEMORY.md", "## Notes on the history service\n- Port: 6"),
        ("memory/kiln.md", "## Glaze, as of 1 February 2026\n- Cone: 6"),
        ("memory/kiln.md", "## Kiln 2\n- Cone: 6"),
        ("reports/memory/kiln.md", "- Cone: 6"),
        (".claude/memory/review.md", "---\nname: Code review\ndescription: how\n---\nTwo people approve."),
    ],
)
def test_facts(path, text):
    assert not is_record(last_entry(path, text))


@pytest.mark.parametrize(
    ("text", "is_a_list"),
    [
        ("# Kiln\n- Cone: 6\n- The shelf is cracked.", True),
        ("# Kiln (updated 2026-02-01)\n- Cone: 6", True),
        ("# Kiln, 2026-02-01\n- Cone: 6", False),
        ("# Kiln move complete\n- Cone: 6", False),
        ("# Complete list of glazes\n- Cone: 6", True),
        ("# Glaze report\n- Cone: 6", False),
        ("# Kiln\n**Source:** a potters' magazine\n\n- Cone: 6", False),
        ("# Kiln\n## 1. Load\n- Slowly\n## 2. Fire\n- Slowly\n## 3. Cool\n- Slowly", False),
        ("# Kiln\n" + "The kiln stood cold all winter. " * 8, False),
    ],
)
def test_a_file_is_taught_by_entry_only_when_plainly_so(text, is_a_list):
    assert is_fact_list(Document("memory/kiln.md", text.encode())) == is_a_list
