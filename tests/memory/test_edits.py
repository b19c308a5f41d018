from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memgit.memory.document import Document
from memgit.memory.edits import EditError, Splice, apply_splices, can_hold_records, with_records
from memgit.memory.records import Record

ID = "m0123456789ab"
RECORDS = {ID: Record(citations=4, last=date(2026, 3, 2))}
ROW = f"  {ID}: {{citations: 4, last: 2026-03-02}}"

encodings = st.sampled_from([("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("", "cp1252")])
lines = st.lists(
    st.tuples(st.text("- aé*\t", max_size=8), st.sampled_from(["\n", "\r\n"])), min_size=1, max_size=8
)


@given(encodings, lines, st.data())
def test_bytes_outside_an_edit_stay_as_they_were(encoding, parts, data):
    mark, codec = encoding
    raw = [(text + end).encode(codec) for text, end in parts]
    line = data.draw(st.integers(1, len(raw)))
    end_line = data.draw(st.integers(line - 1, len(raw)))
    edited = apply_splices(mark.encode(codec) + b"".join(raw), [Splice("f", line, end_line, ("new",))]).data
    before, after = mark.encode(codec) + b"".join(raw[: line - 1]), b"".join(raw[end_line:])
    assert edited in [before + f"new{end}".encode(codec) + after for end in ("\n", "\r\n")]


@given(encodings, lines)
def test_adding_and_removing_records_gives_the_file_back(encoding, parts):
    original = (encoding[0] + "# T\n" + "".join(text + end for text, end in parts)).encode(encoding[1])
    counted = Document("f", with_records(Document("f", original), RECORDS))
    assert counted.records == RECORDS
    assert with_records(counted, {}) == original


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("- a", f"---\nmemgit:\n{ROW}\n---\n- a"),
        ("---\nx: a: b  # c\n---\n", f"---\nx: a: b  # c\nmemgit:\n{ROW}\n---\n"),
        (f"---\nmemgit:\n  {ID}:\n    citations: 1\n\nx: 1\n---\n", f"---\nmemgit:\n{ROW}\n\nx: 1\n---\n"),
        (
            f"---\nmetadata:\n  memgit:\n    {ID}: {{citations: 1}}\n  type: user\n---\n",
            f"---\nmetadata:\n  memgit:\n  {ROW}\n  type: user\n---\n",
        ),
    ],
)
def test_only_memgits_key_is_rewritten(before, after):
    assert with_records(Document("f", before.encode()), RECORDS).decode() == after


@pytest.mark.parametrize("text", ["---\nmemgit: {m0: [\n---\n", '---\n{"a": 1}\n---\n', "---\n\ntext\n"])
def test_frontmatter_that_an_edit_could_harm_takes_no_records(text):
    assert not can_hold_records(Document("f", text.encode()))


def test_insertions_at_one_place_share_their_heading():
    splices = [Splice.after("f", 1, f"- {n}", ("\n## New",)) for n in "ab"] + [Splice.after("f", 1, "- c")]
    assert apply_splices(b"- old", splices).data == b"- old\n- c\n\n## New\n- a\n- b\n"


def test_text_that_the_encoding_lacks_is_refused():
    with pytest.raises(EditError, match="cp1252"):
        apply_splices("- crêpe\n".encode("cp1252"), [Splice.after("f", 1, "- 库")])


def test_overlapping_edits_are_refused():
    with pytest.raises(EditError, match="overlap"):
        apply_splices(b"a\nb\nc\n", [Splice("f", 1, 2), Splice("f", 2, 3)])


@pytest.mark.parametrize("data", [b"a\r\nb\r\nold\n", b"a\nb\nold\r\n", b"a\r\nb\r\nold"])
def test_a_rewritten_line_ends_as_it_did(data):
    assert apply_splices(data, [Splice("f", 3, 3, ("new",))]).data == data.replace(b"old", b"new")
