"""Stand-ins for agents' clients and model commands."""

import json
import shlex
import sys

_RECORDER = """
import json, os, pathlib, sys
run = dict(arguments=sys.argv[1:], stdin=sys.stdin.buffer.read().decode(), environment=dict(os.environ))
run |= dict(folder=os.getcwd(), files=os.listdir())
{script}
with open({log!r}, "a") as log:
    print(json.dumps(run), file=log)
print({answer!r})
"""


def python(code):
    """A shell command that runs `code`."""
    return shlex.join([sys.executable, "-c", code])


def install(folder, name, answer="", script=""):
    """A program that records how it was run. `script` may add to the record, `run`."""
    code = _RECORDER.format(script=script, log=str(folder / f"{name}.log"), answer=answer)
    (folder / name).write_text(f"#!{sys.executable}\n{code}")
    (folder / name).chmod(0o755)


def runs_of(folder, name):
    log = folder / f"{name}.log"
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []
