"""The sentences and labels that `memgit status` uses both in the terminal and on its page."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from memgit.health.report import SAMPLED_LOGS, Backlog, BudgetUse, Coverage, TrackingState
from memgit.memory.agents import Load
from memgit.memory.kinds import Kind
from memgit.messages import counted, one_line

AGE_BANDS = {"week": "0–7", "month": "8–30", "quarter": "31–90", "older": "older"}
TRACKING: dict[TrackingState, str] = {
    "working": "Working",
    "never": "Not started",
    "stopped": "Stopped",
    "ignored": "Blocked",
    "uncommitted": "Stuck",
    "unfolded": "Stuck",
}
NEARLY_FULL = 0.85
ALL_WELL = "Nothing needs doing."

_FOLDER_DEPTH = 2
_MOST_IN_A_FOLDER = 3


def of_size(size: BudgetUse) -> str:
    cut = f", cut off at line {size.first_dropped_line}" if size.first_dropped_line else ""
    return f"{size.used:,} of {size.allowed:,} {size.unit}{cut}"


def of_backlog(backlog: Backlog) -> str:
    logs = counted(len(backlog.logs), "log")
    state = (
        f"{logs} since the dream of {backlog.last_dream}"
        if backlog.last_dream
        else f"{logs}, and no sign of a dream"
    )
    source = f" from the newest {SAMPLED_LOGS}" if len(backlog.logs) > SAMPLED_LOGS else ""
    lines = counted(backlog.promotions, "line") if backlog.promotions else "nothing"
    more = " With --limit, it also tries older logs and less sure lines." if backlog.logs else ""
    return f"{state}. A dream would promote {lines}{source}.{'' if backlog.promotions else more}"


def of_findings(findings: Mapping[str, int]) -> str:
    found = ", ".join(f"{count:,} {rule}" for rule, count in findings.items())
    return f"{found or 'None'}, by the rules that are quick to apply."


def by_role(coverage: Coverage) -> dict[str, list[str]]:
    """The paths of the files that are read, under their kind or under "skill"."""
    roles: dict[str, list[str]] = {role: [] for role in (*Kind, "skill")}
    for file in coverage.read:
        roles["skill" if file.load == Load.AS_SKILL else file.kind].append(file.path)
    return {role: paths for role, paths in roles.items() if paths}


def by_reason(coverage: Coverage) -> dict[str, list[str]]:
    """The paths of the files that are not read, under the reason for that."""
    reasons = defaultdict(list)
    for path, reason in coverage.unread.items():
        reasons[reason].append(path)
    return reasons


def of_paths(paths: list[str]) -> str:
    """The paths on one line. A folder that holds many of them is named in their place."""
    folders = {path: "".join(f"{name}/" for name in path.split("/")[:-1][:_FOLDER_DEPTH]) for path in paths}
    counts = Counter(folders.values())
    names = (
        f"{folder} ({counts[folder]:,} files)" if folder and counts[folder] > _MOST_IN_A_FOLDER else path
        for path, folder in folders.items()
    )
    return one_line(", ".join(dict.fromkeys(names)))
