"""What sort of text an entry or a file is: a record, a sample, a paste, a rule or a list of facts."""

import posixpath
import re
from datetime import date
from functools import lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from memgit import lexicon
from memgit.language.labels import marker_of, read_lead
from memgit.language.prose import plain, without_asides, without_markup
from memgit.lazy import regex
from memgit.lexicon import WordList
from memgit.memory.entry import Entry, Shape, extent
from memgit.memory.kinds import Kind, is_status_heading
from memgit.memory.layout import STABLE_NAMES

if TYPE_CHECKING:  # A warm recall reads no document.
    from memgit.memory.document import Document
    from memgit.memory.memory import Memory


_QUOTATION = regex(r"""[*_]*(?:"[^"]+"|“[^”]+”|「[^」]+」)[*_.]*(?: [-–—] .{1,40})?""")
_PERIOD = regex(
    r"(?i)\b20\d\d-(?:w\d\d|[01]\d)\b|\b(?:week|day|sprint|round|run|session) #?\d+\b|20\d\d年\d\d?月"
)
_HOUR = regex(r"\d:\d\d\b")
_DAYS_OF_A_MONTH = regex(r"(?<![-\d])\d\d?[-–]\d\d?(?![-\d])")
_UNTIL = regex(r" ?[-–—→~] ?| \w+ ")
_NUMBERED_TITLE = regex(
    r"(?i)\W*(?:\d+[.)]|(?:step|phase|part|chapter|level|option) \w\b|[一二三四五六七八九十]、)"
)
_NO_VALUE = ("", "null", "none", "nil", "n/a", "false", "no", "~", "-", "[]")
_STATUS_COMMENT = regex(r"(?i)<!--[^>]{0,200}?\bstatus *[:=] *(\w+)")
_LONGEST_TITLE = 100
_DEEP_HEADING = 4
_MOST_OUTLINED = 2
"""With more deep or numbered headings than this, a file is a document whose parts build on one another."""
_LONG_PARAGRAPH = 160
_LISTED_SHARE = 0.7
_OPENING_ENTRIES = 3

_PLACEHOLDER = regex(r"""(?ix) \W* (?:(?:none|nothing|empty|n/a|暂无|暫無|[无無]|なし)\b.{0,30})?
    | \*[^*]+\*(?:\ \*[^*]+\*)* | _[^_]+_     # a remark in italics, on how the list is kept
    | (?:</?[\w.:-]+(?:\ [\w-]+=[^<>]*)?\ ?/?>\s*)+   # tags alone
    | .{0,40}: [*\s]* (?:[_*]\(.*\)[_*]|tbd)   # a template's blank""")
_FILE_DESCRIPTION = regex(r"[*`]*(?:\[\[|\[[^\]]+\]\(|[\w./-]+\.[a-z]{2,4}[*`]*(?::|\ [-–—(]))")

# Pasted conversations and prompts.
_TURN = regex(r"[\s>*-]*(?:\[[^\]]*\]\s*)?(\w{1,12})\**\s?[:：]")
_SPEAKERS = lexicon.ASKERS | lexicon.ANSWERERS | lexicon.MACHINE_VOICES
_DUMPED_TURN = regex(r"user:|assistant:|[Ss]ystem:")
_DUMP_TITLE = regex(r"(?i)session: |conversation|transcript")
_PROMPT_TITLE = regex(r"(?i)\b(?:system|cron|heartbeat|pasted|the|startup) prompts?\W*$|^\W*prompt\W*$")
_OPENING_TAG = regex(r"<([a-z][\w-]+)>\s*$")


def is_record(entry: Entry, *, is_loaded: bool = False) -> bool:
    """Whether the entry says what held at one time or for one item, as a log or a dated section does.

    Nothing outdates, merges or repairs a record. `is_loaded` says that an agent always reads its file, where
    the file's name does not show that.
    """
    if entry.file_kind == Kind.LOG or is_sample(entry):
        return True
    return any(_is_dated(title, is_loaded or _is_loaded_by_name(entry)) for title in _titles(entry))


def is_sample(entry: Entry) -> bool:
    """Whether the entry is a quotation, a sample or part of a draft. Such a record is no evidence either."""
    if entry.is_quoted or _QUOTATION.fullmatch(entry.text) or any(map(_is_sample_title, _titles(entry))):
        return True
    if any(_label(text) in lexicon.SAMPLE_LABELS for text in (entry.text, *_titles(entry)[-1:])):
        return True
    is_topic_file = bool(entry.headings) and entry.headings[0].level == 0
    return not (_is_loaded_by_name(entry) or is_topic_file) and is_draft_or_report(entry.path)


@lru_cache(maxsize=4096)
def is_fact_list(document: "Document") -> bool:
    """Whether the file has the form of a list of facts, so that changing one leaves the rest whole."""
    return document.cached(_is_fact_list)


def is_loaded(memory: "Memory", path: str) -> bool:
    """Whether an agent reads the file in every conversation, as Cline does the top of its memory bank."""
    in_bank = posixpath.basename(posixpath.dirname(path)) == "memory-bank"
    return memory.layout.is_always_loaded(path) or (in_bank and memory.layout.kind_of(path) != Kind.LOG)


def is_taken_as_true(memory: "Memory", document: "Document") -> bool:
    """Whether an agent takes what the file says as true now, unlike a log, a skill or a report."""
    if document.kind == Kind.LOG or memory.layout.is_skill(document.path):
        return False
    return document.kind == Kind.INSTRUCTION or is_loaded(memory, document.path) or is_fact_list(document)


def is_taught_by_entry(memory: "Memory", document: "Document") -> bool:
    """Whether each entry of the file gets questions of its own, rather than each section.

    False for a document that memory only names, whether or not `memory` has those.
    """
    is_memorys_own = document.path in memory.versions and document.path not in memory.layout.named
    return is_memorys_own and is_taken_as_true(memory, document)


def marked_superseded(document: "Document") -> list[int]:
    """Return the positions of the entries that frontmatter, or a comment beside them, calls superseded."""
    field = document.frontmatter.field
    if lexicon.RETIRED.opens(field("status")) or field("superseded_by").lower() not in _NO_VALUE:
        return list(range(len(document.entries)))
    if not _STATUS_COMMENT.search(document.text):
        return []
    marked: set[Entry] = set()
    for entry in document.entries:
        markdown = document.markdown(extent(document.lines, entry)[0], entry.end_line)
        comment = _STATUS_COMMENT.search(re.sub(r"`[^`\n]*`", "", markdown))
        is_retired = comment and entry.shape != Shape.CODE and comment[1].lower() in lexicon.RETIRED
        if is_retired or entry.parent in marked:
            marked.add(entry)
    return [position for position, entry in enumerate(document.entries) if entry in marked]


def is_standing_rule(entry: Entry) -> bool:
    """Whether the entry is a rule or a preference. Those work by being there, and are seldom cited."""
    body = plain(entry.text)
    is_a_command = lexicon.COMMANDS.opens(body) and "".join(body.split()[1:2]) not in lexicon.COPULAS
    about = (posixpath.basename(entry.path), *entry.context)
    is_listed_as_one = any(_has_word(lexicon.RULE_HEADINGS, title) for title in about)
    return is_a_command or is_listed_as_one or lexicon.OBLIGING.occurs_in(entry.text)


@lru_cache(maxsize=1 << 12)
def is_draft_or_report(path: str) -> bool:
    """Whether the file, or a folder that it is in, is named as a draft, a plan or a report.

    Only the folders inside a memory folder count: the rest are the project's or the agent's names.
    """
    inner = re.split(r"(?:^|/)(?:memory|memory-bank|agent-memory/[^/]+)/", path)[-1]
    return _names_a_draft_or_report(inner[: -len(".md")])


def states_nothing(entry: Entry) -> bool:
    """Whether the entry is struck through, stands in for an empty list, or only introduces a list."""
    introduces = entry.has_children and entry.text.rstrip("*").endswith((":", "："))
    return introduces or bool(_PLACEHOLDER.fullmatch(without_asides(entry.text).strip()))


def describes_a_file(entry: Entry) -> bool:
    """Whether the entry names a file and describes it, as many places may, each in its own words."""
    return bool(_FILE_DESCRIPTION.match(entry.text))


def pasted_lines(log: "Document") -> set[int]:
    """Return the numbers of the lines that a log's writer only pasted in, such as chats and prompts.

    Such text is full of "always" and "do not", but none of it is a note.
    """
    return {*_conversation_lines(log), *_prompt_lines(log), *_tagged_lines(log), *_quoted_lines(log)}


def _is_fact_list(document: "Document") -> bool:
    name = posixpath.basename(document.path).lower()
    if name in STABLE_NAMES or document.is_topic_file:
        return True
    if not document.kind.is_curated or is_draft_or_report(document.path) or not document.entries:
        return False
    title = next((heading.title for heading in document.headings if heading.level == 1), "")
    is_a_manual = _has_word(lexicon.MANUALS, f"{name} {title}")
    if is_a_manual or _names_a_draft_or_report(title) or _is_dated(title, is_loaded=False):
        return False
    if _is_the_task_list(document):
        return True
    return not (_reports_finished_work(title) or _has_a_byline(document) or _reads_as_a_document(document))


def _is_loaded_by_name(entry: Entry) -> bool:
    is_instructions = entry.file_kind == Kind.INSTRUCTION or entry.is_saved
    return is_instructions or posixpath.basename(entry.path).lower() in STABLE_NAMES


def _titles(entry: Entry) -> list[str]:
    """Return the entry's headings and short parents, but not the `name` in a topic file's frontmatter."""
    headings = [heading.title for heading in entry.headings if heading.level]
    return headings + [parent for parent in entry.parents if len(parent) < _LONGEST_TITLE]


@lru_cache(maxsize=1 << 12)
def _is_dated(title: str, is_loaded: bool) -> bool:
    """Whether the title's date is that of an occasion, rather than a stamp on facts that still hold."""
    if not re.search(r"\d", title):
        return False
    from memgit.language.dates import find_dates  # Seldom needed, and recall must start fast.

    title = without_markup(title)
    days = find_dates(title, date(2000, 1, 1))  # Any leap year will do.
    starts = [day.start for day in days] + [found.start() for found in _PERIOD.finditer(title)]
    if not starts:
        return False
    before = title[: min(starts)]
    if not re.search(r"\w", before) or lexicon.OCCASIONS.occurs_in(before):
        return True
    if lexicon.STAMPS.occurs_in(before) or is_status_heading(title):
        return False
    # In a loaded file, one day mostly says when a fact was noted. An hour or a span of days is an occasion's.
    has_a_range = any(_DAYS_OF_A_MONTH.search(title[day.start : day.end]) for day in days)
    has_two_ends = any(_UNTIL.fullmatch(title[first.end : last.start]) for first, last in pairwise(days))
    return not is_loaded or has_a_range or has_two_ends or bool(_HOUR.search(title, len(before)))


@lru_cache(maxsize=1 << 12)
def _is_sample_title(title: str) -> bool:
    """Whether a title brings samples, as `Sample reply` does and `Notes on the sample rate` does not."""
    words = re.findall(r"\w+", re.split(r"[(（:：]| [-–—] ", without_markup(title))[0])
    return any(_has_word(lexicon.SAMPLE_HEADINGS, " ".join(part)) for part in (words[:1], words[-1:]))


def _names_a_draft_or_report(name: str) -> bool:
    """Whether a name is that of a draft or report, as `Build log` is and `Log rotation` is not."""
    return _has_word(lexicon.DRAFTS_AND_REPORTS, name) or name.lower().endswith((" log", "-log", "_log"))


def _has_word(words: WordList, name: str) -> bool:
    """Whether a name or title has one of `words`, or its plural."""
    spaced = re.sub(r"[-_/.]", " ", name)
    return words.occurs_in(spaced) or words.occurs_in(re.sub(r"s\b", "", spaced))


def _is_the_task_list(document: "Document") -> bool:
    """Whether the file lists tasks, rather than being the brief for one task in a folder of those."""
    folder = posixpath.basename(posixpath.dirname(document.path))
    return document.kind == Kind.OPERATIONAL and not is_status_heading(folder)


def _reports_finished_work(title: str) -> bool:
    """Whether a title ends as `Kiln move complete` does, unlike `Complete list of glazes`."""
    return "".join(re.findall(r"\w+", title.lower())[1:][-1:]) in lexicon.DONE


def _has_a_byline(document: "Document") -> bool:
    """Whether the file opens with a label such as `Author:`, as notes on a text or an event do."""
    opening = (e for e in document.entries[:_OPENING_ENTRIES] if e.shape == Shape.PARAGRAPH)
    return any(_label(entry.text) in lexicon.BYLINES for entry in opening)


@lru_cache(maxsize=1 << 12)
def _label(text: str) -> str:
    return re.split("[:：]", plain(text[:_LONGEST_TITLE]))[0].lower()


def _reads_as_a_document(document: "Document") -> bool:
    """Whether the file is a deep or numbered outline, or has too much prose to be a list."""
    outlined = [h for h in document.headings if h.level >= _DEEP_HEADING or _NUMBERED_TITLE.match(h.title)]
    lengths = [len(entry.text) for entry in document.entries]
    blocks = (len(e.text) for e in document.entries if e.shape in (Shape.PARAGRAPH, Shape.CODE))
    prose = sum(length for length in blocks if length > _LONG_PARAGRAPH)
    return len(outlined) > _MOST_OUTLINED or prose > (1 - _LISTED_SHARE) * sum(lengths)


def _conversation_lines(log: "Document") -> set[int]:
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


def _prompt_lines(log: "Document") -> set[int]:
    spans = [(s.heading.line, s.end_line) for s in log.sections if _PROMPT_TITLE.search(s.heading.title)]
    spans += [(e.line, e.block_end) for e in log.entries if _PROMPT_TITLE.search(e.text.partition(":")[0])]
    return {number for start, end in spans for number in range(start, end + 1)}


def _tagged_lines(log: "Document") -> set[int]:
    """Return the lines between `<instructions>` and `</instructions>`, or any other pair of tags."""
    lines, opened = set[int](), dict[str, int]()
    for number, line in enumerate(log.lines, 1):
        if tag := _OPENING_TAG.search(line):
            opened.setdefault(f"</{tag[1]}>", number)
        elif line.strip() in opened:
            lines.update(range(opened.pop(line.strip()), number + 1))
    return lines


def _quoted_lines(log: "Document") -> set[int]:
    """Return the first lines of block quotes, except a callout such as `> **Rule:** …`."""
    return {e.line for e in log.entries if e.is_quoted and not marker_of(read_lead(e.text).label)}
