import pytest

from memgit.memory.edits import Splice, apply_splices
from memgit.memory.text import TextFile

SENTENCES = [
    ("gbk", "窑炉每天晚上冷却，钥匙在门卫那里"),
    ("gbk", "釉料放在二楼"),
    ("big5", "窯爐每天晚上冷卻，鑰匙在門房那裡"),
    ("shift_jis", "窯の予定表はソフトで管理する"),
    ("shift_jis", "ソフトウェア"),
    ("euc_jp", "窯は夜のあいだに冷える"),
    ("euc_kr", "가마는 밤새 식는다"),
    ("cp1251", "Печь остывает за ночь"),
    ("cp1252", "A manutenção do forno é às terças"),
    ("cp1252", "¿Cuándo se enfría el horno?"),
    ("cp1252", "£5"),
]


@pytest.mark.parametrize(("encoding", "text"), SENTENCES)
def test_a_code_page_is_read(encoding, text):
    assert TextFile(f"# Studio\n\n- {text}\n".encode(encoding)).lines[-1] == f"- {text}"


@pytest.mark.parametrize(("encoding", "text"), SENTENCES)
def test_so_is_a_line_of_it_in_a_utf8_file(encoding, text):
    data = "- Zoë runs the café\n".encode() + f"- {text}\n".encode(encoding)
    assert TextFile(data).lines == ["- Zoë runs the café", f"- {text}"]


def test_a_short_line_that_happens_to_be_valid_utf8_is_read_like_the_others():
    assert TextFile("## 系统\n- 窑炉每天晚上冷却\n".encode("gbk")).lines[0] == "## 系统"


def test_a_torn_character_leaves_the_rest_of_its_line_alone():
    assert TextFile("- 窑炉每天晚上冷却".encode()[:-1]).text.startswith("- 窑炉每天晚上冷")


@pytest.mark.parametrize(
    "note",
    [
        *(text.encode(encoding) for encoding, text in SENTENCES),
        "窯の予定表は".encode("cp932")
        + b"\xfa\x5c\x87\x90",  # Python writes these two signs with other bytes.
        "Piec stygnie całą noc".encode("cp1250"),
        b"\x81 \x8d \x9d",
    ],
)
@pytest.mark.parametrize("above", [b"", "- Zoë\n".encode()])
def test_an_edit_keeps_the_bytes_of_the_rest_of_its_line(note, above):
    data, line = above + b"- %s Port: 25 <!-- %s -->\n" % (note, note), above.count(b"\n") + 1
    new = TextFile(data).lines[-1].replace("Port: 25", "Port: 587")
    assert apply_splices(data, [Splice("f", line, line, (new,))]).data == data.replace(b": 25", b": 587")
