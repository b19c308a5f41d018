"""The settings in .memgit.yaml, their defaults and their parser.

docs/reference/configuration.md explains each setting.
The sections are named tuples, which take a quarter of a dataclass's time to define at each start.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from memgit.errors import InputError
from memgit.memory.kinds import Kind
from memgit.memory.text import TextFile, UnreadableError, YamlError, load_yaml

CONFIG_FILE = ".memgit.yaml"

Severity = Literal["error", "warning", "off"]
Op = Literal["supersede", "expire", "merge", "repair", "promote", "prune", "demote", "teach"]

RULES: dict[str, Severity] = {
    "dead-reference": "error",
    "secret": "error",
    "conflict-marker": "error",
    "frontmatter": "error",
    "over-budget": "error",
    "stale": "warning",
    "superseded": "warning",
    "contradiction": "warning",
    "duplicate": "warning",
    "past-due": "warning",
    "relative-date": "warning",
    "drift": "warning",
    "unindexed": "warning",
    "wipe": "warning",
}
"""Each rule with its default severity. Its code is the file of that name in `check/rules/`."""


class Bounds(NamedTuple):
    """The range that a number in the config must lie in, both ends included."""

    least: float
    most: float


Share = Annotated[float, Bounds(0, 1)]


class Paths(NamedTuple):
    """Files to ignore, or to give a kind. The patterns are as in .gitignore, and beat the defaults."""

    ignore: tuple[str, ...] = ()
    instruction: tuple[str, ...] = ()
    log: tuple[str, ...] = ()
    operational: tuple[str, ...] = ()
    stable: tuple[str, ...] = ()


@dataclass(frozen=True)
class Curve:
    """How an entry's score decays with age: by `rate` a day, down to `floor`."""

    rate: float
    floor: Share

    def at(self, age_days: float) -> float:
        return self.floor + (1 - self.floor) * math.exp(-self.rate * age_days)

    def as_json(self) -> dict[str, float]:
        return {"rate": self.rate, "floor": self.floor}


class Decay(NamedTuple):
    instruction: Curve = Curve(0.0, 1.0)
    stable: Curve = Curve(0.02, 0.8)
    operational: Curve = Curve(0.08, 0.0)
    log: Curve = Curve(0.10, 0.7)

    def of(self, kind: Kind) -> Curve:
        curve: Curve = getattr(self, kind)
        return curve


class Boost(NamedTuple):
    """How citations raise an entry's score."""

    weight: float = 0.15
    cap: Annotated[float, Bounds(1, math.inf)] = 1.5

    def at(self, citations: int) -> float:
        return min(self.cap, 1 + self.weight * math.log1p(citations))


class Withhold(NamedTuple):
    """The relevance and the decay below which recall withholds a hit."""

    weak: Share = 0.5
    stale: Share = 0.09


class Budget(NamedTuple):
    """How much of a file an agent loads. 0 is no limit."""

    characters: int = 0
    lines: int = 0
    bytes: int = 0


class Days(NamedTuple):
    stale_operational: int = 30
    stale_stable: int = 180
    expire_finished: int = 7
    expire_untouched: int = 60
    prune: int = 90


class DreamSettings(NamedTuple):
    limit: int = 20
    prune_limit: int = 3
    skip: tuple[Op, ...] = ()


class Config(NamedTuple):
    root: str = ""
    paths: Paths = Paths()
    decay: Decay = Decay()
    boost: Boost = Boost()
    withhold: Withhold = Withhold()
    days: Days = Days()
    dream: DreamSettings = DreamSettings()
    budgets: Mapping[str, Budget] = MappingProxyType({})
    rules: Mapping[str, Severity] = MappingProxyType(RULES)
    frontmatter: bool = True
    share_statements: bool = False
    promote_ignored: bool = False


class _SettingError(ValueError):
    """A setting is unknown, or its value is not allowed."""


def parse_config(path: str, data: bytes) -> Config:
    """Return the config that `data` holds. If it is invalid, raise InputError with the path and the fault."""
    try:
        # YAML forbids tabs, but an indent typed with one is not ambiguous.
        settings = load_yaml("\n".join(TextFile(data).lines).expandtabs(2))
        config: Config = _convert(settings, Config, Config(), "")
        _require_paths_inside(config)
    except YamlError as error:
        raise InputError(f"{path}:{error.line}: {error}. Correct the YAML there.") from None
    except (_SettingError, UnreadableError) as error:
        raise InputError(f"{path}: {error}.") from None
    return config


def _convert(value: object, wanted: Any, default: Any, key: str) -> Any:
    """Return the YAML `value` of the setting `key` as the type `wanted`, or `default` if it is empty."""
    if value is None:
        return default
    if get_origin(wanted) is Annotated:
        return _within_bounds(_convert_scalar(value, float, key), get_args(wanted)[1], key)
    if isinstance(wanted, type) and wanted.__module__ == __name__:
        return _convert_section(value, default, key)
    if get_origin(wanted) is Mapping:
        return _convert_mapping(value, get_args(wanted)[1], default, key)
    if get_origin(wanted) is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(item, get_args(wanted)[0], None, key) for item in items if item is not None)
    if get_origin(wanted) is Literal:
        choice = "off" if value is False else value  # YAML reads a bare `off` as false.
        if choice not in get_args(wanted):
            raise _SettingError(f"`{key}` must be one of {', '.join(get_args(wanted))}")
        return choice
    return _convert_scalar(value, wanted, key)


def _convert_section(value: object, default: Any, key: str) -> Any:
    if isinstance(default, Budget) and not isinstance(value, dict):
        value = {"characters": value}
    known = type(default).__annotations__
    values = {name: getattr(default, name) for name in known}
    for name, item in _checked_items(value, known, key):
        values[name] = _convert(item, known[name], values[name], f"{key}.{name}".lstrip("."))
    return type(default)(**values)


def _within_bounds(number: float, bounds: Bounds, key: str) -> float:
    if number > bounds.most:
        raise _SettingError(f"`{key}` must be at most {bounds.most}")
    if number < bounds.least:
        raise _SettingError(f"`{key}` must be at least {bounds.least}")
    return number


def _convert_mapping(value: object, wanted: Any, default: Mapping[str, Any], key: str) -> dict[str, Any]:
    """Return `default` with the given items put in. Where it has keys, only those are allowed."""
    converted = dict(default)
    for name, item in _checked_items(value, default, key):
        converted[name] = _convert(item, wanted, default.get(name, Budget()), f"{key}.{name}")
    return converted


def _checked_items(value: object, known: Collection[str], key: str) -> list[tuple[str, object]]:
    """Return the items of a YAML mapping. Its keys must be among `known`, unless that is empty."""
    if not isinstance(value, dict):
        raise _SettingError(f"{f'`{key}`' if key else 'the file'} must hold `key: value` lines")
    for name in map(str, value):
        if known and name not in known:
            import difflib  # Only a mistake pays for the import.

            close = difflib.get_close_matches(name.lower(), known, 1)
            remedy = f"Did you mean `{close[0]}`? " if close else ""
            place = f"{key}.{name}".lstrip(".")
            raise _SettingError(f"unknown key `{place}`. {remedy}The keys there are {', '.join(known)}")
    return [(str(name), item) for name, item in value.items()]


def _convert_scalar(value: object, wanted: type, key: str) -> Any:
    if wanted in (int, float):
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not 0 <= number <= 1e9 or (wanted is int and not number.is_integer()):
            example = "a whole number, such as 30" if wanted is int else "a number, such as 0.05"
            raise _SettingError(f"`{key}` must be {example}, and not negative")
        return wanted(number)
    if not isinstance(value, wanted):
        raise _SettingError(f"`{key}` must be {'true or false' if wanted is bool else 'text'}")
    return value.replace("\\", "/").strip() if isinstance(value, str) else value


def _require_paths_inside(config: Config) -> None:
    patterns = [pattern for kind in config.paths for pattern in kind]
    for path in (config.root, *patterns):
        is_absolute = path.startswith("~") or path[1:2] == ":" or (path == config.root and path[:1] == "/")
        if is_absolute or {"..", ".git"} & set(path.split("/")):
            raise _SettingError(f"`{path}` leads outside the repository's files. Give a path from its top")
