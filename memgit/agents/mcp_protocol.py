"""The part of the Model Context Protocol that a server of text tools needs, on stdin and stdout.

The official SDK takes over a second of CPU to import, and Codex and Gemini CLI begin a turn without a server
that is still starting. So this is written out, and the tests drive it with the SDK's client.
"""

import inspect
import json
import traceback
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import IO, Annotated, Any, get_args, get_origin

from memgit.errors import InputError, MemgitError
from memgit.messages import warn
from memgit.version import __version__

Json = dict[str, Any]

_HANDSHAKE_VERSIONS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_STATELESS_VERSION = "2026-07-28"
"""This version has no handshake: each request names it."""
_META = "io.modelcontextprotocol/"
_IDENTITY = {"name": "memgit", "version": __version__}
_NOT_JSON, _BAD_REQUEST, _NO_METHOD, _BAD_PARAMS, _BAD_VERSION = -32700, -32600, -32601, -32602, -32022
_JSON_TYPES = {str: "string", int: "integer", bool: "boolean"}


@dataclass(frozen=True)
class Tool:
    """A function that returns text. Its name, docstring and annotations are what the model reads."""

    run: Callable[..., str]
    hints: Mapping[str, bool]
    meta: Mapping[str, object] = field(default_factory=dict)
    """Settings that only some clients read."""

    def describe(self) -> Json:
        """Return the tool's item in the answer to `tools/list`."""
        parameters = inspect.signature(self.run).parameters.values()
        schema = {
            "type": "object",
            "properties": {parameter.name: _schema(parameter.annotation) for parameter in parameters},
            "required": [parameter.name for parameter in parameters if parameter.default is parameter.empty],
        }
        return {
            "name": self.run.__name__,
            "description": inspect.getdoc(self.run),
            "inputSchema": schema,
            "annotations": dict(self.hints),
            "_meta": dict(self.meta),
        }

    def call(self, arguments: Json) -> Json:
        """Run the tool. A failure is a result too, so that the model reads what is wrong."""
        try:
            text, failed = self.run(**self._checked(arguments)), False
        except (MemgitError, OSError) as error:
            text, failed = str(error), True
        except Exception as error:  # A fault in one call must not take the tools away.
            warn("%s", traceback.format_exc())
            text, failed = f"memgit failed with {type(error).__name__}. The server's log has more.", True
        return {
            "content": [{"type": "text", "text": text.encode(errors="replace").decode()}],
            "isError": failed,
        }

    def _checked(self, arguments: Json) -> Json:
        """Return the known arguments in the types of the schema, or raise InputError."""
        schema = self.describe()["inputSchema"]
        given = {name: arguments[name] for name in schema["properties"] if arguments.get(name) is not None}
        if set(schema["required"]) - given.keys():
            raise InputError(f"Give `{self.run.__name__}` these arguments: {json.dumps(schema)}")
        return {name: _coerced(name, value, schema["properties"][name]) for name, value in given.items()}


class _RpcError(Exception):
    def __init__(self, code: int, message: str, **data: object) -> None:
        self.error = {"code": code, "message": message} | ({"data": data} if data else {})


@dataclass(frozen=True)
class Server:
    instructions: str
    tools: Sequence[Tool]

    def serve(self, lines: Iterable[bytes], output: IO[bytes]) -> None:
        """Answer one line after another, until the client hangs up."""
        for line in filter(bytes.strip, lines):
            if reply := self._reply_to_line(line):
                output.write(json.dumps(reply).encode() + b"\n")
                output.flush()

    def _reply_to_line(self, line: bytes) -> Json | list[Json] | None:
        try:
            message = json.loads(line)
        except (ValueError, RecursionError):
            return {"jsonrpc": "2.0", "id": None, "error": _RpcError(_NOT_JSON, "That is not JSON.").error}
        if message and isinstance(message, list):  # a batch, which version 2025-03-26 allows
            return [*filter(None, map(self._reply, message))]
        return self._reply(message)

    def _reply(self, message: object) -> Json | None:
        envelope = {"jsonrpc": "2.0", "id": message.get("id") if isinstance(message, dict) else None}
        try:
            match message:
                case {"id": _, "method": str(method), **rest}:
                    return envelope | {"result": self._result(method, _object(rest, "params"))}
                case {"method": str()} | {"result": _} | {"error": _}:
                    return None  # a notification or a response
            raise _RpcError(_BAD_REQUEST, "That is not a JSON-RPC request.")
        except _RpcError as failure:
            return envelope | {"error": failure.error}

    def _result(self, method: str, params: Json) -> Json:
        """Return a request's result, in the form of the protocol version that it names."""
        version = _object(params, "_meta").get(f"{_META}protocolVersion")
        if version is None or version in _HANDSHAKE_VERSIONS:
            return self._answer(method, params)
        if version != _STATELESS_VERSION:
            raise _RpcError(
                _BAD_VERSION, "Unsupported version.", supported=[_STATELESS_VERSION], requested=version
            )
        caching = {} if method == "tools/call" else {"ttlMs": 0, "cacheScope": "private"}
        envelope = {"resultType": "complete", "_meta": {f"{_META}serverInfo": _IDENTITY}}
        return self._answer(method, params) | caching | envelope

    def _answer(self, method: str, params: Json) -> Json:
        offer = {"capabilities": {"tools": {}}, "instructions": self.instructions}
        match method:
            case "initialize":
                asked = params.get("protocolVersion")
                version = asked if asked in _HANDSHAKE_VERSIONS else _HANDSHAKE_VERSIONS[-1]
                return offer | {"protocolVersion": version, "serverInfo": _IDENTITY}
            case "server/discover":
                return offer | {"supportedVersions": [_STATELESS_VERSION]}
            case "ping":
                return {}
            case "tools/list":
                return {"tools": [tool.describe() for tool in self.tools]}
            case "tools/call":
                for tool in self.tools:
                    if tool.run.__name__ == params.get("name"):
                        return tool.call(_object(params, "arguments"))
                raise _RpcError(_BAD_PARAMS, "There is no such tool.")
        raise _RpcError(_NO_METHOD, "There is no such method.")


def _object(holder: Mapping[Any, object], key: str) -> Json:
    if not isinstance(value := holder.get(key) or {}, dict):
        raise _RpcError(_BAD_PARAMS, f"`{key}` must be an object.")
    return value


def _schema(annotation: Any) -> Json:
    """Return the JSON schema of a plain type or a sequence of one. `Annotated` adds keys to it."""
    if get_origin(annotation) is Annotated:
        inner, more = get_args(annotation)
        return _schema(inner) | dict(more)
    if get_origin(annotation):
        return {"type": "array", "items": _schema(get_args(annotation)[0])}
    return {"type": _JSON_TYPES[annotation]}


def _coerced(name: str, value: Any, schema: Json) -> Any:
    """Return `value` in the type of `schema`. Models often send JSON in a string, or an item for a list."""
    kind = schema["type"]
    if kind == "string" and isinstance(value, dict):
        return json.dumps(value)
    if kind != "string" and isinstance(value, str):
        with suppress(ValueError, RecursionError):
            value = json.loads(value)
    if kind == "array":
        return [
            _coerced(name, item, schema["items"]) for item in (value if isinstance(value, list) else [value])
        ]
    is_typed = _JSON_TYPES.get(type(value)) == kind
    if not is_typed or not schema.get("minimum", value) <= value <= schema.get("maximum", value):
        raise InputError(f"`{name}` must fit this schema: {json.dumps(schema)}")
    return value
