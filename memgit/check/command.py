"""The whole of `memgit check`, as one function."""

from dataclasses import replace

from memgit.check.finding import Report
from memgit.check.repairs import REPAIRING_RULES, apply_repairs
from memgit.check.run import check
from memgit.check.staged import check_staged
from memgit.memory.memory import Memory
from memgit.memory.snapshot import WorkingTree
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
        report = check_staged(repository, strict=strict)
        brought = {found.id for found in report.findings if found.new and found.rule in REPAIRING_RULES}
        return replace(report, fixed=apply_repairs(repository, brought)) if fix and brought else report
    fixed = apply_repairs(repository) if fix else ()
    memory = Memory(WorkingTree(repository, public=public))
    memory.listing.require_files()
    return replace(check(memory, strict=strict), fixed=fixed)
