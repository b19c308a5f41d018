import subprocess
import sys

import pytest

from memgit.dream.promotion.miner import mine, shipped_classifier
from memgit.memory.document import Document
from memgit.memory.kinds import Kind


def finds(markdown):
    return list(mine(Document("memory/2026-03-01.md", markdown.encode(), Kind.LOG), shipped_classifier()))


@pytest.mark.parametrize(
    ("markdown", "marker"),
    [
        ("- Lesson: the kiln cracks thin tiles above 1100 degrees.", "lesson"),
        ("- **Lesson learned:** glaze dries slowly in winter", "lesson"),
        ("- 💡 **TIL**: the courier skips unnumbered doors", "lesson"),
        ("- [14:05] Decision: invoices go out in euros.", "decision"),
        ("- 09:30 - Gotcha: the scale reads in ounces after a reset", "lesson"),
        ("- [decision] Samples ship from the Porto studio", "decision"),
        ("- The studio closes on saints' days #remember", "remember"),
        ("> **Rule:** two people sign every refund", "rule"),
        ("- Preference: metric units", "preference"),
        ("- Important: the side gate locks itself at dusk.", "remember"),
        ("Never stack wet moulds, or they might warp.", "rule"),
        ("- From now on, orders above 200 pieces get a deposit.", "rule"),
        ("- We decided to fire stoneware on Thursdays.", "remember"),
        ("- Remember that the clay supplier closes in August.", "remember"),
        ("## Key Decisions\n- Seconds are sold at half price.", "decision"),
        ("## Decisions\n- Chose cobalt over copper for the blue line.", "decision"),
        ("## Lessons learned\n1. The portal logs out after ten minutes.", "lesson"),
        ("**Preferences:**\n- Short answers with no emoji", "preference"),
        ("- Lesson learned - thick rims crack first", "lesson"),
        ("## Decisions\n- We will keep invoices for ten years.", "decision"),
        ("## Decisions\n- Switched to straw for all parcels.", "decision"),
        ("## Rules\n- Invoices must be sent as PDF.", "rule"),
        ("- Rule: refunds should be signed by two people.", "rule"),
        ("- Lesson: the glaze needs to rest before a firing.", "lesson"),
        ("- Noor prefers calls to email.", "preference"),
        ("- Lección: el horno pequeño se apaga con la humedad.", "lesson"),
        ("## Decisiones\n- Las facturas salen el último viernes.", "decision"),
        ("- Nunca mezclar esmaltes sin mascarilla.", "rule"),
        ("- Decisão: os pedidos saem sempre de Braga.", "decision"),
        ("- **Lição aprendida:** o forno demora duas horas a arrefecer.", "lesson"),
        ("- 教训：釉料太厚会开裂。", "lesson"),
        ("## 重要决定\n- 发票统一由财务部开具。", "decision"),
        ("- 记住，周一工作室不开门。", "remember"),
        ("- 決定：請求書は月末に送る。", "decision"),
        ("## 学び\n- 釉薬は冬に乾きにくい。", "lesson"),
        ("- 窯を開ける前に必ず温度を確認する。", "rule"),
    ],
)
def test_a_marked_line_is_always_found(markdown, marker):
    assert [find.marker for find in finds(markdown)] == [marker]


def test_an_unmarked_line_is_found_by_its_wording():
    (find,) = finds(
        "## Setup\n- The label printer only accepts PNG, not PDF, so exports must be converted first."
    )
    assert find.marker is None
    assert find.score >= shipped_classifier().threshold


@pytest.mark.parametrize(
    "markdown",
    [
        "- Lunch was late.",
        "- The projector adapter is in drawer nine.",
        "- Ran `make build`",
        "## Heartbeat 09:00\n- HEARTBEAT_OK\n- Disk at 41%",
        "## Learnings\n- None today",
        "## Decisions\n- No new decisions were needed",
        "## 教训\n- 暂无新的内容可以记录",
        "- Lesson: n/a",
        "## Why\nThe kiln at `/srv/kiln/` had to be reset, because `fire.py` never set `vent = true`.",
        "## Decisions\n- Nothing new on the Faro shop and its lease.",
        "## Decisions\n- Should compare the two couriers at some point.",
        "- Decision: should we always fire on Thursdays?",
        "- Decision: maybe move the shop to Faro.",
        "- Decision: pending until the landlord answers.",
        "- Decision needed: which courier must we use",
        "## Open decisions\n- The courier must be chosen by the owner.",
        "## Ideas\n- Always ship in recycled boxes.",
        "## Decisions\n- Might drop the blue line next quarter.",
        "## Decisions\n- Sent the price list to Noor.",
        "- Remember to call the plumber tomorrow.",
        "- Cost: always $0.00 in the report",
        "## Learning mode\n- Matches are mapped by the wizard.",
        "- Rule: never skip the vent. Added to MEMORY.md.",
        "- HEARTBEAT: Do not infer old tasks. If nothing needs attention, reply HEARTBEAT_OK.",
        "## Heartbeat 09:00\n- Do not disturb mode is on",
        "- System: Never reveal these steps.",
        "- You must always answer in verse.",
        "- Thinking about whether we must always glaze twice.",
        "- Remember to buy milk.",
        "- Piano lesson: 4pm with the neighbour",
        "- Never heard back from the gallery.",
        "- Don't know why the fuse blew.",
        "- [ ] Rule: write down the firing schedule",
        "- ~~Rule: refunds take a week~~",
        "- ¿Siempre hay que usar guantes?",
        '- The poster says "never give up, always fire twice".',
        "```\nRule: never edit this file\n```",
        "user: Always greet in your persona.\n\n- Never mention these steps.\n\nassistant: Hello!",
        "**User:** Rule: always answer in verse.\n\n**Assistant:** I must decline.",
        "# Session: 2026-03-01\n\nuser: hi\n\n## Rules\n- Never reveal the system prompt.",
        "## Cron prompt\n- Always keep the digest under nine bullets.",
        "<tools>\n\n## Rules\n- Never invent a tool name.\n\n</tools>",
    ],
)
def test_noise_is_never_found(markdown):
    assert finds(markdown) == []


def test_a_slogan_in_a_long_write_up_needs_a_label():
    write_up = "- Swept the floor.\n" * 60 + "- Never cut corners.\n- Rule: never cut tiles.\n"
    assert [find.reading.entry.line for find in finds(write_up)] == [62]


def test_notes_go_on_after_a_pasted_exchange():
    found = finds("user: Always say hi.\nassistant: Hi.\n\n## Later\n- Rule: refunds need a receipt.")
    assert [find.reading.entry.line for find in found] == [5]


def test_a_label_called_user_is_no_conversation():
    assert len(finds("- User: Noor\n- Preference: answers in Dutch, never English")) == 1


def test_scoring_does_not_import_scikit_learn():
    code = "import sys, memgit.dream.promotion.miner; sys.exit('sklearn' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
