"""On memories dense with conflicting values, a second dream never changes what the first wrote."""

import random

import pytest

from tests.scratch import set_day

VALUES = {
    "port": ["25", "465", "587"],
    "owner": ["Ines", "Taro", "Noor"],
    "relay host": ["alder.internal", "birch.internal", "cedar.internal"],
    "firmware": ["1.4.2", "2.0.0", "2.1.0"],
}
FORMS = [
    *["{Label}: {new}"] * 3,
    "**{Label}:** {new} #ops",
    "Mailer {label}: {new}",
    "The {label} is {new}.",
    "The mailer {label} is now {new}.",
    "The {label} is {new}, not {old}.",
    "Changed the {label} to {new}.",
    "Changed the mailer {label} from {old} to {new}.",
    "Switched from {old} to {new}.",
    "{Label}: {old} → {new}",
    "Reverted that.",
]
HEADINGS = ["## Mailer", "## Mailer", "## Mailer", "## Importer", "## Notes"]
DAYS = {
    "2026-01-01": ["MEMORY.md", "memory/2026-01-01.md"],
    "2026-02-01": ["memory/mailer.md", "memory/2026-02-01.md"],
    "2026-02-20": ["TOOLS.md", "memory/2026-02-20.md"],
    "2026-03-01": ["memory/2026-03-01.md", "memory/2026-03-01-evening.md"],
}


def random_file(chance):
    lines = []
    for heading in chance.choices(HEADINGS, k=chance.randint(1, 2)):
        lines.append(heading)
        for label in chance.choices(list(VALUES), k=chance.randint(1, 3)):
            old, new = chance.sample(VALUES[label], 2)
            lines.append(
                "- " + chance.choice(FORMS).format(label=label, Label=label.capitalize(), old=old, new=new)
            )
    return "\n".join([*lines, ""])


def two_dreams(repo, seed):
    """The first dream's changes, and those of the second that alter a line which the first wrote."""
    chance = random.Random(seed)
    for day, paths in DAYS.items():
        repo.commit(day, {path: random_file(chance) for path in paths if chance.random() < 0.8})
    set_day("2026-03-05")
    first = repo.dream("--limit", "1000")
    written = {(change["path"], line) for change in first for line in (change["after"] or "").splitlines()}
    second = repo.json("dream", "--dry-run", "--limit", "1000")["changes"]
    return first, [
        c for c in second if any((c["path"], line) in written for line in (c["before"] or "").splitlines())
    ]


@pytest.mark.parametrize("seed", range(30))
def test_a_second_dream_keeps_what_the_first_wrote(repo, seed):
    assert two_dreams(repo, seed)[1] == []
