"""Whether a mention of something that is gone tells its history, and so sends no agent to look for it."""

import posixpath
from datetime import date

from memgit.check.inspection import Mention
from memgit.language import lexicon
from memgit.language.dates import find_dates
from memgit.language.labels import read_lead
from memgit.language.prose import is_past_tense, plain
from memgit.memory.entry import Entry
from memgit.memory.layout import is_index
from memgit.memory.memory import Memory

_PLACING = ("in", "at", "under", "by", "from", "as", "on", "via", "with")


def tells_history(memory: Memory, pointer: Mention, home: str, lost_on: date) -> bool:
    """`home` is the path that was deleted on `lost_on`, or the file that lost the name then.

    An agent acts on each line of what it always loads. Any other note it reads as a whole.
    """

    def reports_the_loss(entry: Entry) -> bool:
        return lexicon.GONE.occurs_in(entry.text) and memory.written(entry) >= lost_on

    entry = pointer.entry
    if reports_the_loss(entry):
        return True
    if memory.layout.is_always_loaded(entry.path) or is_index(entry.path):
        return False
    note = memory.documents[entry.path].entries
    if _is_closing_banner(note[0]) or _is_an_account(entry, memory.written(entry)):
        return True
    folder = posixpath.dirname(home)
    names = [pointer.reference.name, home, *([f"{folder}/`", f"{folder}`"] if folder else [])]
    return any(reports_the_loss(other) for other in note if any(name in other.text for name in names))


def tells_of_work(memory: Memory, entry: Entry) -> bool:
    """Whether it is part of an account, such as that of a bug, which names code as it then was."""
    written = memory.written(entry)
    if _is_an_account(entry, written) or any(find_dates(title, written) for title in entry.context):
        return True
    section = (other for other in memory.documents[entry.path].entries if other.headings == entry.headings)
    titles = (*entry.context[-2:], *(read_lead(other.text).label for other in section))
    return any(map(lexicon.TROUBLE_HEADINGS.occurs_in, titles))


def _is_closing_banner(opening: Entry) -> bool:
    is_set_off = opening.is_quoted or opening.text.startswith(("**", "⚠", "✅"))
    return is_set_off and (lexicon.SETTLED | lexicon.GONE).opens(plain(opening.text))


def _is_an_account(entry: Entry, written: date) -> bool:
    """Whether it opens as a deed does, or it or a parent says on which day it happened."""
    first, second, *_ = *plain(entry.text).split(), "", ""
    if is_past_tense(first) and second not in _PLACING:  # "Stored in" tells where a thing is.
        return True
    days = (mention.date for text in (entry.text, *entry.parents) for mention in find_dates(text, written))
    return any(day <= written for day in days)
