"""Telling a list of facts from a draft or a report, and a standing rule from a passing fact."""

import posixpath
from functools import lru_cache

from memgit.language.prose import plain
from memgit.memory.document import Document
from memgit.memory.entry import Entry, Shape
from memgit.memory.kinds import Kind
from memgit.memory.layout import STABLE_NAMES
from memgit.patterns import regex

_WRITING = regex(
    r"""(?ix)(?<![a-z])
    (?:draft|report|plan|spec|research|analysis|proposal|template|guide|essay|post|article|audit|review|brief
        |briefing|sample|archive|blueprint|playbook|runbook|checklist|roadmap|concept|results|digest|radar
        |readme|sop|cv|resume|ideas|insights|dashboard|transcript|changelog|history|log)s?
    (?![a-z])|报告|方案|草稿|指南|手册"""
)
_RULE = regex(
    r"""(?ix)\b(?:never|always|must|should|only|avoid|prefer\w*|(?:dis)?likes?|loves?|hates?|wants?|allerg\w+
        |intoleran\w+|emergency|forbidden|prohibited|require[ds]?|mandatory|do\ not|cannot|not\ allowed|rule
        |policy|lesson|decision|nunca|siempre|sempre|debe|deve|prefiere|prefere)\b
    |n't\b|必须|不要|禁止|永远|总是|喜欢|偏好|必ず
    |^(?:no|use|keep|ask|run|check|write|send|call|make|put|read|reply|answer|treat|leave|stay|be|tell|follow
        |ensure|confirm|verify|lock|close|turn|remember|include|add|start|stop|wait|store|save|notify)\b
        (?!\ (?:is|are)\b)"""
)
_RULES_HEADING = regex(
    r"""(?ix)rule|prefer|lesson|polic|correction|feedback|convention|principle|decision|safety|boundar
    |regla|regra|规则|偏好|教训"""
)
_DEEP_HEADING = 4
_LISTED_SHARE = 0.7


@lru_cache(maxsize=4096)
def is_fact_list(document: Document) -> bool:
    """Whether its entries stand apart, so that taking one out leaves the rest whole."""
    name = posixpath.basename(document.path).lower()
    if name in STABLE_NAMES or document.is_topic_file:
        return True
    if not document.kind.is_curated or not document.entries:
        return False
    title = next((heading.title for heading in document.headings if heading.level == 1), "")
    if _WRITING.search(f"{'/'.join(document.path.split('/')[-2:])} {title}"):
        return False
    entries = document.entries
    prose = sum(
        len(e.text) for e in entries if e.shape in (Shape.PARAGRAPH, Shape.CODE) and len(e.text) > 160
    )
    is_outlined = sum(heading.level >= _DEEP_HEADING for heading in document.headings) > 3
    return document.kind == Kind.OPERATIONAL or not (
        is_outlined or prose > (1 - _LISTED_SHARE) * sum(len(entry.text) for entry in entries)
    )


def is_standing_rule(entry: Entry) -> bool:
    """A rule or preference works by being there, so nobody searches for it or cites it."""
    about = (posixpath.basename(entry.path), *entry.context)
    return any(_RULE.search(text) for text in (entry.text, plain(entry.text))) or any(
        map(_RULES_HEADING.search, about)
    )
