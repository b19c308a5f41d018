"""A program written against the release keeps working: names may be added, and none may go."""

import json

from tests.release import stored, surface


def test_every_released_name_is_still_there(tmp_path):
    released = json.loads((stored.FOLDER / "surface.json").read_text("utf-8"))
    current = surface.describe(tmp_path)
    gone = {part: sorted(set(lines) - set(current[part])) for part, lines in released.items()}
    assert gone == {part: [] for part in released}
