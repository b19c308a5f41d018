from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from memgit.agents.sync.markdown import CannotMergeError, merge_markdown

CASES = yaml.safe_load(Path(__file__).with_name("merges.yaml").read_text())


def merge(*sides, **options):
    return merge_markdown(*(side.encode() for side in sides), **options).decode()


@pytest.mark.parametrize("name", CASES)
def test_merge(name):
    *sides, merged = (text.replace("|", "\n") for text in CASES[name])
    assert merge(*sides) == merged


def test_rows_stay_in_their_table():
    table = "| hive | queen |\n|---|---|\n| east | Ada |\n"
    merged = merge(table, table + "| west | Bea |\n", table + "| north | Cat |\n\nMoved in May.\n")
    assert merged == table + "| north | Cat |\n| west | Bea |\n\nMoved in May.\n"


def test_two_rewrites_of_one_entry_are_refused_or_both_kept():
    sides = ("# T\n- Port: 80\n", "# T\n- Port: 81\n", "# T\n- New\n- Port: 82\n")
    with pytest.raises(CannotMergeError, match=r"line 2 \(theirs: 3\)"):
        merge(*sides)
    assert merge(*sides, keep_both=True) == "# T\n- New\n- Port: 82\n- Port: 81\n"


def test_two_values_for_one_field_are_refused():
    with pytest.raises(CannotMergeError, match="frontmatter"):
        merge(*(f"---\nname: {name}\n---\n" for name in "abc"))


def test_a_merge_that_would_comment_entries_out_is_refused():
    with pytest.raises(CannotMergeError, match="hide"):
        merge("- a\n\n- b\n\n- c\n", "<!--\n\n- a\n\n- b\n\n- c\n", "- a\n\n- b\n\n-->\n\n- c\n")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_encoding_and_line_ends_stay(encoding, newline):
    texts = ("- café\n", "- café\n- über\n", "- thé\n- café\n", "- thé\n- café\n- über\n")
    *sides, merged = (text.replace("\n", newline).encode(encoding) for text in texts)
    assert merge_markdown(*sides) == merged


def test_the_side_that_changed_the_encoding_sets_it():
    ours = "- café\r\n- b\r\n".encode("utf-16")
    merged = merge_markdown("- café\n".encode(), ours, "- a\n- café\n".encode())
    assert merged == "- a\r\n- café\r\n- b\r\n".encode("utf-16")


def test_text_that_the_encoding_cannot_hold_makes_the_file_utf_8():
    merged = merge_markdown(b"- a\n", "- a\n- café\n".encode("cp1252"), "- a\n- 蜂\n".encode())
    assert merged.decode() == "- a\n- 蜂\n- café\n"


def test_stray_bytes_and_mixed_line_ends_stay():
    base = "- é\n".encode() + b"- caf\xe9\r\n- c\n"
    assert merge_markdown(base, base + b"- d\n", b"- a\n" + base) == b"- a\n" + base + b"- d\n"


FORMS = [
    "- {}",
    "  - {}",
    "1. {}",
    "\n{}.\n",
    "\n# {}",
    "\n## {}",
    "### {}",
    "```\n{}\n```",
    "> {}\n",
    "**{}:**",
]
FORMS += ["\n| {} | b |\n|---|---|\n| row | c |\n", "\n{}\n---", "\n<!-- {} -->"]


@st.composite
def versions(draw):
    """Each side removes some blocks and adds others, every one with a word of its own."""

    def blocks(side, most):
        forms = draw(st.lists(st.sampled_from(FORMS), max_size=most))
        return {f"{side}{n}x": form.format(f"{side}{n}x") + "\n" for n, form in enumerate(forms)}

    base, sides = blocks("base", 8), []
    for name in ("ours", "theirs"):
        side = [block for block in base.items() if draw(st.integers(0, 4))]
        for block in blocks(name, 3).items():
            side.insert(draw(st.integers(0, len(side))), block)
        sides.append(dict(side))
    return base, *sides


@given(versions())
def test_nothing_that_was_added_or_kept_is_lost(sides):
    base, ours, theirs = sides
    merged = merge(*("".join(side.values()) for side in sides), keep_both=True)
    for word in (ours.keys() | theirs.keys()) - base.keys() | (ours.keys() & theirs.keys()):
        assert word in merged


@given(versions())
def test_a_change_on_one_side_or_on_both_alike_arrives_as_it_is(sides):
    base, changed, _ = ("".join(side.values()) for side in sides)
    assert merge(base, changed, base) == merge(base, changed, changed) == changed
    assert merge(base, base, changed) == changed


def test_lines_in_a_code_page_keep_their_bytes_however_each_side_is_read():
    ours, theirs = "- 密码\n".encode("gbk"), "- 窑炉每天晚上冷却，钥匙在门卫那里\n".encode("gbk")
    assert merge_markdown(b"- a\n", b"- a\n" + ours, b"- a\n" + theirs) == b"- a\n" + theirs + ours
