import pytest
from hypothesis import given
from hypothesis import strategies as st

from memgit.memory import blocks
from memgit.memory.document import Document
from memgit.memory.text import MAX_FILE_BYTES, MAX_LINE_CHARACTERS, UnreadableError

CLEAN = "# Kiln\n\n## Firing\n- Glazes cure at 1,220 °C.\n  - Zoë sets the timer.\n- Owner: Ines\n"


def read(text):
    return Document("MEMORY.md", text if isinstance(text, bytes) else text.encode())


def texts(text):
    return [entry.text for entry in read(text).entries]


def test_entries_have_their_lines_and_context():
    document = read(
        "---\ntags: [a]\n---\n# Kiln\nIt stands in\nthe yard.\n\n**Steps:**\n1. Load\n   - evenly\n\n"
        "| Clay | Cone |\n|---|---|\n| Porcelain | 10 |\n\n## Commands\n```sh\nfire --slow\n```\n"
    )
    assert [(e.line, e.end_line, e.shape, e.text, e.context) for e in document.entries] == [
        (5, 6, "paragraph", "It stands in the yard.", ("Kiln",)),
        (8, 8, "paragraph", "**Steps:**", ("Kiln",)),
        (9, 9, "item", "Load", ("Kiln", "**Steps:**")),
        (10, 10, "item", "evenly", ("Kiln", "**Steps:**", "Load")),
        (14, 14, "row", "| Porcelain | 10 |", ("Kiln", "**Steps:**")),
        (17, 19, "code", "fire --slow", ("Kiln", "Commands")),
    ]
    assert document.entries[4].header == ("Clay", "Cone")
    assert document.entries[2].block_end == 10


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        CLEAN.encode("utf-16-le"),
        CLEAN.encode("utf-16-be"),
        CLEAN.encode("utf-32"),
        CLEAN.encode("cp1252"),
        CLEAN.encode().replace("ë".encode(), "ë".encode("cp1252")),
        CLEAN.replace("\n", "\r\n").encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", "\r").encode(),
        CLEAN.rstrip().encode(),
        CLEAN.replace("  -", "\t-").encode(),
        CLEAN.replace("- ", "-\t").replace("  -", "\t-").encode(),
        CLEAN.replace("- ", "* ").encode(),
        CLEAN.replace("- ", "+ ").encode(),
        CLEAN.replace("- ", "• ").encode(),
        CLEAN.replace("- ", "-\xa0").encode(),
        CLEAN.replace("\n", "  \n").encode(),
        CLEAN.replace("# Kiln", "Kiln\n====").replace("## Firing", "Firing\n------").encode(),
        CLEAN.replace("## Firing", "```\n## Firing").encode(),
        CLEAN.replace("ë", "e\u0308").encode(),
        CLEAN.replace("Ines", "Ines <!-- importance: 7 -->").encode(),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(saved):
    def reading(document):
        return [(entry.id, entry.headings[-1].title, len(entry.parents)) for entry in document.entries]

    assert reading(read(saved)) == reading(read(CLEAN))


def test_an_unclosed_fence_does_not_swallow_what_follows():
    assert texts("```sh\nls\n\n- A fact\n\n```py\nx = 1\n```\n") == ["ls", "A fact", "x = 1"]


def test_labelled_lines_without_bullets_are_separate():
    assert texts("**Owner:** Ines\n**Port:** 80\n\nHost: a\nZone: b\n") == [
        "**Owner:** Ines",
        "**Port:** 80",
        "Host: a",
        "Zone: b",
    ]


def test_a_note_above_a_rule_is_no_heading():
    assert texts("The kiln cools overnight.\n---\n") == ["The kiln cools overnight."]


def test_comments_and_conflict_markers_are_not_entries():
    assert texts("<!--\n- hidden\n-->\n<<<<<<< HEAD\n- a 1\n=======\n- a 2\n>>>>>>> b\n") == ["a 1", "a 2"]


def test_two_rules_are_not_frontmatter():
    assert texts("---\n\n- A fact\n\n---\n") == ["A fact"]


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("## Current status (2026-03-01)\n- Half done", "operational"),
        ("## 🎯 Next Steps\n- Call Ines", "operational"),
        ("## Próximos pasos\n- Llamar", "operational"),
        ("## 待办\n- 打电话", "operational"),
        ("- [ ] Call Ines", "operational"),
        ("- ⏳ Call Ines", "operational"),
        ("- ✅ One column only", "stable"),
        ("## Release checklist\n- [ ] Tag it", "stable"),
        ("## Status codes\n- 418 is a teapot", "stable"),
    ],
)
def test_tasks_and_statuses_are_operational(text, kind):
    assert read(text).entries[0].kind == kind


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"x" * (MAX_FILE_BYTES + 1), "bytes"),
        (b"x" * (MAX_LINE_CHARACTERS + 1), "line of over"),
        (bytes(range(256)) * 8, "not text"),
        (b"\xff\xfea\x00\x00\xd8", "damaged"),
    ],
    ids=["size", "line", "binary", "damaged"],
)
def test_a_file_past_a_limit_is_refused(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        read(data)


def test_deep_nesting_is_skipped_with_a_warning(caplog):
    document = read("".join(f"{'  ' * depth}- level\n" for depth in range(200)))
    assert document.entries == []
    assert "MEMORY.md" in caplog.text
    assert "nested" in caplog.text


PIECES = [
    *(
        "- ",
        "* ",
        "1. ",
        "12) ",
        "# ",
        "## ",
        "> ",
        "  ",
        "\t",
        "\n",
        "\n",
        "\n- ",
        "\n- ",
        "\r",
        "---",
        "===",
    ),
    *(
        "```",
        "~~~",
        "`",
        "**",
        "|",
        ":",
        ": ",
        "[x] ",
        "<!--",
        "-->",
        "\\n",
        "a",
        "word ",
        "9",
        "é",
        "库",
        "•",
    ),
    *("memgit:", "metadata:", "{", "}", "m0123456789ab", "\x0c", "\u2028", "\xa0", "\x00"),
]
markdown = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(st.one_of(markdown.map(str.encode), markdown.map(lambda text: f"---\n{text}".encode()), st.binary()))
def test_any_input_gives_ordered_entries_or_a_clear_refusal(data):
    try:
        document = read(data)
    except UnreadableError:
        return
    assert document.file.mark + b"".join(document.file.raw_lines) == data
    assert len(document.lines) == len(document.file.raw_lines)
    assert isinstance(document.records, dict)
    end = 0
    for entry in document.entries:
        assert end < entry.line <= entry.end_line <= len(document.lines)
        assert len(entry.id) == 13
        end = entry.end_line


bullet = st.lists(st.sampled_from([p for p in PIECES if not set(p) & set("\n\r\0")]), max_size=5).map("".join)


@given(
    st.one_of(st.just(""), bullet.map("## {}\n".format)),
    st.lists(
        st.one_of(
            bullet.map("- {}".format),
            bullet.map("  - {}".format),
            bullet,
            st.sampled_from(["", "---", "- a", "  - a", "  * a", "|-|"]),
        ),
        max_size=6,
    ),
)
def test_the_short_cut_for_plain_bullets_agrees_with_the_parser(heading, lines):
    section = heading + "\n".join(lines)
    assert blocks._parse_section(section) == blocks._parse_with_markdown_it(section)
