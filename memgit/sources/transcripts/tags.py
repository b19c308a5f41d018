"""Agents wrap what they add to a user's message in tags, and coin new tags with each release."""

from memgit.patterns import regex

# A tag counts if it opens a line or has a compound name; `<div>` in a sentence is the user's.
_OPENING = regex(r"(?m)^[ \t]*<([A-Za-z][\w-]*)(?: [^<>\n]*)?>|<([a-z]+(?:[-_][a-z]+)+)(?: [^<>\n]*)?>")
_MOST_TAGS = 200


def without_tagged(text: str) -> str:
    """`text` without its tagged spans. A tag that opens a line and never closes takes the rest."""
    kept: list[str] = []
    position = 0
    for _ in range(_MOST_TAGS):
        tag = _OPENING.search(text, position)
        if not tag:
            return "".join([*kept, text[position:]]).strip()
        closing = f"</{tag[1] or tag[2]}>"
        end = text.find(closing, tag.end())
        if end < 0 and not tag[1]:
            kept.append(text[position : tag.end()])  # a placeholder, as in `fix/<ticket-id>`
            position = tag.end()
        else:
            kept.append(text[position : tag.start()] + "\n")
            position = len(text) if end < 0 else end + len(closing)
    return "".join(kept).strip()
