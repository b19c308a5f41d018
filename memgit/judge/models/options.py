"""The options of a chat completion request, and what to send when a server refuses one."""

from collections.abc import Mapping

from memgit.judge.proposal import SCHEMA
from memgit.lazy import regex

Options = Mapping[str, object]

PREFERRED: Options = {
    "temperature": 0,
    "max_tokens": 16_000,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "proposals", "strict": True, "schema": SCHEMA},
    },
}
_ANSWER_LIMIT = regex(r"(?i)max_?(completion_?|output_?|new_?)?tokens|\d in the (completion|output)")
_SIGNS = {
    "temperature": regex(r"(?i)temperature"),
    "max_tokens": _ANSWER_LIMIT,
    "max_completion_tokens": _ANSWER_LIMIT,
    "response_format": regex(r"(?i)response.?format|schema|structured output|json mode|grammar"),
}
_SUCCESSORS = {"max_tokens": "max_completion_tokens"}


def option_named_in(complaint: str, options: Options) -> str | None:
    """The first that it names, since some servers go on to quote the whole request."""
    places = {name: found.start() for name in options if (found := _SIGNS[name].search(complaint))}
    return min(places, key=places.__getitem__, default=None)


def without(refused: str, options: Options) -> Options:
    """`options` with `refused` under its newer name if it has one, or else left out."""
    others = {name: value for name, value in options.items() if name != refused}
    return others | {_SUCCESSORS[refused]: options[refused]} if refused in _SUCCESSORS else others


def guesses(options: Options) -> list[Options]:
    """What to try when a server does not say what it refused. The schema is given up last."""
    others = [name for name in options if name != "response_format"]
    omissions = [*([name] for name in others), others, ["response_format"], list(options)]
    found: list[Options] = []
    for omitted in omissions:
        guess = {name: value for name, value in options.items() if name not in omitted}
        if guess != options and guess not in found:
            found.append(guess)
    return found
