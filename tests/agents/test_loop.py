import re

from tests.agents.hooking import hook
from tests.scratch import set_day
from tests.transcripts import claude, save

OPS = (
    "# Ops\n\n- Backup drills run in Oslo.\n\n# Vendors\n\n- Backup tapes are bought from a shop in Turin.\n"
)


def converse(clone, session):
    """The hook offers a note, the agent cites it, and the hook at the end of its turn ingests that."""
    prompt = "Where are backup tapes bought?"
    [entry] = re.findall(r"\[(m\w{12})\] .*Turin", hook(clone, "UserPromptSubmit", prompt=prompt).stdout)
    turns = [("user", prompt), ("assistant", f"In Turin [{entry}].")]
    transcript = save(clone.root.with_suffix(".jsonl"), [claude(*turn, sessionId=session) for turn in turns])
    hook(clone, "Stop", transcript_path=str(transcript))
    clone.commit("2026-03-01")
    return transcript


def test_what_agents_cite_in_two_clones_changes_the_ranking(repo, tmp_path):
    repo.commit("2026-02-20", {"memory/ops.md": OPS})
    set_day("2026-03-01")
    before = [hit["text"] for hit in repo.hits("backup")]
    clones = {name: repo.clone(tmp_path / name) for name in ("laptop", "desktop")}
    transcripts = {name: converse(clone, name) for name, clone in clones.items()}
    for clone in clones.values():
        repo.git("pull", "-q", "--no-rebase", "--no-edit", str(clone.root))

    assert [change["op"] for change in repo.dream()] == ["count"]

    assert "citations: 2" in repo.read("memory/ops.md")
    assert repo.git("ls-files", ".memgit/inbox") == ""
    laptop = clones["laptop"]
    laptop.git("pull", "-q", "--ff-only")
    hook(laptop, "SessionEnd", transcript_path=str(transcripts["laptop"]))
    assert laptop.git("status", "--porcelain") == ""
    assert [hit["text"] for hit in laptop.hits("backup")] == before[::-1]
    assert laptop.top("backup")["citations"] == 2
