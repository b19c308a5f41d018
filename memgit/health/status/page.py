"""The status as one HTML page that loads nothing."""

import base64
import hashlib
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from memgit.health.status import plots, wording
from memgit.health.status.growth import growth
from memgit.health.status.report import status
from memgit.markup import harmless
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.phrases import counted, one_line

_PACKAGE = "memgit.health.status"


def status_page(memory: Memory) -> str:
    report = status(memory)
    script, style = (
        (files(_PACKAGE) / "templates" / name).read_text("utf-8") for name in ("table.js", "style.css")
    )
    environment = Environment(
        loader=PackageLoader(_PACKAGE, "templates"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {"counted": counted, "one_line": one_line, "number": "{:,}".format}
    page = environment.get_template("page.html").render(
        name=memory.repository.root.name,
        status=report,
        rows=sorted(report.entries, key=lambda e: (-e.citations, not e.kind.is_curated, e.age_days)),
        kinds=list(Kind),
        wording=wording,
        use=plots.age_against_citations(report.entries),
        decay=plots.decay_curves(memory.config),
        growth=plots.size_over_history(growth(memory)),
        style=style,
        script=script,
        # The page's policy lets this one script run, so no other could even if escaping failed.
        script_hash=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
    )
    return harmless(page)
