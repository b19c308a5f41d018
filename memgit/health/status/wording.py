"""Sentences that the terminal and the page share."""

from collections.abc import Mapping

from memgit.health.status.backlog import SAMPLED_LOGS, Backlog
from memgit.health.status.report import Size
from memgit.health.status.tracking import State
from memgit.phrases import counted

AGE_BANDS = {"week": "0–7", "month": "8–30", "quarter": "31–90", "older": "older"}
TRACKING: dict[State, str] = {
    "working": "Working",
    "never": "Not started",
    "stopped": "Stopped",
    "ignored": "Blocked",
    "uncommitted": "Stuck",
    "unfolded": "Stuck",
}
NEARLY_FULL = 0.85
ALL_WELL = "Nothing needs doing."


def of_size(size: Size) -> str:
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
    return f"{state}. A dream would promote {lines}{source}."


def of_findings(findings: Mapping[str, int]) -> str:
    found = ", ".join(f"{count:,} {rule}" for rule, count in findings.items())
    return f"{found or 'None'}, by the quick rules."
