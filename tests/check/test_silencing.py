import pytest

from tests.scratch import FAKE_TOKEN, set_day


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("- [ ] Paint <!-- memgit: ignore -->\n- [ ] Sand\n", [2]),
        ("- [ ] Paint <!-- memgit: ignore stale, drift: it waits for summer -->\n- [ ] Sand\n", [2]),
        ("- [ ] Paint <!-- memgit: ignore drift -->\n- [ ] Sand\n", [1, 2]),
        ("<!-- memgit: ignore stale -->\n- [ ] Paint\n  - [ ] Buy paint\n- [ ] Sand\n", [4]),
        ("## Shed <!-- memgit: ignore stale -->\n- [ ] Paint\n## Boat\n- [ ] Sand\n", [4]),
        ("- [ ] Paint\n- [ ] Sand\n\n<!-- memgit: ignore-file stale -->\n", []),
        ("- [ ] Explain `<!-- memgit: ignore -->`\n", [1]),
    ],
)
def test_the_reach_of_a_comment(repo, found, text, lines):
    repo.commit("2026-01-01", {"MEMORY.md": text})
    set_day("2026-03-01")
    assert [f.line for f in found("stale")] == lines


def test_a_secret_must_be_ignored_by_name(repo, found):
    text = f"- {FAKE_TOKEN} <!-- memgit: ignore -->\n- {FAKE_TOKEN} <!-- memgit: ignore secret -->\n"
    repo.commit("2026-03-01", {"MEMORY.md": text})
    assert [f.line for f in found("secret")] == [1]


def test_a_misspelt_rule_is_pointed_out(repo):
    repo.commit("2026-01-01", {"MEMORY.md": "- [ ] Paint <!-- memgit: ignore stael -->\n"})
    set_day("2026-03-01")
    assert "MEMORY.md:1 names an unknown rule" in repo.run("check").stderr


@pytest.mark.parametrize(
    ("severity", "exit_code", "count"), [("error", 1, 1), ("warning", 0, 1), ("off", 0, 0)]
)
def test_severities(repo, severity, exit_code, count):
    repo.commit("2026-01-01", {"MEMORY.md": "- [ ] Paint\n", ".memgit.yaml": f"rules: {{stale: {severity}}}"})
    set_day("2026-03-01")
    assert [f["severity"] for f in repo.json("check", exit_code=exit_code)["findings"]] == [severity] * count


@pytest.mark.parametrize(("command", "later"), [("confirm", 1), ("pin", 0)])
def test_confirming_lasts_a_while_and_pinning_for_ever(repo, found, command, later):
    repo.commit("2026-01-01", {"MEMORY.md": "- [ ] Paint the shed by Jan 20\n"})
    set_day("2026-03-01")
    assert found("past-due")
    repo.run(command, found("stale")[0].id)
    assert repo.json("check")["findings"] == []
    set_day("2026-06-01")
    assert len(found("stale")) == later


def test_confirming_answers_drift(repo, found):
    repo.commit("2026-03-01", {"MEMORY.md": "- Run `make seed`.\n", "Makefile": "seed:\n"})
    repo.commit("2026-03-02", {"Makefile": "all:\n"})
    repo.run("confirm", found("drift")[0].id)
    assert not found("drift")
