"""A dream takes an entry's own lines, and nothing that only stands next to them."""

import pytest

from tests.scratch import set_day

DONE = "".join(f"- [x] Glaze the {things}\n" for things in ("jugs", "cups", "vases", "tiles"))


def dreamt(repo, text):
    repo.commit("2026-01-01", {"MEMORY.md": f"## Tasks\n{DONE}{text}"})
    set_day("2026-01-20")
    repo.dream()
    return repo.read("MEMORY.md").removeprefix("## Tasks\n")


@pytest.mark.parametrize(
    "text",
    [
        "- [x] Fire the kiln\n**Keep the door shut.**\n",
        "- [x] Fire the kiln\nThe key is with Ines\n",
        "- [x] Fire the kiln.\nkeep the door shut\n",
        "- [x] Fire the kiln\n窑门必须关好\n",
        "- [x] Fire the kiln\n^firing\n",
        "- [x] Fire the kiln\n</details>\n",
        "- [x] Fire the kiln\n  - [x] Load it\nThe key is with Ines\n",
        "- [x] Fire the kiln <!-- from here\n- [ ] Never mind\n-->\n",
        "- [x] Fire the kiln %% from here\n- [x] Never mind\n%%\n",
        "%%\n- [x] A sample task\n%%\n",
        "%% How to write one:\n\n- [x] A sample task\n\nand so on %%\n",
    ],
)
def test_a_task_that_is_bound_up_with_other_text_stays_and_the_rest_go(repo, text):
    assert dreamt(repo, text) == text


@pytest.mark.parametrize(
    "text",
    [
        "- [x] Fire the kiln for the\nspring market\n",
        "- [x] Fire the kiln\n  And tell Ines\n",
        "- [x] Fire the kiln with the bowls, plates, beakers, teapots and butter dishes from\nInes\n",
        "- [x] Fire the kiln %% twice %% <!-- cone 6 -->\n",
    ],
)
def test_a_wrapped_task_goes_whole(repo, text):
    assert dreamt(repo, text) == ""


@pytest.mark.parametrize("comment", ["<!-- 25 was Sam's choice -->", "%% 25 was Sam's choice %%"])
@pytest.mark.parametrize("frame", ["- Port: 25 {}", "| Setting | Value |\n|---|---|\n| Port | 25 {} |"])
def test_a_new_value_never_lands_in_a_comment(repo, frame, comment):
    repo.commit("2026-01-01", {"MEMORY.md": f"## Mailer\n\n{frame.format(comment)}\n"})
    repo.commit("2026-03-01", {"memory/2026-03-01.md": "## Mailer\n\n- Port: 587\n"})
    repo.dream()
    assert comment in repo.read("MEMORY.md")
