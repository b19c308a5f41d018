"""Edits that add to a file that someone else wrote, and take the addition out again.

Each `with_…` and `without_…` function takes the file's text ("" if it is absent) and returns the new text.
The first keeps what is there, so that a second run or a user's own edit is safe. The second takes out only
what is still as memgit wrote it.
"""

import json
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import tomlkit
import yaml
from tomlkit.exceptions import TOMLKitError

from memgit.memory.text import YamlError, load_yaml
from memgit.templates import marker_of

Keys = Sequence[str]
"""The keys that lead to a value in nested settings."""

_BLOCK = r"(?ms)^# memgit: begin\n(.*?)^# memgit: end(?:\n|\Z)"
_PLACEHOLDER_NOTE = r"^ *# PLACEHOLDER: for OWNER.*\n"


class UnmergeableError(ValueError):
    """The file cannot be edited safely. The message never quotes it, since it may hold a secret."""


def with_whole_file(text: str, versions: Sequence[str]) -> str:
    """Return the first of `versions` in place of any of them, or of no file. An edited file stays."""
    return versions[0] if not text or text in versions else text


def without_whole_file(text: str, versions: Sequence[str]) -> str:
    return "" if text in versions else text


def with_section(text: str, name: str, versions: Sequence[str]) -> str:
    """Add the first of `versions` to markdown under a marker, or put it in place of one of the others."""
    marker, (newest, *former) = marker_of(name), versions
    if newest.strip() in text:
        return text
    if marker in text:
        old = next((f"{marker}\n{old}" for old in former if f"{marker}\n{old}" in text), None)
        return text.replace(old, f"{marker}\n{newest}", 1) if old else text
    if len(re.findall(r"(?m)^ {0,3}```", text)) % 2:
        raise UnmergeableError("it ends inside a code block")
    gap = "\n" if text.strip() and not text.endswith("\n\n") else ""
    return f"{_with_final_newline(text)}{gap}{marker}\n{newest}"


def without_section(text: str, name: str, versions: Sequence[str]) -> str:
    for version in sorted(versions, key=len, reverse=True):
        before, found, after = _with_final_newline(text).partition(f"{marker_of(name)}\n{version}")
        if found and not before:
            return after.removeprefix("\n")
        if found:
            is_parted = before.endswith("\n\n") and after[:1] in ("", "\n")
            return before[: -1 if is_parted else None] + after
    return text


def with_member(text: str, keys: Keys, value: object) -> str:
    """Put `value` under `keys` in JSON, unless something is there."""

    def add(holder: dict[str, Any]) -> None:
        holder.setdefault(keys[-1], value)

    return _edit_json(text, keys[:-1], dict, add)


def without_member(text: str, keys: Keys, value: object) -> str:
    def remove(holder: dict[str, Any]) -> None:
        if holder.get(keys[-1]) == value:
            del holder[keys[-1]]

    return _edit_json(text, keys[:-1], dict, remove)


def with_item(text: str, keys: Keys, item: str) -> str:
    """Add `item` to the list under `keys` in JSON."""

    def add(items: list[Any]) -> None:
        if item not in items:
            items.append(item)

    return _edit_json(text, keys, list, add)


def without_item(text: str, keys: Keys, item: str) -> str:
    def remove(items: list[Any]) -> None:
        if item in items:
            items.remove(item)

    return _edit_json(text, keys, list, remove)


def with_hook(text: str, event: str, hook: Mapping[str, object]) -> str:
    """Add `hook` to an agent's JSON settings, unless the event runs memgit already."""

    def add(groups: list[Any]) -> None:
        one_value_a_line = json.dumps(groups, indent=0)
        if not re.search(r"memgit\b.* hook ", one_value_a_line):
            groups.append({"hooks": [hook]})

    return _edit_json(text, ("hooks", event), list, add)


def without_hook(text: str, event: str, hook: Mapping[str, object]) -> str:
    def remove(groups: list[Any]) -> None:
        for group in [group for group in groups if isinstance(group, dict)]:
            if group == {"hooks": [hook]}:
                groups.remove(group)
            elif isinstance(hooks := group.get("hooks"), list) and hook in hooks and len(hooks) > 1:
                hooks.remove(hook)

    return _edit_json(text, ("hooks", event), list, remove)


def with_toml_server(text: str, server: Mapping[str, object]) -> str:
    """Add the MCP server to Codex's TOML settings, unless one is called memgit already."""
    settings = _parse_toml(text)
    if "memgit" in _member(settings.unwrap(), "mcp_servers", dict):
        return text
    settings.setdefault("mcp_servers", tomlkit.table(is_super_table=True))["memgit"] = server
    return tomlkit.dumps(settings)


def without_toml_server(text: str, server: Mapping[str, object]) -> str:
    """Cut the MCP server out as text, since a TOML editor would take the comments below it too."""
    if _member(_parse_toml(text).unwrap(), "mcp_servers", dict).get("memgit") != server:
        return text
    before, found, after = text.partition(with_toml_server("", server))
    if found and not after:
        return before.removesuffix("\n") if before.endswith("\n\n") else before
    return before + after.removeprefix("\n")


def with_setting(text: str, key: str, value: bool) -> str:
    """Set the top-level `key` of YAML to `value`."""
    line = f"{key}: {json.dumps(value)}"
    edited, found = re.subn(rf"(?m)^{key}[ \t]*:[ \t]*\w*", line, text)
    edited = edited if found else f"{_with_final_newline(text)}{line}\n"
    return _verified_yaml(edited, _yaml_object(text) | {key: value})


def without_setting(text: str, key: str, value: bool) -> str:
    return re.sub(rf"(?m)^{key}: {json.dumps(value)}(?:\n|\Z)", "", text)


def with_block(text: str, lines: Sequence[str]) -> str:
    """Add `lines` to memgit's block in .gitattributes, which lies between two comments."""
    found = re.search(_BLOCK, text)
    joined = dict.fromkeys([*(found[1].splitlines() if found else ()), *lines])
    block = "".join(f"{line}\n" for line in ("# memgit: begin", *joined, "# memgit: end"))
    return text[: found.start()] + block + text[found.end() :] if found else _with_final_newline(text) + block


def without_block(text: str) -> str:
    """Remove memgit's block from .gitattributes, but keep any line in it that is not about memgit."""
    return re.sub(_BLOCK, lambda found: re.sub(r".*=memgit\n", "", found[1]), text)


def with_pre_commit_repo(text: str, versions: Sequence[str]) -> str:
    """Add the first of `versions` to pre-commit's `repos`, or put it in place of one of the others.

    The config is edited as text, to keep its comments.
    """
    config, (entry, *former) = _yaml_object(text), versions
    repos = _member(config, "repos", list)
    if "memgit" in str(repos):
        for old in former:
            text = _replace_item(text, _hook_in(old), _hook_in(entry))
        return text
    lines = re.sub(r"(?m)^repos:[ \t]*\[\s*\]", "repos:", _with_final_newline(text)).splitlines(keepends=True)
    start = next((n for n, line in enumerate(lines) if line.startswith("repos:")), None)
    if start is None:
        start, lines = len(lines), [*lines, "repos:\n"]
    stop = next((n for n in range(start + 1, len(lines)) if re.match(r"[\w.]", lines[n])), len(lines))
    body = [n for n in range(start + 1, stop) if lines[n].strip() and not lines[n].lstrip().startswith("#")]
    indent = lines[body[0]].partition("-")[0] if body else "  "
    lines.insert(max(body, default=start) + 1, textwrap.indent(entry, indent))
    return _verified_yaml("".join(lines), config | {"repos": repos + yaml.safe_load(entry)})


def without_pre_commit_repo(text: str, versions: Sequence[str]) -> str:
    """Remove memgit from pre-commit's config. Its `repo` stays if the user added another hook to it."""
    edited = text
    for entry in versions:
        edited = _replace_item(_replace_item(edited, entry, ""), _hook_in(entry), "")
    if edited == text or _yaml_object(edited).get("repos"):
        return edited
    return "" if edited == "repos:\n" else re.sub(r"(?m)^repos:", "repos: []", edited)


def with_action(text: str, reference: str) -> str:
    """Put `reference` in place of a workflow's placeholder for the Action, which cannot run."""
    placeholder = rf"(?m)(?:{_PLACEHOLDER_NOTE})?^( *- uses: )OWNER/memgit@main\b.*"
    return re.sub(placeholder, lambda step: step[1] + reference, text)


def without_workflow(text: str, versions: Sequence[str]) -> str:
    """Return "" if the workflow is one of `versions`, wherever its actions come from."""

    def without_sources(workflow: str) -> str:
        return re.sub(rf"(?m){_PLACEHOLDER_NOTE}|(?<=- uses: ).*", "", workflow)

    return "" if without_sources(text) in map(without_sources, versions) else text


def _hook_in(entry: str) -> str:
    """Return the hook's lines from an item of pre-commit's `repos`."""
    return textwrap.dedent(entry.partition("hooks:\n")[2])


def _replace_item(text: str, old: str, new: str) -> str:
    """Replace the YAML list item `old` with `new`, at any indent. An item with more lines is no match."""
    for indent in set(re.findall(rf"(?m)^ *(?={re.escape(old.splitlines()[0])}$)", text)):
        whole_item = rf"(?m)^{re.escape(textwrap.indent(old, indent))}(?!(?:\s*#.*\n)*\s*^{indent} +[^\s#])"
        text = re.sub(whole_item, textwrap.indent(new, indent), text)
    return text


def _with_final_newline(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _edit_json(text: str, keys: Keys, kind: type, edit: Callable[[Any], None]) -> str:
    """Let `edit` change the list or table under `keys`. Drop what it leaves empty, up to the whole file."""
    holders = [_json_object(text)]
    for depth, key in enumerate(keys, 1):
        holders.append(_member(holders[-1], key, kind if depth == len(keys) else dict))
    before = json.dumps(holders[-1])
    edit(holders[-1])
    if json.dumps(holders[-1]) == before:
        return text
    for holder, key in zip(holders[-2::-1], reversed(keys), strict=True):
        if not holder[key]:
            del holder[key]
    indent = re.search(r"\n([ \t]+)", text)
    return (
        json.dumps(holders[0], indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"
        if holders[0]
        else ""
    )


def _member(holder: dict[str, Any], key: str, kind: type) -> Any:
    """Return the list or table under `key`, after making it if it is absent."""
    if holder.get(key) is None:
        holder[key] = kind()
    if not isinstance(holder[key], kind):
        raise UnmergeableError(f"its `{key}` is not {'a list' if kind is list else 'a table of settings'}")
    return holder[key]


def _json_object(text: str) -> dict[str, Any]:
    try:
        return _require_table(json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise UnmergeableError(f"line {error.lineno} is not plain JSON") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise UnmergeableError("it has a key twice")
    return members


def _parse_toml(text: str) -> tomlkit.TOMLDocument:
    try:
        return tomlkit.parse(text)
    except TOMLKitError:
        raise UnmergeableError("it is not valid TOML") from None


def _yaml_object(text: str) -> dict[str, Any]:
    try:
        return _require_table(load_yaml(text) or {})
    except YamlError as error:
        raise UnmergeableError(f"line {error.line} is not valid YAML") from None


def _require_table(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UnmergeableError("it does not hold a table of settings")
    return value


def _verified_yaml(text: str, expected: object) -> str:
    """Return `text` if it parses as `expected`, and otherwise raise UnmergeableError."""
    try:
        if load_yaml(text) == expected:
            return text
    except YamlError:
        pass
    raise UnmergeableError("its YAML is laid out in a way that memgit cannot extend")
