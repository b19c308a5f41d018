"""The year as a picture."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import MultipleLocator, PercentFormatter, StrMethodFormatter

from benchmarks.year.figures import Figures
from benchmarks.year.simulation import ARMS, MONTH

# From Okabe and Ito's palette, which colour-blind readers can tell apart.
_STYLES = {
    "flat": ("#666666", "-"),
    "decay": ("#e69f00", "--"),
    "recall": ("#56b4e9", "-"),
    "dreams": ("#0072b2", "-"),
}
_TITLES = ("Outdated answers", "Correct answers", "Characters in MEMORY.md")


def draw(figures: Figures, path: Path) -> None:
    figure = Figure(figsize=(10.5, 3.5), layout="constrained")
    outdated, correct, size = panels = figure.subplots(1, 3)
    for arm, label in ARMS.items():
        color, dashes = _STYLES[arm]
        months, loaded = figures["arms"][arm]["first"]["by_month"], figures["arms"][arm]["loaded"]
        for panel, outcome in ((outdated, "outdated"), (correct, "correct")):
            shares = [month[outcome] for month in months.values()]
            panel.plot([*map(int, months)], shares, dashes, color=color, label=label, linewidth=2)
            panel.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        # The other two arms search the same append-only memory as the first.
        if arm in ("flat", "dreams"):
            x, y = [point["day"] / MONTH for point in loaded], [point["characters"] for point in loaded]
            size.plot(
                x, y, color=color, linewidth=2, label="with dreams" if arm == "dreams" else "append-only"
            )
    size.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    size.legend(frameon=False, loc="upper left")
    figure.legend(handles=outdated.lines, frameon=False, loc="outside lower center", ncols=len(ARMS))
    for panel, title in zip(panels, _TITLES, strict=True):
        panel.set_title(title, loc="left")
        panel.set(xlabel="month", ylim=(0, 1 if panel is correct else panel.get_ylim()[1] * 1.1))
        panel.xaxis.set_major_locator(MultipleLocator(2))
        panel.spines[["top", "right"]].set_visible(False)
        panel.grid(axis="y", alpha=0.3)
    # A fixed salt and no date give the same file for the same figures.
    with matplotlib.rc_context({"svg.hashsalt": "year"}):
        figure.savefig(path, dpi=150, metadata={"Date": None})
