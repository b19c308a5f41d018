"""`frontmatter`: a YAML block that cannot be read."""

from collections.abc import Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.lazy import regex
from memgit.memory.document import Document, Frontmatter

_OPENING = regex(r"---\s*\n(?:memgit|name|description|title|type|metadata):\s")
_PROSE_VALUE = regex(r"""^(\s*[\w-]+: )[^\s\[{"'|>].*""")


def find(inspection: Inspection) -> Iterator[Fault]:
    for document in inspection.documents:
        if fault := _fault(document):
            yield fault


def _fault(document: Document) -> Fault | None:
    path, frontmatter = document.path, document.frontmatter
    if not frontmatter.lines:
        if not _OPENING.match(document.text):
            return None
        return Fault(path, 1, "The frontmatter is never closed.", "End it with a `---` line.", "unclosed")
    if problem := frontmatter.records_problem:
        message = f"The citation records cannot be read: {problem.message}."
        remedy = "Delete the `memgit:` key and its lines. memgit recovers the records from history."
        return Fault(path, problem.line, message, remedy, "records")
    is_template = any("{{" in line or "<%" in line for line in frontmatter.lines)
    if is_template or not (problem := frontmatter.yaml_problem()):
        return None
    message = f"The frontmatter is not valid YAML: {problem.message}."
    # Agents write `description: Rule: no tabs` all the time, and read it back well enough.
    tamed = Frontmatter(tuple(_PROSE_VALUE.sub(r"\1text", line) for line in frontmatter.lines))
    if tamed.yaml_problem():
        return Fault(path, problem.line, message, "Correct the YAML.", "yaml")
    if path.endswith(".mdc"):  # Cursor writes `globs: *.ts` itself.
        return None
    return Fault(path, problem.line, message, "Put the value in quotes.", "quotes", unsure=True)
