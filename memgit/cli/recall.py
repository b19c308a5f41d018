"""`memgit recall`."""

import sys
from pathlib import Path

import click

from memgit.cli.terminal import json_option, print_json, progress, say
from memgit.recall.answer import Answer, describe_hit, describe_silence, describe_withheld
from memgit.recall.search import DEFAULT_HITS, recall_each
from memgit.repo.repository import Repository


@click.command("recall")
@click.argument("words", metavar="QUERY", nargs=-1, required=True)
@click.option(
    "-k",
    type=click.IntRange(1),
    metavar="N",
    default=DEFAULT_HITS,
    show_default=True,
    help="Show up to N hits.",
)
@click.option(
    "--also",
    metavar="WORDS",
    multiple=True,
    help="Another wording of the query, in the words and language that a note would use. Give two or three.",
)
@click.option("--all", "show_all", is_flag=True, help="Also show the matches that were withheld, and why.")
@json_option
@click.pass_obj
def recall_command(
    directory: Path, words: tuple[str, ...], also: tuple[str, ...], k: int, show_all: bool, as_json: bool
) -> None:
    """Search memory for the entries that answer a question.

    Each hit has an id, which `cite` and `why` take. Matches that are weak, stale, superseded or duplicates
    are withheld. With - as the QUERY, each line of stdin is a query.
    """
    if not "".join(words).strip():
        raise click.UsageError("The query is empty. Ask a question, or give a few words.")
    if also and words == ("-",):
        raise click.UsageError(
            "--also rewords one question, so it cannot go with -. Give the question itself."
        )
    queries = (line.strip() for line in sys.stdin or ()) if words == ("-",) else [" ".join(words)]
    for answer in recall_each(Repository.open(directory), queries, k, also, progress):
        if as_json:
            print_json(answer.as_json())
        else:
            _print_answer(answer, show_all=show_all, is_reworded=bool(also))


def _print_answer(answer: Answer, *, show_all: bool, is_reworded: bool) -> None:
    for hit in answer.hits:
        say(describe_hit(hit))
    if not answer.hits:
        say(describe_silence("--also", is_reworded=is_reworded))
    if show_all:
        for withheld in answer.withheld:
            cause = f"{withheld.reason}, see [{withheld.by}]" if withheld.by else withheld.reason
            say(f"Withheld ({cause}): {describe_hit(withheld)}", dim=True)
    elif answer.withheld:
        say(f"{describe_withheld(answer)} --all shows them.", dim=True)
