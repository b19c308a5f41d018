"""Every name that a program can rely on, as lines of text. An addition only adds lines."""

import dataclasses
import inspect
import os
from datetime import date
from functools import cached_property
from pathlib import Path
from unittest import mock

import click
import yaml

import memgit
from memgit.cli.main import memgit as command_line
from tests.github.site import Site
from tests.release import stored
from tests.transcripts import claude, save

PROJECT = Path(memgit.__file__).parent.parent


def describe(scratch, folder=stored.FOLDER):
    """Runs each command and method on the stored repository, in the empty folder `scratch`."""
    return {
        "python": _python(),
        "commands": _commands(),
        "action": _action(),
        "hooks": [hook["id"] for hook in _yaml(".pre-commit-hooks.yaml")],
        "json": _on_site(scratch / "json", folder, _printed),
        "results": _on_site(scratch / "results", folder, _returned),
    }


def _python():
    lines = [f"memgit.{name}" for name in memgit.__all__ if getattr(memgit, name)]
    for error in (memgit.InputError, memgit.ServiceError):
        lines += [f"{error.__name__} is a {base.__name__}" for base in error.__mro__[1:]]
    for name, method in inspect.getmembers(memgit.Workspace, inspect.isfunction):
        if name == "__init__" or not name.startswith("_"):
            lines += _signature(f"Workspace.{name}", [*inspect.signature(method).parameters.values()][1:])
    return lines


def _signature(name, parameters):
    required = [p.name for p in parameters if p.default is p.empty and p.kind is not p.VAR_POSITIONAL]
    yield f"{name} requires ({', '.join(required)})"
    for position, parameter in enumerate(parameters):
        default = "" if parameter.default is parameter.empty else f"={parameter.default!r}"
        if parameter.kind is parameter.VAR_POSITIONAL:
            yield f"{name} takes any number from position {position}"
            continue
        yield f"{name} takes {parameter.name}{default}"
        if parameter.kind is parameter.POSITIONAL_OR_KEYWORD:
            yield f"{name} takes {parameter.name} at position {position}"


def _commands():
    context = click.Context(command_line)
    commands = {name: command_line.get_command(context, name) for name in command_line.list_commands(context)}
    lines = []
    for name, command in {"memgit": command_line, **commands}.items():
        lines.append(name)
        for parameter in command.params:
            if isinstance(parameter, click.Argument):
                spellings = ["takes arguments"] + ["takes many arguments"] * (parameter.nargs == -1)
            else:
                value = "" if parameter.is_flag else " VALUE"
                spellings = [flag + value for flag in (*parameter.opts, *parameter.secondary_opts)]
                spellings += [f"{parameter.opts[0]} repeats"] * parameter.multiple
            spellings += [f"{spellings[0]} {choice}" for choice in getattr(parameter.type, "choices", ())]
            lines += [f"{name} {spelling}" for spelling in spellings]
    return lines


def _action():
    action = _yaml("action.yml")
    inputs = [f"input {name} = {about['default']!r}" for name, about in action["inputs"].items()]
    return inputs + [f"output {name}" for name in action["outputs"]]


def _on_site(scratch, folder, run):
    with Site.serving(scratch) as site, mock.patch.dict(os.environ, site.github.environment):
        repo = stored.publish(site, folder).laptop
        starter = repo.top("sourdough starter")["id"]
        said = [
            claude("user", "Remember that the till float is forty pounds."),
            claude("assistant", f"[{starter}]"),
        ]
        transcript = save(scratch / "session.jsonl", said)
        return sorted(
            {line for name, value in run(repo, starter, transcript) for line in _fields(name, value)}
        )


def _printed(repo, entry, transcript):
    def printed(*arguments, exit_code=0):
        flags = [word for word in arguments if word.startswith("--")]
        return " ".join([arguments[0], *flags]), repo.json(*arguments, exit_code=exit_code)

    yield printed("dream", "--pr")
    yield printed("dream", "--brief")
    yield printed("review", "--list")
    yield printed("review", "--all")
    yield printed("cite", entry)
    repo.commit(stored.DAY)
    yield printed("dream")
    yield printed("recall", "sourdough starter")
    yield printed("recall", "sourdough prices in Paraguay", "--all")
    yield printed("why", entry)
    yield printed("confirm", entry)
    yield printed("pin", entry)
    yield printed("remember", "The alarm company is Nightjar.")
    yield printed("refusals")
    yield printed("restore", "--list")
    yield printed("restore", repo.json("restore", "--list")["archived"][0]["change"])
    yield printed("ingest", str(transcript))
    yield printed("status")
    yield printed("tune")
    yield printed("sync")
    _leave_a_conflict(repo)
    yield printed("check", exit_code=1)
    yield printed("diff", "HEAD")


def _returned(repo, entry, transcript):
    workspace = memgit.Workspace(repo.root)
    yield "pull_request", workspace.pull_request()
    waiting = [change["id"] for change in repo.json("review", "--list")["changes"]]
    yield "review", workspace.review(accept=waiting[:1], refuse=waiting[1:2])
    workspace.cite(entry)
    repo.commit(stored.DAY)
    yield "dream", workspace.dream(dry_run=True)
    yield "recall", workspace.recall("sourdough starter")
    yield "recall", workspace.recall("sourdough prices in Paraguay")
    yield "why", workspace.why(entry)
    yield "remember", workspace.remember("The alarm company is Nightjar.")
    yield "refusals", workspace.refusals()
    yield "withdraw", workspace.withdraw(workspace.refusals()[0].id)
    yield "archive", workspace.archive()
    yield "restore", workspace.restore(workspace.archive()[0].change)
    yield "ingest", workspace.ingest(transcript)
    yield "status", workspace.status()
    yield "tune", workspace.tune()
    yield "init", workspace.init(agents=["claude-code"], dry_run=True)
    yield "sync", workspace.sync()
    _leave_a_conflict(repo)
    yield "check", workspace.check()
    yield "diff", workspace.diff("HEAD")


def _leave_a_conflict(repo):
    repo.write(
        {"MEMORY.md": repo.read("MEMORY.md") + "\n<<<<<<< ours\n- Rye\n=======\n- Spelt\n>>>>>>> theirs\n"}
    )


def _fields(name, value):
    """The path to each field in `value`, and the type of each plain value."""
    yield name
    for kind, label in ((bool, "true or false"), (int | float, "number"), (str, "text"), (date, "date")):
        if isinstance(value, kind):
            yield f"{name}: {label}"
            break
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _fields(f"{name}.{key}", inner)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _fields(f"{name}[]", item)
    elif dataclasses.is_dataclass(value):
        properties = inspect.getmembers(
            type(value), lambda member: isinstance(member, property | cached_property)
        )
        for key in [field.name for field in dataclasses.fields(value)] + [key for key, _ in properties]:
            if not key.startswith("_"):
                yield from _fields(f"{name}.{key}", getattr(value, key))


def _yaml(path):
    return yaml.safe_load((PROJECT / path).read_text("utf-8"))
