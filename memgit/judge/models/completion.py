"""Reading what an OpenAI-compatible server sends back."""

import json
from dataclasses import dataclass
from typing import Any, Self

_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


@dataclass(frozen=True)
class Completion:
    text: str
    finish_reason: str
    prompt_tokens: int
    """0 if the server does not say."""
    cached_tokens: int
    """Servers differ in whether `prompt_tokens` includes these."""
    is_from_ollama: bool

    @classmethod
    def read(cls, body: bytes) -> Self | None:
        """None if `body` is not a chat completion."""
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            text = _text(choice["message"].get("content") or "")
        except _MALFORMED:
            return None
        usage = completion.get("usage")
        cached = max(
            _count(usage, "prompt_tokens_details", "cached_tokens"),
            _count(usage, "prompt_cache_hit_tokens"),
            _count(usage, "cache_read_input_tokens") + _count(usage, "cache_creation_input_tokens"),
        )
        is_from_ollama = completion.get("system_fingerprint") == "fp_ollama"
        return cls(
            text, str(choice.get("finish_reason")), _count(usage, "prompt_tokens"), cached, is_from_ollama
        )


def complaint_in(body: bytes) -> str:
    """An error's parameter and message where it has OpenAI's shape, or else all of `body`."""
    try:
        error = json.loads(body)["error"]
        if error.keys() <= {"message", "type", "param", "code"}:
            return ": ".join(str(error[key]) for key in ("param", "code", "message") if error.get(key))
    except _MALFORMED:
        pass
    return body.decode(errors="replace")


def _text(content: Any) -> str:
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _count(value: object, *path: str) -> int:
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) else 0
