"""Time and peak memory of `memgit ingest` on a large invented transcript, in each shape that strains it."""

import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from multiprocessing import Process
from pathlib import Path

import click
import zstandard

RULE = "Always sign release tags."
TIME = "2026-03-01T09:00:00Z"
CHAT = "Could you look at the importer, and tell me why the totals differ? It worked last week. " * 3
OUTPUT = "def total(rows):\n    return sum(row.amount for row in rows)  # → € 🙂\n" * 100


def turns(size: int, output: str) -> Iterator[tuple[str, str]]:
    """Roles and texts of about `size` bytes. The rule comes last, so finding it proves a full read."""
    for number in range(max(1, size // len((2 * CHAT + output).encode()))):
        yield from (("user", f"{number}. {CHAT}"), ("assistant", CHAT), ("tool", output))
    yield "user", RULE


def claude_lines(size: int, output: str = OUTPUT) -> Iterator[bytes]:
    for role, text in turns(size, output):
        block = {"type": "tool_result", "content": text} if role == "tool" else {"type": "text", "text": text}
        kind = "assistant" if role == "assistant" else "user"
        record = {"type": kind, "sessionId": "s", "timestamp": TIME, "message": {"content": [block]}}
        yield json.dumps(record, ensure_ascii=False).encode() + b"\n"


def claude_code(path: Path, size: int) -> None:
    with path.open("wb") as stream:
        stream.writelines(claude_lines(size))


def only_chat(path: Path, size: int) -> None:
    with path.open("wb") as stream:
        stream.writelines(claude_lines(size, ""))


def long_lines(path: Path, size: int) -> None:
    """Lines just short enough to be parsed, then one that fills the rest."""
    with path.open("wb") as stream:
        stream.writelines(claude_lines(size // 2, OUTPUT * 1100))
        stream.writelines(OUTPUT.replace("\n", " ").encode() for _ in range(size // 2 // len(OUTPUT)))


def compressed(path: Path, size: int) -> None:
    with zstandard.open(path, "wb") as stream:
        for line in claude_lines(size):
            stream.write(line)


def gemini_object(path: Path, size: int) -> None:
    with path.open("w", encoding="utf-8") as stream:
        stream.write('{\n"sessionId": "s",\n"messages": [\n{}')
        for number, (role, text) in enumerate(turns(size, OUTPUT)):
            kind = {"user": "user", "assistant": "gemini", "tool": "info"}[role]
            stream.write(",\n" + json.dumps({"id": str(number), "type": kind, "content": text}))
        stream.write("]}")


def openclaw_database(path: Path, size: int) -> None:
    rows = (
        (number, json.dumps({"type": "message", "message": {"role": role, "content": text}}))
        for number, (role, text) in enumerate(turns(size, OUTPUT))
    )
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("CREATE TABLE transcript_events (session_id, seq, event_json, created_at)")
        database.executemany("INSERT INTO transcript_events VALUES ('s', ?, ?, 0)", rows)


def measure(write: Callable[[Path, int], None], size: int) -> str:
    with tempfile.TemporaryDirectory() as folder:
        transcript = Path(folder, "transcript")
        writer = Process(target=write, args=(transcript, size))
        writer.start()  # in a process of its own, since a child's peak starts from its parent's
        writer.join()
        subprocess.run(["git", "init", "-q", folder], check=True)
        command = [sys.executable, "-m", "memgit", "-C", folder, "ingest", "--json", str(transcript)]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
            assert process.stdout
            found = [statement["text"] for statement in json.load(process.stdout)["statements"]]
            usage = os.wait4(process.pid, 0)[2]
        if found != [RULE]:
            raise click.ClickException(f"{write.__name__} gave {found}.")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        seconds = usage.ru_utime + usage.ru_stime
        return (
            f"| {write.__name__} | {transcript.stat().st_size / 1e6:.0f} | {peak / 1e6:.0f} | {seconds:.1f} |"
        )


@click.command(help=__doc__)
@click.option("--megabytes", default=200, show_default=True, help="The size of the transcript's text.")
def main(megabytes: int) -> None:
    click.echo("| shape | file, MB | peak memory, MB | CPU seconds |\n|---|---|---|---|")
    for write in (claude_code, compressed, gemini_object, openclaw_database, long_lines, only_chat):
        click.echo(measure(write, megabytes * 1_000_000))


if __name__ == "__main__":
    main()
