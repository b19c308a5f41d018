import hashlib

import pytest

from memgit.memory.document import Document


def last_id(text, path="MEMORY.md"):
    return Document(path, text.encode()).entries[-1].id


@pytest.mark.parametrize(
    ("text", "recipe"),
    [
        ("## Ops\n- Backups run **nightly**, at 02:00.", "backups run nightly at 02:00"),
        ("# Services\n## Mailer\n### Config\n- Port: 587", "mailer\nport 587"),
        (
            "# Memory\n- Mailer\n  - It needs a restart after every deploy",
            "mailer\nit needs a restart after every deploy",
        ),
        ("# People\n| Name | Zone |\n|-|-|\n| Ines | UTC+1 |", "people\nname\nzone\nines utc + 1"),
        ("- [x] Order the new standing desks", "✅ order the new standing desks"),
        ("- 发票由财务部门审核。", "发 票 由 财 务 部 门 审 核"),
    ],
)
def test_the_recipe_is_the_documented_one(text, recipe):
    assert last_id(text) == "m" + hashlib.sha256(recipe.encode()).hexdigest()[:12]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("## A\n* The scanner pairs over Wi-Fi only.", "# B\n\n1. The `scanner` _pairs_\n   over wi-fi only"),
        ("# Memory\n## Mailer\n- **Port:** 587", "# Mailer\n- Port: 587"),
        ("# 2026-03-01\n## Mailer\n- Port: 587", "# Services\n## Mailer\n- **Port**: 587"),
        ("- 发票由财务\n  部门审核。", "- **发票**由财务部门审核"),
    ],
)
def test_an_id_survives_reformatting_and_moves(first, second):
    assert last_id(first) == last_id(second, "memory/elsewhere.md")


def test_a_bare_value_is_another_fact_under_another_subject():
    assert last_id("## Mailer\n- Status: live") != last_id("## Importer\n- Status: live")
