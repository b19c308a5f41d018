"""Reading and validating .memgit.yaml against the types in `config`."""

import difflib
import math
from collections.abc import Collection, Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from memgit.errors import InputError
from memgit.memory.config import Bounds, Budget, Config
from memgit.memory.text import TextFile, UnreadableError, YamlError, load_yaml


class _SettingError(ValueError):
    pass


def parse_config(path: str, data: bytes) -> Config:
    try:
        # YAML forbids tabs, but an indent typed with one is not ambiguous.
        settings = load_yaml("\n".join(TextFile(data).lines).expandtabs(2))
        config: Config = _convert(settings, Config, Config(), "")
        _require_inside(config)
    except YamlError as error:
        raise InputError(f"{path}:{error.line}: {error}. Correct the YAML there.") from None
    except (_SettingError, UnreadableError) as error:
        raise InputError(f"{path}: {error}.") from None
    return config


def _convert(value: object, wanted: Any, default: Any, key: str) -> Any:
    if value is None:
        return default
    if get_origin(wanted) is Annotated:
        return _bounded(_scalar(value, float, key), get_args(wanted)[1], key)
    if isinstance(wanted, type) and wanted.__module__ == Config.__module__:
        return _section(value, default, key)
    if get_origin(wanted) is Mapping:
        return _mapping(value, get_args(wanted)[1], default, key)
    if get_origin(wanted) is tuple:
        items = value if isinstance(value, list) else [value]
        return tuple(_convert(item, get_args(wanted)[0], None, key) for item in items if item is not None)
    if get_origin(wanted) is Literal:
        choice = "off" if value is False else value  # YAML reads a bare `off` as false.
        if choice not in get_args(wanted):
            raise _SettingError(f"`{key}` must be one of {', '.join(get_args(wanted))}")
        return choice
    return _scalar(value, wanted, key)


def _section(value: object, default: Any, key: str) -> Any:
    if isinstance(default, Budget) and not isinstance(value, dict):
        value = {"characters": value}
    known = type(default).__annotations__
    values = {name: getattr(default, name) for name in known}
    for name, item in _items(value, known, key):
        values[name] = _convert(item, known[name], values[name], f"{key}.{name}".lstrip("."))
    return type(default)(**values)


def _bounded(number: float, bounds: Bounds, key: str) -> float:
    if number > bounds.most:
        raise _SettingError(f"`{key}` must be at most {bounds.most}")
    if number < bounds.least:
        raise _SettingError(f"`{key}` must be at least {bounds.least}")
    return number


def _mapping(value: object, wanted: Any, default: Mapping[str, Any], key: str) -> dict[str, Any]:
    """Where the default has keys, only those are allowed."""
    given = _items(value, default, key)
    return {**default, **{n: _convert(v, wanted, default.get(n, Budget()), f"{key}.{n}") for n, v in given}}


def _items(value: object, known: Collection[str], key: str) -> list[tuple[str, object]]:
    if not isinstance(value, dict):
        raise _SettingError(f"{f'`{key}`' if key else 'the file'} must hold `key: value` lines")
    for name in map(str, value):
        if known and name not in known:
            close = difflib.get_close_matches(name.lower(), known, 1)
            remedy = f"Did you mean `{close[0]}`? " if close else ""
            place = f"{key}.{name}".lstrip(".")
            raise _SettingError(f"unknown key `{place}`. {remedy}The keys there are {', '.join(known)}")
    return [(str(name), item) for name, item in value.items()]


def _scalar(value: object, wanted: type, key: str) -> Any:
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


def _require_inside(config: Config) -> None:
    patterns = [pattern for kind in config.paths for pattern in kind]
    for path in (config.root, *patterns):
        is_absolute = path.startswith("~") or path[1:2] == ":" or (path == config.root and path[:1] == "/")
        if is_absolute or {"..", ".git"} & set(path.split("/")):
            raise _SettingError(f"`{path}` leads outside the repository's files. Give a path from its top")
