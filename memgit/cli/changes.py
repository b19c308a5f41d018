"""A dream's changes as a coloured before and after."""

from memgit.cli.terminal import say
from memgit.dream.change import Change

_MOST_LINES = 8


def print_change(change: Change, *, whole: bool = False) -> None:
    labels = [change.id, *["suggestion"] * change.suggested, *["by a model"] * change.by_model]
    say(f"{change.op} {change.path} ({', '.join(labels)})", bold=True)
    for sign, markdown, colour in (("-", change.before, "red"), ("+", change.after, "green")):
        lines = markdown.split("\n") if markdown else []
        shown = lines if whole or len(lines) <= _MOST_LINES + 1 else lines[:_MOST_LINES]
        for line in shown:
            say(f"  {sign} {line}", fg=colour)
        if len(shown) < len(lines):
            say(f"  {sign} … and {len(lines) - len(shown)} more lines", fg=colour)
    say(f"  {change.reason}", dim=True)
    for place in change.evidence if change.op != "count" else ():
        context = f", under {' › '.join(place.context)}" if place.context else ""
        quote = f": “{place.quote}”" if change.fresh_quote(place) else ""
        say(f"  Evidence: {place.path}:{place.line}{context}{quote}", dim=True)
    say()
