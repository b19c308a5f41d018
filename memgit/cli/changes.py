"""A dream's changes as a coloured before and after."""

from memgit.cli.terminal import say
from memgit.dream.change import Change

_MOST_LINES = 8


def print_change(change: Change, *, whole: bool = False) -> None:
    say(f"{change.op} {change.path} ({change.id}{', by a model' if change.by_model else ''})", bold=True)
    for sign, markdown, colour in (("-", change.before, "red"), ("+", change.after, "green")):
        lines = markdown.split("\n") if markdown else []
        shown = lines if whole or len(lines) <= _MOST_LINES + 1 else lines[:_MOST_LINES]
        for line in shown:
            say(f"  {sign} {line}", fg=colour)
        if len(shown) < len(lines):
            say(f"  {sign} … and {len(lines) - len(shown)} more lines", fg=colour)
    say(f"  {change.reason}", dim=True)
    if change.op != "count":
        say(f"  Evidence: {', '.join(f'{place.path}:{place.line}' for place in change.evidence)}", dim=True)
    say()
