"""Adding to a file that someone else wrote. Each function goes from its text ("" if absent) to the new.

What is there already is kept, so a second run, or a user's own edit, is safe. The only lines that change are
those that memgit 0.1.0 wrote wrongly.
"""

import json
import re
import textwrap
from collections.abc import Mapping
from typing import Any

import tomlkit
import yaml
from tomlkit.exceptions import TOMLKitError

from memgit.memory.safe_yaml import YamlError, load_yaml


class UnmergeableError(ValueError):
    """The file cannot be extended safely. The message never quotes it, since it may hold a secret."""


def with_section(text: str, name: str, section: str) -> str:
    """Markdown with `section` at its end, under a marker by which later runs know it."""
    marker = f"<!-- memgit: {name} -->"
    if marker in text or section.strip() in text:
        return text
    if len(re.findall(r"(?m)^ {0,3}```", text)) % 2:
        raise UnmergeableError("it ends inside a code block")
    gap = "\n" if text.strip() and not text.endswith("\n\n") else ""
    return f"{_ended(text)}{gap}{marker}\n{section}"


def with_hooks(text: str, hooks: Mapping[str, object]) -> str:
    """Claude Code's settings, with a hook for each event that does not run memgit yet."""
    settings = _json_object(text)
    events = _member(settings, "hooks", dict)
    missing = [event for event in hooks if not _runs_memgit(events.get(event))]
    for event in missing:
        _member(events, event, list).append({"hooks": [hooks[event]]})
    return _json_like(text, settings) if missing else text


def with_json_server(text: str, server: Mapping[str, object]) -> str:
    settings = _json_object(text)
    servers = _member(settings, "mcpServers", dict)
    if "memgit" in servers:
        return text
    servers["memgit"] = server
    return _json_like(text, settings)


def with_toml_server(text: str, server: Mapping[str, object]) -> str:
    try:
        settings = tomlkit.parse(text)
        if "memgit" in _member(settings.unwrap(), "mcp_servers", dict):
            return text
        settings.setdefault("mcp_servers", tomlkit.table(is_super_table=True))["memgit"] = server
    except TOMLKitError:
        raise UnmergeableError("it is not valid TOML") from None
    return tomlkit.dumps(settings)


def with_setting(text: str, key: str, value: bool) -> str:
    """YAML with a top-level `key` set to `value`."""
    line = f"{key}: {json.dumps(value)}"
    edited, found = re.subn(rf"(?m)^{key}[ \t]*:[ \t]*\w*", line, text)
    edited = edited if found else f"{_ended(text)}{line}\n"
    return _verified(edited, _yaml_object(text) | {key: value})


def with_pre_commit_repo(text: str, entry: str) -> str:
    """pre-commit's config with `entry` last in `repos`. It is edited as text, to keep the comments."""
    config = _yaml_object(text)
    repos = _member(config, "repos", list)
    if "memgit" in str(repos):
        return _with_stages(text, entry)
    lines = re.sub(r"(?m)^repos:[ \t]*\[\s*\]", "repos:", _ended(text)).splitlines(keepends=True)
    start = next((n for n, line in enumerate(lines) if line.startswith("repos:")), None)
    if start is None:
        start, lines = len(lines), [*lines, "repos:\n"]
    stop = next((n for n in range(start + 1, len(lines)) if re.match(r"[\w.]", lines[n])), len(lines))
    body = [n for n in range(start + 1, stop) if lines[n].strip() and not lines[n].lstrip().startswith("#")]
    indent = lines[body[0]].partition("-")[0] if body else "  "
    lines.insert(max(body, default=start) + 1, textwrap.indent(entry, indent))
    return _verified("".join(lines), config | {"repos": repos + yaml.safe_load(entry)})


def with_action(text: str, reference: str) -> str:
    """A workflow with `reference` in place of a placeholder that cannot run."""
    placeholder = r"(?m)(?:^ *# PLACEHOLDER: for OWNER.*\n)?^( *- uses: )OWNER/memgit@main\b.*"
    return re.sub(placeholder, lambda step: step[1] + reference, text)


def _with_stages(text: str, entry: str) -> str:
    """A hook that is `entry` but for its stages would run on a push too, and stop it for old errors."""
    hook = textwrap.dedent(entry.partition("hooks:\n")[2])
    stageless = re.sub(r"(?m)^ *stages:.*\n", "", hook)
    for indent in set(re.findall(r"(?m)^ *(?=- id: memgit-check$)", text)):
        whole_hook = rf"(?m)^{re.escape(textwrap.indent(stageless, indent))}(?!\s*^{indent} )"
        text = re.sub(whole_hook, textwrap.indent(hook, indent), text)
    return text


def _ended(text: str) -> str:
    return text if not text or text.endswith("\n") else text + "\n"


def _runs_memgit(hooks: object) -> bool:
    one_value_a_line = json.dumps(hooks, indent=0)
    return bool(re.search(r"memgit\b.* hook ", one_value_a_line))


def _member(holder: dict[str, Any], key: str, kind: type) -> Any:
    if holder.get(key) is None:
        holder[key] = kind()
    if not isinstance(holder[key], kind):
        raise UnmergeableError(f"its `{key}` is not {'a list' if kind is list else 'a table of settings'}")
    return holder[key]


def _json_object(text: str) -> dict[str, Any]:
    try:
        return _settings(json.loads(text.strip() or "{}", object_pairs_hook=_without_repeats))
    except json.JSONDecodeError as error:
        raise UnmergeableError(f"line {error.lineno} is not plain JSON") from None


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(members := dict(pairs)) < len(pairs):
        raise UnmergeableError("it has a key twice")
    return members


def _json_like(original: str, value: object) -> str:
    indent = re.search(r"\n([ \t]+)", original)
    return json.dumps(value, indent=indent[1] if indent else 2, ensure_ascii=False) + "\n"


def _yaml_object(text: str) -> dict[str, Any]:
    try:
        return _settings(load_yaml(text) or {})
    except YamlError as error:
        raise UnmergeableError(f"line {error.line} is not valid YAML") from None


def _settings(value: object) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise UnmergeableError("it does not hold a table of settings")
    return value


def _verified(text: str, expected: object) -> str:
    try:
        if load_yaml(text) == expected:
            return text
    except YamlError:
        pass
    raise UnmergeableError("its YAML is laid out in a way that memgit cannot extend")
