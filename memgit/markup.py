"""Users' text, made inert for GitHub: in markdown, commit messages and workflow commands."""

import re
from collections.abc import Callable, Iterable
from itertools import cycle

from memgit.lazy import regex
from memgit.messages import one_line

BODY_LIMIT = 65_536  # of a pull request's body or a comment
ZERO_WIDTH_SPACE = "\u200b"

_CONTROLS = regex("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# GitHub finds mentions and references after rendering, so a backslash does not stop them, and it may
# copy a body's source into a squash commit, where a code span does not either. Each match is a gap.
_TRIGGERS = regex(
    r"""
      (?<=@)(?=[a-z0-9])                            # a mention
    | (?<=\#)(?=\d) | (?<=GH-)(?=\d)                # an issue, which "fixes" would close
    | (?<=/issues/)(?=\d) | (?<=/pull/)(?=\d)
    | (?<=<)(?=[a-z!/?])                            # a tag, or a comment posing as one of our markers
    | (?<=[-*+.)]\ \[)(?=[ x]\])                    # a check box
    | (?<=\[)(?=(?:skip|no)\ (?:ci|actions)\]|(?:ci|actions)\ skip\])  # an order to run no workflow
    | (?<=\#\#)(?=\[) | (?<=(?<!\S):)(?=:)          # a workflow command, old or new
    """,
    re.IGNORECASE | re.VERBOSE,
)
_SYNTAX = regex(
    r"""
      [\\`*\[\]<>&|~$]
    | (?<![^\W_])_ | _(?![^\W_])                    # inside a word it is only an underscore
    | :(?=//) | (?<=www)\.                          # a bare link
    | ^[-+#=] | \#$ | !$                            # harmful beside what the caller puts around it
    """,
    re.IGNORECASE | re.VERBOSE,
)


def harmless(text: str) -> str:
    """`text` without escape codes, or the controls that reorder what is shown."""
    return _CONTROLS.sub("\ufffd", text)


def defused(text: str) -> str:
    """`text`, looking the same, but unable to mention anyone, close an issue or skip a workflow."""
    return _TRIGGERS.sub(ZERO_WIDTH_SPACE, harmless(text))


def prose(text: str, limit: int | None = None) -> str:
    """Markdown that shows `text` on one line in the ordinary font. It may go in a table cell."""
    escaped = _SYNTAX.sub(r"\\\g<0>", defused(one_line(text, limit)))
    escaped = re.sub(r"^(\d+)([.)])(?= |$)", r"\1\\\2", escaped)
    return re.sub(f"@(?!{ZERO_WIDTH_SPACE})", f"@{ZERO_WIDTH_SPACE}", escaped)


def code(text: str, limit: int | None = None) -> str:
    """A code span that shows `text` on one line. It may not go in a table, which would split it at a bar."""
    line = defused(one_line(text, limit))
    if not line:
        return ""
    ticks = "`" * (_longest_backtick_run(line) + 1)
    padding = " " if "`" in (line[0], line[-1]) else ""
    return f"{ticks}{padding}{line}{padding}{ticks}"


def prose_with_code(text: str, limit: int | None = None) -> str:
    """Markdown as from `prose`, in which what stands between single backticks is shown as code."""
    parts = re.split(r"(?<!`)( ?)`([^` ](?:[^`]*[^` ])?)`(?!`)( ?)", one_line(text, limit))
    renderers: Iterable[Callable[[str], str]] = cycle((prose, str, code, str))
    return "".join(render(part) for render, part in zip(renderers, parts, strict=False))


def code_block(text: str, language: str = "") -> str:
    """A fenced block that shows `text` with its line breaks. It must start at the left margin."""
    lines = "\n".join(defused(text).splitlines())
    fence = "`" * max(3, _longest_backtick_run(lines) + 1)
    return f"{fence}{language}\n{lines}\n{fence}"


def size(markdown: str) -> int:
    """The length of `markdown` in bytes, which no way of counting characters against a limit exceeds."""
    return len(markdown.encode())


def fitting(blocks: Iterable[str], room: int) -> list[str]:
    """The first of `blocks` that fit in `room` with a blank line after each. None is cut open."""
    kept = []
    for block in blocks:
        room -= size(block) + 2
        if room < 0:
            break
        kept.append(block)
    return kept


def annotation(
    level: str, message: str, *, path: str | None = None, line: int | None = None, title: str | None = None
) -> str:
    """The workflow command that shows `message` as an `error`, `warning` or `notice`."""
    properties = ",".join(
        f"{name}={_command_data(str(value)).replace(':', '%3A').replace(',', '%2C')}"
        for name, value in (("file", path), ("line", line), ("title", title))
        if value
    )
    head = f"{level} {properties}" if properties else level
    return f"::{head}::{_command_data(message)}"


def _command_data(text: str) -> str:
    escaped = harmless(text).replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return " ".join(escaped.splitlines())


def _longest_backtick_run(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
