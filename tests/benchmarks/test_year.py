import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.year.reader import Result, outcome, read
from benchmarks.year.story import Line, State, Topic

ROOT = Path(__file__).parents[2]


def test_a_short_run_gives_the_same_figures_in_any_process(tmp_path):
    def figures(hash_seed):
        file = tmp_path / f"{hash_seed}.json"
        command = [sys.executable, "-m", "benchmarks.year", "--days", "6", "--json", file]
        subprocess.run(command, cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": hash_seed}, check=True)
        return json.loads(file.read_text())

    first = figures("1")
    assert first == figures("2")
    assert first["dream_changes"]["count"] > 0
    assert all(arm["first"]["correct"] > 0 for arm in first["arms"].values())


@pytest.mark.parametrize(("reader", "expected"), [("first", "outdated"), ("newest", "correct")])
def test_the_reader_passes_over_what_does_not_answer(reader, expected):
    lines = [Line("Colour: red", "red", "red"), Line("Shed went from red to blue", "blue", "blue")]
    idle = Line("Might paint the shed green", "green", None)
    topic = Topic("shed", [], states=[State(0, "red"), State(5, "blue")], lines=[*lines, idle])
    results = [
        Result("a", "Colour: blue", ("Barn",), 0),
        Result("b", idle.text, (), 1),
        Result("c", "Colour: red", ("Shed",), 9),
        Result("d", "The shed went from red to blue", (), 4),
    ]
    assert outcome(topic, 9, read(topic, results, reader).value) == expected
    assert read(topic, results[:2], reader) is None
