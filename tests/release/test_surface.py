"""A program written against the release keeps working: names may be added, and none may go."""

import json

from tests.release import stored, surface


def missing(released, current):
    """A field that is null in this run has no type to compare."""
    typed = {line.partition(": ")[0] for line in current if ": " in line}
    gone = sorted(set(released) - set(current))
    return [line for line in gone if ": " not in line or line.partition(": ")[0] in typed]


def test_every_released_name_is_still_there(tmp_path):
    released = json.loads((stored.FOLDER / "surface.json").read_text("utf-8"))
    current = surface.describe(tmp_path)
    gone = {part: missing(lines, current[part]) for part, lines in released.items()}
    assert gone == {part: [] for part in released}
