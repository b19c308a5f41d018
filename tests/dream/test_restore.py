import subprocess
import sys

import pytest

from memgit.dream.archive import archive_of
from memgit.dream.change import Change
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
from memgit.repo.repository import Repository
from tests.scratch import FAKE_TOKEN, set_day


def archive(repo, data, *edits):
    """Write `data`, make each edit (a line, and its new text or None) as a dream would, and give the ids."""
    repo.write({"MEMORY.md": data})
    memory, changes = Memory(WorkingTree(Repository.open(repo.root))), []
    for line, new in edits:
        splice = Splice("MEMORY.md", line, line, (new,) if new else ())
        changes.append(Change("supersede", "MEMORY.md", "", new, "", (), (str(line),), (splice,)))
        repo.write({item.file: item.as_bytes() for item in archive_of(memory, changes[-1], ())})
    before = memory.documents["MEMORY.md"].file.data
    repo.write({"MEMORY.md": apply_splices(before, [change.splices[0] for change in changes]).data})
    return [change.id for change in changes]


def edit(repo, old, new):
    assert old in repo.read("MEMORY.md")
    repo.write({"MEMORY.md": repo.read("MEMORY.md").replace(old, new)})


TWINS = {
    "section": "## Wheel\n- Speed: 9\n\n## Mixer\n- Speed: 4\n",
    "subsection": "## Wheel\n### Setup\n- Speed: 9\n\n## Mixer\n### Setup\n- Speed: 4\n",
    "title": "# Wheel\n- Speed: 9\n\n# Mixer\n- Speed: 4\n",
    "same heading": "## Motor\n- Make: Ash\n- Speed: 9\n\n## Motor\n- Make: Elm\n- Speed: 4\n",
    "parent": "- Wheel\n  - Speed: 9\n- Mixer\n  - Speed: 4\n",
    "introduction": "Wheel:\n- Speed: 9\n\nMixer:\n- Speed: 4\n",
    "table": "| wheel | is |\n|---|---|\n| Speed: 9 | on |\n\n| mixer | is |\n|---|---|\n| Speed: 4 | on |\n",
    "sentence": "## Wheel\n- The motor runs at Speed: 9 on any normal day\n\n"
    "## Mixer\n- The motor runs at Speed: 4 on any normal day\n",
}


def speed_up(repo, text):
    return archive(repo, text, (text.count("\n"), text.splitlines()[-1].replace("4", "9")))


@pytest.mark.parametrize("text", TWINS.values(), ids=TWINS)
def test_an_equal_line_elsewhere_is_left_alone(repo, text):
    repo.run("restore", *speed_up(repo, text))
    assert repo.read("MEMORY.md") == text


@pytest.mark.parametrize("text", TWINS.values(), ids=TWINS)
def test_also_when_the_replacement_has_changed_since(repo, text):
    ids = speed_up(repo, text)
    repo.write({"MEMORY.md": text.replace("4", "7")})
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == text + text.splitlines(keepends=True)[-1].replace("4", "7")


def test_or_when_its_whole_section_is_gone(repo):
    ids = speed_up(repo, TWINS["section"])
    edit(repo, "\n## Mixer\n- Speed: 9\n", "")
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == "## Wheel\n- Speed: 9\n\n## Mixer\n\n- Speed: 4\n"


@pytest.mark.parametrize(
    ("old", "new"),
    [("## Mixer", "## Clay mixer"), ("# Studio", "# Pottery"), ("# Studio\n", ""), ("- Make: Elm\n", "")],
)
def test_the_replacement_is_found_after_its_surroundings_change(repo, old, new):
    text = "# Studio\n## Mixer\n- Make: Elm\n- Speed: 4\n"
    ids = speed_up(repo, text)
    edit(repo, old, new)
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == text.replace(old, new)


def test_a_copy_in_another_section_does_not_count_as_restored(repo):
    text = "## Monday\n- Sweep the floor of the studio\n\n## Friday\n- Sweep the floor of the studio\n"
    repo.run("restore", *archive(repo, text, (5, None)))
    assert repo.read("MEMORY.md") == text


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1), (1, 0, 2), (1, 2, 0), (2, 0, 1), (2, 1, 0)])
@pytest.mark.parametrize("indent", ["", "  "])
def test_neighbours_come_back_in_their_order(repo, order, indent):
    text = "## Glazes\n- Shelf\n" + "".join(f"{indent}- {name}\n" for name in ("Ash", "Iron", "Salt", "Tin"))
    ids = archive(repo, text, (4, None), (5, None), (6, None))
    for position in order:
        repo.run("restore", ids[position])
    assert repo.read("MEMORY.md") == text


@pytest.mark.parametrize(
    ("text", "gone"),
    [
        ("- Mixer\n  - Speed: 4\n- Wheel\n", "- Mixer\n"),
        ("| tool | speed |\n|---|---|\n| mixer | 4 |\n", "| tool | speed |\n|---|---|\n"),
    ],
)
def test_a_parent_or_header_that_is_gone_comes_back_too(repo, text, gone):
    ids = archive(repo, f"## Tools\n{text}", (gone.count("\n") + 2, None))
    edit(repo, gone, "")
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md").replace("\n\n", "\n") == f"## Tools\n{text}"


def test_a_parent_with_a_secret_stays_out_of_the_archive(repo):
    text = f"- Mixer, token {FAKE_TOKEN}\n  - Speed: 4\n"
    ids = archive(repo, text, (2, None))
    assert not any(FAKE_TOKEN in file.read_text() for file in repo.root.glob(".memgit/archive/*"))
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == text


@pytest.mark.parametrize(
    "note",
    [
        "给窑炉换加热丝，联系李师傅".encode("gbk"),
        "窯の予定表をソフトで直す".encode("shift_jis"),
        "Wymień grzałkę".encode("cp1250"),
        b"\x81\x8d",
    ],
)
@pytest.mark.parametrize("title", [b"# Studio", "# Zoë's studio".encode()])
@pytest.mark.parametrize("newline", [b"\n", b"\r\n"])
def test_lines_in_a_code_page_come_back_byte_for_byte(repo, note, title, newline):
    data = newline.join([title, b"## Tasks", b"- [x] Mend " + note, b"- [ ] Order clay", b""])
    repo.commit("2026-01-01", {"MEMORY.md": data})
    set_day("2026-01-20")
    (change,) = repo.dream()
    assert note not in (repo.root / "MEMORY.md").read_bytes()
    repo.run("restore", change["id"])
    assert (repo.root / "MEMORY.md").read_bytes() == data


def test_they_follow_a_file_that_was_converted(repo):
    text = "## 任务\n- 给窑炉换加热丝\n- 联系李师傅买釉料\n"
    ids = archive(repo, text.encode("gbk"), (2, None))
    repo.write({"MEMORY.md": (repo.root / "MEMORY.md").read_bytes().decode("gbk")})
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == text


def test_an_archive_that_misread_a_code_page_gives_its_bytes_back(repo):
    kept, gone = "- 给窑炉换加热丝\n".encode("gbk"), "- 联系李师傅买釉料\n".encode("gbk")
    details = "---\nformat: 1\nchange: c1\nop: expire\nday: 2026-01-01\npath: MEMORY.md\n---\n"
    repo.write({"MEMORY.md": kept, ".memgit/archive/old.md": details + gone.decode("cp1252")})
    repo.run("restore", "c1")
    assert (repo.root / "MEMORY.md").read_bytes() == gone + kept


def test_restores_at_the_same_time_all_arrive(repo):
    text = "".join(f"- Shelf {n} holds bisque ware\n" for n in range(200))
    ids = archive(repo, text, *((line, None) for line in (10, 20, 30, 40)))
    runs = [subprocess.Popen([sys.executable, "-m", "memgit", "-C", repo.root, "restore", i]) for i in ids]
    assert [run.wait() for run in runs] == [0] * 4
    assert repo.read("MEMORY.md") == text


def test_what_the_agent_writes_meanwhile_stays(repo, monkeypatch):
    ids, late = archive(repo, "- Ash\n- Iron\n", (1, None)), iter(["- Iron\n- Salt\n"] * 2)
    monkeypatch.setattr("memgit.dream.archive.save_refusal", lambda *_: repo.write({"MEMORY.md": next(late)}))
    repo.run("restore", *ids)
    assert repo.read("MEMORY.md") == "- Ash\n- Iron\n- Salt\n"


@pytest.mark.parametrize("underline", ["", "\n----"])
@pytest.mark.parametrize("rest", ["\n## Decisions\n- Fire on Fridays\n", ""])
def test_the_only_entry_of_a_section_returns_right_under_its_heading(repo, underline, rest):
    before = f"{'' if underline else '## '}Todo{underline}\n- [ ] Mend the kiln\n{rest}"
    (change,) = archive(repo, before, (2 + bool(underline), None))
    repo.run("restore", change)
    assert repo.read("MEMORY.md") == before


def test_it_says_which_replacement_it_takes_out(repo):
    (change,) = archive(repo, "- On call: Noor\n", (1, "- On call: Ines"))
    assert "its replacement out of MEMORY.md: - On call: Ines" in repo.run("restore", change).stderr
