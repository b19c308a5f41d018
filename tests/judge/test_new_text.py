"""A model's words go into a line without disturbing how it is written."""

import pytest

from memgit.judge.new_text import with_edits, with_text
from memgit.judge.proposal import Edit, UnsoundError
from memgit.memory.entry import Shape

ITEM = Shape.ITEM


@pytest.mark.parametrize(
    ("markdown", "shape", "old", "new", "result"),
    [
        ("  * **Port:** 25 <!-- 25 -->", ITEM, "25", "587", "  * **Port:** 587 <!-- 25 -->"),
        ("- Port 25, not 2500", ITEM, "25", "587", "- Port 587, not 2500"),
        ("1. Step 1", ITEM, "1", "2", "1. Step 2"),
        ("- Plugins: lint, wiki", ITEM, ", wiki", "", "- Plugins: lint"),
        ("- Plugins: lint, wiki, spell", ITEM, "wiki, ", "", "- Plugins: lint, spell"),
        ("- ⏳ Glaze the mugs", ITEM, "⏳ ", "", "- Glaze the mugs"),
        ("- Kiln (broken) in the shed", ITEM, " (broken)", "", "- Kiln in the shed"),
        ("- Kiln (broken)", ITEM, " (broken)", ", mended", "- Kiln, mended"),
        ("- [ ] Glaze", ITEM, "- [ ] Glaze", "- [x] Glaze", "- [x] Glaze"),
        ("- Runs on the old\n  kiln by night", ITEM, "old kiln", "wheel", "- Runs on the wheel by night"),
        ("- 当前模型是甲型", ITEM, "甲型", "乙型", "- 当前模型是乙型"),
        ("| Mailer | 25 | Ana |", Shape.ROW, "25", "587", "| Mailer | 587 | Ana |"),
        ("## Kiln (broken)", Shape.HEADING, "broken", "mended", "## Kiln (mended)"),
        ('description: "port 25"', Shape.DESCRIPTION, "25", "587", 'description: "port 587"'),
        ("```\nfire\ncool\nsell\n```", Shape.CODE, "fire ⏎ cool", "dry ⏎ fire", "```\ndry\nfire\nsell\n```"),
        ("```\nfire\n  cool\n  sell\n```", Shape.CODE, "cool ⏎ ", "", "```\nfire\n  sell\n```"),
    ],
)
def test_an_edit_changes_only_its_part(markdown, shape, old, new, result):
    assert with_edits(markdown, shape, [Edit(old, new)]) == result


@pytest.mark.parametrize(
    ("edits", "reason"),
    [
        ([Edit("26", "587")], '"26" is not in the line'),
        ([Edit("", "587")], "is not in the line"),
        ([Edit("trigger", "cue")], "is not in the line"),
        ([Edit("mail", "post")], "more than once"),
        ([Edit("25 for", "587 for"), Edit("for mail", "for post")], "overlap"),
        ([Edit(":** 25", ": 587")], "markup open"),
    ],
)
def test_an_edit_that_could_go_wrong_is_dropped(edits, reason):
    with pytest.raises(UnsoundError, match=reason):
        with_edits("- **Port of mail:** 25 for mail <!-- trigger -->", ITEM, edits)


@pytest.mark.parametrize(
    ("markdown", "text", "result"),
    [
        ("* **Port:** `25` <!-- keep -->", "Port: 587", "* **Port:** `587` <!-- keep -->"),
        ("* **Port:** 25", "**Port:** `587`", "* **Port:** `587`"),
        ("- Ana runs the\n  night shift.", "Eli runs the night shift.", "- Eli runs the\n  night shift."),
        ("- Plugins: lint, wiki", "Plugins: lint", "- Plugins: lint"),
        ("- Plugins: lint", "Plugins: lint, wiki", "- Plugins: lint, wiki"),
        ("- [ ] Glaze the mugs", "[x] Glaze the mugs", "- [x] Glaze the mugs"),
        ("- Clays: red, buff and white.", "Clays: red and buff.", "- Clays: red and buff."),
        ("- Old kiln: shed", "kiln: shed", "- kiln: shed"),
        ("- kiln: shed", "New kiln: shed", "- New kiln: shed"),
        ("- Kiln is **very broken** now", "Kiln is fine", "- Kiln is fine"),
    ],
)
def test_a_whole_text_keeps_the_lines_markup_wrapping_and_comments(markdown, text, result):
    assert with_text(markdown, ITEM, text) == result
