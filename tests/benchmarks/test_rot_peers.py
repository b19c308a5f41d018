from benchmarks.rot_peers import days_unchanged, score


def test_a_line_is_as_old_as_its_last_edit(repo):
    repo.commit("2026-02-01", {"MEMORY.md": "# Memory\n\n- Kiln: gas\n- Clay: red\n"})
    repo.commit("2026-02-11", {"MEMORY.md": "# Memory\n\n- Kiln: gas\n- Clay: white\n"})
    assert days_unchanged(repo.root, ["MEMORY.md"]) == {("MEMORY.md", 3): 10, ("MEMORY.md", 4): 0}


def test_only_labelled_lines_count_and_an_unsure_one_is_not_wrong():
    files = {"MEMORY.md": {"read": [[1, 5]], "outdated": [{"line": 1}, {"line": 2}], "unsure": [3]}}
    flagged = {("MEMORY.md", line) for line in (1, 3, 4, 9)} | {("TOOLS.md", 2)}
    assert score(files, flagged) == {"outdated": 2, "found": 1, "flags": 3, "wrong": 1}
