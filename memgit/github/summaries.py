"""What a run's summary page shows."""

from memgit import markup
from memgit.check.finding import Report, describe_totals
from memgit.diff.formats import finding_row
from memgit.github.action import SUMMARY_LIMIT
from memgit.github.publish import Published


def dream_summary(published: Published) -> str:
    return f"{published.news}\n\n{published.text}".strip()


def check_summary(report: Report) -> str:
    rows = markup.fitting((f"- {finding_row(finding)}" for finding in report.findings), SUMMARY_LIMIT)
    return "\n".join([f"**Memory:** {describe_totals(report.findings)}.", "", *rows]).strip()
