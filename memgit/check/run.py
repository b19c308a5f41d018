"""Checking a repository, or the difference between two versions of its memory."""

from dataclasses import replace

from memgit.check.finding import Finding, Report, as_findings, unmatched
from memgit.check.inspection import Inspection
from memgit.check.repairs import REPAIRING_RULES, apply_repairs
from memgit.check.rules import run_rules
from memgit.check.staged import check_commit
from memgit.check.tree import Tree
from memgit.memory.memory import Memory
from memgit.memory.snapshot import Staged, WorkingTree
from memgit.repo.branches import is_committing
from memgit.repo.repository import Repository


def check_repository(
    repository: Repository,
    *,
    staged: bool = False,
    strict: bool = False,
    fix: bool = False,
    public: bool = False,
) -> Report:
    """Check the working tree or, if `staged`, the commit that is being made.

    `fix` repairs the working tree. With `staged` it repairs only what the commit brings, and the
    findings stand until the repairs are staged. If `public`, files under a git filter are left out.
    """
    if staged:
        report = _check_index(repository, strict=strict)
        new = {finding.id for finding in report.findings if finding.new and finding.rule in REPAIRING_RULES}
        return replace(report, fixed=apply_repairs(repository, new)) if fix and new else report
    fixed = apply_repairs(repository) if fix else ()
    memory = Memory(WorkingTree(repository, public=public))
    memory.listing.require_files()
    return replace(_check_all(memory, strict=strict), fixed=fixed)


def new_findings(before: Memory, after: Memory) -> tuple[Finding, ...]:
    """The findings that `after` has and `before` has not."""
    faults = run_rules(Inspection(after))
    known = run_rules(Inspection(before), {fault.rule for fault in faults})
    return as_findings(after, unmatched(faults, known))


def _check_index(repository: Repository, *, strict: bool) -> Report:
    """Check what is staged. With nothing staged and no commit under way, as in CI, check all of memory."""
    tree = Tree(Memory(Staged(repository)))
    if tree.changes or is_committing(repository):
        return check_commit(tree, strict=strict)
    return _check_all(tree.memory, strict=strict)


def _check_all(memory: Memory, *, strict: bool) -> Report:
    from memgit.judge.preload import preloading  # A commit's check must start fast, and reads few files.

    with preloading(memory):
        return Report(as_findings(memory, run_rules(Inspection(memory))), strict=strict)
