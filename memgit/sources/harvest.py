"""A conversation as inbox events. Their keys depend on nothing that changes when it is read again."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator
from datetime import datetime

from memgit import clock
from memgit.language.secrets import has_secret
from memgit.memory.events import Event
from memgit.memory.identity import normalise
from memgit.memory.memory import Memory
from memgit.sources.attribution import Attribution
from memgit.sources.conversations import Conversation
from memgit.sources.usage import Counted, Mention, Reading, Use, Writing


class Harvest:
    """The statements and citations of one conversation."""

    def __init__(self, memory: Memory, attribution: Attribution, conversation: Conversation) -> None:
        self._memory, self._attribution = memory, attribution
        self._session, self._takeaways = conversation.session, conversation.takeaways.values()
        self._now = clock.now()

    def statements(self) -> Iterator[Event]:
        label = "" if has_secret(self._session.id) else re.sub(r"[^\w-]", "", self._session.id)[:8]
        origin = f"{self._session.agent} {label}".rstrip()
        for takeaway in self._takeaways:
            for text in takeaway.statements:
                key = self._key("said", normalise(text))
                yield Event(
                    key, "statement", self._local(takeaway.time), repeatable=True, text=text, origin=origin
                )

    def citations(self, recorded: Collection[str]) -> Iterator[Event]:
        """The events that bring each entry's count from this conversation to one, given the `recorded` keys.

        Each run of `cite` has added one already, so all but one of those are taken back.
        """
        first_uses: dict[str, tuple[str, datetime]] = {}
        cite_runs: Counter[str] = Counter()
        for use, entry_id, time in self._cited():
            heir = self._memory.tally.heir(entry_id)
            first_uses.setdefault(heir, (entry_id, time))
            cite_runs[heir] += isinstance(use, Counted)
        for heir, (entry_id, time) in first_uses.items():
            key = self._key("cited", entry_id)
            if not cite_runs[heir] and key not in recorded and heir in self._memory.by_id:
                yield Event(key, "cite", time, heir, repeatable=True)
            for number in range(cite_runs[heir] + (key in recorded) - 1):
                refund = self._key("refund", f"{entry_id} {number}")
                if refund not in recorded and heir in self._memory.by_id:
                    yield Event(refund, "cite", time, heir, count=-1, repeatable=True)

    def _cited(self) -> Iterator[tuple[Use, str, datetime]]:
        uses = [(use, self._local(takeaway.time)) for takeaway in self._takeaways for use in takeaway.uses]
        edited = {self._path(use.path) for use, _ in uses if isinstance(use, Writing)}
        for use, time in uses:
            if isinstance(use, Mention | Counted):
                yield use, use.id, time
            elif not isinstance(use, Writing) and (path := self._path(use.path)):
                is_upkeep = isinstance(use, Reading) and path in edited
                for entry_id in () if is_upkeep else self._attribution.entries(use, path, time):
                    yield use, entry_id, time

    def _path(self, written: str) -> str | None:
        return self._attribution.memory_path(written, self._session.directory)

    def _local(self, time: datetime | None) -> datetime:
        if not time or time.year < 2000 or time > self._now:
            time = self._now
        return time.astimezone(self._now.tzinfo).replace(microsecond=0)

    def _key(self, kind: str, subject: str) -> str:
        named = f"{self._session.agent}\n{self._session.id}\n{subject}".encode(errors="replace")
        return f"{kind}-{hashlib.sha256(named).hexdigest()[:20]}"
