"""Writing curves to the config as edits to its text, so that its comments and layout stay."""

import posixpath
from collections.abc import Mapping, Sequence
from contextlib import suppress

import yaml

from memgit.errors import InputError
from memgit.files import path_inside, write_atomically
from memgit.memory.config import CONFIG_FILE, Curve, parse_config
from memgit.memory.edits import Splice, apply_splices
from memgit.memory.kinds import Kind
from memgit.memory.memory import Memory
from memgit.memory.text import TextFile

_INDENT = "  "


def write_curves(memory: Memory, curves: Mapping[Kind, Curve]) -> str:
    """Write `curves` to the config file, and return its path."""
    root = memory.repository.root
    places = (CONFIG_FILE, posixpath.join(memory.layout.home, CONFIG_FILE))
    path = next((place for place in places if (root / place).exists()), CONFIG_FILE)
    file = path_inside(root, path)
    write_atomically(file, with_curves(path, file.read_bytes() if file.exists() else b"", curves))
    return path


def with_curves(path: str, data: bytes, curves: Mapping[Kind, Curve]) -> bytes:
    """The config `data` with `curves` set. Raises InputError if the edit would change any other setting."""
    config = parse_config(path, data)
    wanted = config._replace(decay=config.decay._replace(**{kind.value: c for kind, c in curves.items()}))
    with suppress(InputError, yaml.YAMLError):
        for kind, curve in curves.items():
            for name, value in curve.as_json().items():
                editor = _YamlEditor(path, TextFile(data).lines)
                data = apply_splices(data, [editor.setting(("decay", kind, name), f"{value:g}")]).data
        if parse_config(path, data) == wanted:
            return data
    settings = "; ".join(f"{kind}: {{rate: {c.rate:g}, floor: {c.floor:g}}}" for kind, c in curves.items())
    raise InputError(
        f"{path} is laid out in a way that memgit cannot edit safely, such as with YAML anchors. "
        f"It is unchanged. Put this under `decay` by hand: {settings}"
    )


class _YamlEditor:
    def __init__(self, path: str, lines: Sequence[str]) -> None:
        self._path, self._lines = path, lines

    def setting(self, keys: Sequence[str], value: str) -> Splice:
        """The splice that sets the nested `keys` to `value`, in the style of the text around it."""
        # A space for each tab keeps the columns, and the config's reader allows tabs.
        top = yaml.compose("\n".join(self._lines).replace("\t", " "), yaml.SafeLoader)
        if isinstance(top, yaml.MappingNode):
            return self._set_in(top, keys, value)
        return Splice.after(self._path, len(self._lines), _block(keys, value, ""))

    def _set_in(self, mapping: yaml.MappingNode, keys: Sequence[str], value: str) -> Splice:
        key, node = next((pair for pair in mapping.value[::-1] if pair[0].value == keys[0]), (None, None))
        if key is None or node is None:
            return self._add_to(mapping, keys, value)
        if isinstance(node, yaml.MappingNode) and keys[1:]:
            return self._set_in(node, keys[1:], value)
        if node.value:
            return self._replace(node.start_mark, node.end_mark, _flow(keys[1:], value))
        if len(keys) > 2 and not mapping.flow_style:
            block = _block(keys[1:], value, self._indent_of(key) + _INDENT)
            return Splice.after(self._path, key.start_mark.line + 1, block)
        return self._replace(key.end_mark, node.end_mark, f": {_flow(keys[1:], value)}")

    def _add_to(self, mapping: yaml.MappingNode, keys: Sequence[str], value: str) -> Splice:
        item = f"{keys[0]}: {_flow(keys[1:], value)}"
        if not mapping.value:
            return self._replace(mapping.start_mark, mapping.end_mark, f"{{{item}}}")
        end = _end_of(mapping.value[-1][1])
        if mapping.flow_style:
            return self._replace(end, end, f", {item}")
        block = _block(keys, value, self._indent_of(mapping.value[0][0]))
        return Splice.after(self._path, end.line + bool(end.column), block)

    def _replace(self, start: yaml.Mark, end: yaml.Mark, text: str) -> Splice:
        line = self._lines[start.line][: start.column] + text + self._lines[end.line][end.column :]
        return Splice(self._path, start.line + 1, end.line + 1, (line,))

    def _indent_of(self, key: yaml.Node) -> str:
        return self._lines[key.start_mark.line][: key.start_mark.column]


def _end_of(node: yaml.Node) -> yaml.Mark:
    """Where the text of `node` ends. A block's own end mark lies past the comments on what follows."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    end: yaml.Mark = node.end_mark
    return end


def _flow(keys: Sequence[str], value: str) -> str:
    """`value` under the nested `keys`, in YAML's flow style."""
    return f"{{{keys[0]}: {_flow(keys[1:], value)}}}" if keys else value


def _block(keys: Sequence[str], value: str, indent: str) -> str:
    """`value` under the nested `keys`, in YAML's block style, but with a curve on one line."""
    if len(keys) > 2:
        return f"{indent}{keys[0]}:\n{_block(keys[1:], value, indent + _INDENT)}"
    return f"{indent}{keys[0]}: {_flow(keys[1:], value)}"
