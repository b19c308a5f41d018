"""The parts of a log that its writer only pasted in: conversations and prompts."""

from memgit.language import lexicon
from memgit.language.labels import marker_of, read_lead
from memgit.lazy import regex
from memgit.memory.document import Document

_TURN = regex(r"[\s>*-]*(?:\[[^\]]*\]\s*)?(\w{1,12})\**\s?[:：]")
_SPEAKERS = lexicon.ASKERS | lexicon.ANSWERERS | lexicon.MACHINE_VOICES
_DUMPED_TURN = regex(r"user:|assistant:|[Ss]ystem:")
_DUMP_TITLE = regex(r"(?i)session: |conversation|transcript")
_PROMPT_TITLE = regex(r"(?i)\b(?:system|cron|heartbeat|pasted|the|startup) prompts?\W*$|^\W*prompt\W*$")
_TAG = regex(r"<([a-z][\w-]+)>\s*$")


def pasted_lines(log: Document) -> set[int]:
    """Such text is full of "always" and "do not", but none of it is a note."""
    return {*_conversations(log), *_prompts(log), *_tagged(log), *_quoted(log)}


def _conversations(log: Document) -> set[int]:
    labelled = {n: found for n, line in enumerate(log.lines, 1) if (found := _TURN.match(line))}
    turns = {n: turn for n, turn in labelled.items() if turn[1].lower() in _SPEAKERS}
    # `User: Ines` on its own is a fact; it is a turn only if somebody answers.
    if len({turn[1].lower() in lexicon.ANSWERERS for turn in turns.values()}) < 2:
        turns = {n: turn for n, turn in turns.items() if _DUMPED_TURN.fullmatch(turn[0])}
    if not turns:
        return set()
    first = min(turns)
    # In a saved session, a heading is part of a message and does not end it.
    titled = any(heading.line < first and _DUMP_TITLE.match(heading.title) for heading in log.headings)
    if titled and any(_DUMPED_TURN.fullmatch(turn[0]) for turn in turns.values()):
        return set(range(first, len(log.lines) + 1))
    lines, headings = set(), {heading.line for heading in log.headings}
    for number in range(first, len(log.lines) + 1):
        if number in turns or (number - 1 in lines and number not in headings):
            lines.add(number)
    return lines


def _prompts(log: Document) -> set[int]:
    spans = [(s.heading.line, s.end_line) for s in log.sections if _PROMPT_TITLE.search(s.heading.title)]
    spans += [(e.line, e.block_end) for e in log.entries if _PROMPT_TITLE.search(e.text.partition(":")[0])]
    return {number for start, end in spans for number in range(start, end + 1)}


def _tagged(log: Document) -> set[int]:
    """Lines between `<instructions>` and `</instructions>`, or any other tag."""
    lines, opened = set[int](), dict[str, int]()
    for number, line in enumerate(log.lines, 1):
        if tag := _TAG.search(line):
            opened.setdefault(f"</{tag[1]}>", number)
        elif line.strip() in opened:
            lines.update(range(opened.pop(line.strip()), number + 1))
    return lines


def _quoted(log: Document) -> set[int]:
    """Block quotes, except a callout such as `> **Rule:** …`."""
    return {e.line for e in log.entries if e.is_quoted and not marker_of(read_lead(e.text).label)}
