"""Rendered by cmark-gfm, the parser that GitHub uses."""

import re
from urllib.parse import unquote

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from memgit import markup
from tests.rendering import rendered

PIECES = [
    *"`*_~[]()<>!#@&|\\$:-+=. \n\r\t%,1a\u2028é",
    *["```", "~~~", "- [x] ", "- [ ] ", "1. ", "<!--", "-->", "<img src=x>", "</details>", "&amp;", "&#64;"],
    *[
        "@octocat",
        "Fixes #12",
        "GH-7",
        "https://example.com/a/b/issues/3",
        "www.example.com",
        "a@example.com",
    ],
    *["[a](b)", "[^1]", "[a]: b", "::error::", "##[error]", "[skip ci]", "    ", "---", "mailto:a@b.c"],
]
texts = st.lists(st.sampled_from(PIECES), max_size=10).map("".join).filter(str.strip)
LIVE = re.compile(r"@[a-z]|#\d|GH-\d|/issues/\d|<[a-z!/]|- \[[ x]\]|\[skip ci\]|##\[|^\s*::", re.MULTILINE)


@pytest.mark.parametrize(
    ("render", "template", "tags"),
    [
        (markup.prose, "{}", ["p"]),
        (markup.prose, "## {}", ["h2"]),
        (markup.prose, "- {}", ["ul", "li"]),
        (markup.prose, "| {} |\n|---|", ["table", "thead", "tr", "th"]),
        (markup.code, "{}", ["p", "code"]),
        (markup.code, "- [x] {} <!-- marker -->", ["ul", "li", "input", "code"]),
        (markup.code_block, "{}", ["pre", "code"]),
    ],
)
@settings(max_examples=200)
@given(text=texts)
def test_text_is_shown_as_written_and_adds_no_element(render, template, tags, text):
    page = rendered(template.format(render(text)))

    assert page.tags == tags
    assert not LIVE.search(page.text)
    assert page.text.replace(markup.ZERO_WIDTH_SPACE, "").split() == text.split()


@given(texts)
def test_defused_text_is_inert_without_any_rendering(text):
    assert not LIVE.search(markup.defused(text))
    assert markup.defused(text).replace(markup.ZERO_WIDTH_SPACE, "") == text


@given(texts)
def test_prose_with_code_adds_only_code(text):
    page = rendered(markup.prose_with_code(text))

    assert set(page.tags) <= {"p", "code"}
    assert re.sub("[`\u200b]", "", page.text).split() == text.replace("`", "").split()


def test_prose_with_code_keeps_the_spacing():
    assert markup.prose_with_code("Run `a *b*` (or `c`), not *d*.") == r"Run `a *b*` (or `c`), not \*d\*."


def test_ordinary_text_is_left_alone():
    text = "Deploys (since 2026-01-05) use scripts/ship_it.sh: see std::vector, C# and issue 4."
    assert markup.prose(text) == text
    assert markup.code(text) == f"`{text}`"


def test_controls_and_reordering_marks_are_replaced():
    assert markup.code("a\x1b[2Jb\u202ec\udcff") == "`a\ufffd[2Jb\ufffdc\ufffd`"


def test_long_text_is_cut_before_it_is_escaped():
    assert markup.code("one\ntwo `three` four", limit=11) == "``one two `t…``"


def test_fitting_keeps_whole_blocks_and_counts_bytes():
    assert markup.fitting(["éé", "abc", "d"], room=10) == ["éé"]


def test_annotation_escapes_its_message_and_properties():
    command = markup.annotation("warning", "50%\r\n::error::x", path="a,b:c.md", line=3, title="stale")
    assert command == "::warning file=a%2Cb%3Ac.md,line=3,title=stale::50%25%0D%0A::error::x"
    assert markup.annotation("notice", "Done") == "::notice::Done"


@given(texts, texts)
def test_annotation_is_one_command(message, path):
    (line,) = markup.annotation("error", message, path=path).splitlines()
    assert unquote(line.split("::", 2)[2]).split() == message.split()
