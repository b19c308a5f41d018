"""A proposer that suggests what the logs spell out, and like a model's does so every night."""

import re

from memgit.dream import plan
from memgit.dream.change import Change, Evidence
from memgit.memory.edits import Splice
from memgit.memory.identity import entry_id
from memgit.memory.kinds import Kind


def suggest_from_logs(monkeypatch):
    """From now on, the log line `- maybe OLD -> NEW` suggests that edit. Earlier lines are surer."""
    monkeypatch.setattr(plan, "_LAST_RULES", (*plan._LAST_RULES, _propose))


def _propose(inputs, _draft):
    entries = sorted(
        inputs.memory.entries(), key=lambda entry: (inputs.day(entry), -entry.line), reverse=True
    )
    for entry in entries:
        if found := re.match(r"maybe (.+?) -> ([^;]+)", entry.text):
            yield from _edits(inputs, entry, *found.groups())


def _edits(inputs, source, old, new):
    for path, document in inputs.memory.documents.items():
        for number, line in enumerate(document.lines if document.kind != Kind.LOG else (), 1):
            if old in line:
                yield Change(
                    op="supersede",
                    path=path,
                    before=line,
                    after=line.replace(old, new),
                    reason="A log hints at it.",
                    evidence=(Evidence.of(source),),
                    subjects=tuple(e.id for e in document.between(number, number)) or (entry_id(line),),
                    splices=(Splice(path, number, number, (line.replace(old, new),)),),
                    confidence=0.5 / source.line,
                    evidence_day=inputs.day(source),
                    by_model=True,
                    suggested=True,
                )
