"""`secret`: a credential in any memory file, logs included."""

import hashlib
from collections.abc import Iterator

from memgit.check.finding import Fault
from memgit.check.inspection import Inspection
from memgit.language.secrets import find_secrets, secret_lines
from memgit.repo.log import Uncommitted

_REMEDY = "Write where it is kept instead of its value. If it was ever committed, change it too."


def find(inspection: Inspection) -> Iterator[Fault]:
    texts = {d.path: "\n".join(d.lines) for d in inspection.documents if secret_lines(d)}
    found = {path: find_secrets(text) for path, text in texts.items()}
    on_disk = found and inspection.tree.state is Uncommitted.WORKING_TREE
    ignored = inspection.memory.repository.ignored(found) if on_disk else set()
    for path, secrets in found.items():
        text, line, position = texts[path], 1, 0
        for secret in secrets:
            line, position = line + text.count("\n", position, secret.start), secret.start
            where = "Git ignores this file, but agents read it" if path in ignored else "It is in plain text"
            key = hashlib.sha256(text[secret.start : secret.end].encode()).digest()
            message = f"This line holds a credential ({secret.kind}). {where}."
            yield Fault(path, line, message, _REMEDY, key, unsure=path in ignored)
