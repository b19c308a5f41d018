"""Asking a model through an OpenAI-compatible chat completions endpoint."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from os.path import commonprefix
from typing import Any, Self

import httpx

from memgit.errors import InputError
from memgit.judge.models import (
    LONGEST_ANSWER,
    LONGEST_COMPLAINT,
    TIMEOUT,
    ModelError,
    TooLongError,
    fitting_size,
    says_too_long,
    says_unavailable,
    window_named_in,
)
from memgit.judge.proposal import SCHEMA
from memgit.lazy import regex
from memgit.messages import one_line
from memgit.retries import Retries
from memgit.version import __version__

_Options = Mapping[str, object]

_PREFERRED_OPTIONS: _Options = {
    "temperature": 0,
    "max_tokens": 16_000,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "proposals", "strict": True, "schema": SCHEMA},
    },
}
_ANSWER_LIMIT = regex(r"(?i)max_?(completion_?|output_?|new_?)?tokens|\d in the (completion|output)")
_OPTION_PATTERNS = {
    "temperature": regex(r"(?i)temperature"),
    "max_tokens": _ANSWER_LIMIT,
    "max_completion_tokens": _ANSWER_LIMIT,
    "response_format": regex(r"(?i)response.?format|schema|structured output|json mode|grammar"),
}
_NEWER_NAMES = {"max_tokens": "max_completion_tokens"}

_ROUTE = "/chat/completions"
_BAD_REQUEST = (400, 422)
_MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
_REMEDIES = {
    400: "Check the model's name and MEMGIT_MODEL_KEY.",
    401: "Check MEMGIT_MODEL_KEY.",
    403: "Check MEMGIT_MODEL_KEY.",
    404: "Check the model's name, and that the address ends in the API's root, such as /v1.",
}
_WIDEN = (
    "Give the model a larger context window (for Ollama: OLLAMA_CONTEXT_LENGTH=32768 ollama serve), "
    "or lower --brief-size."
)

# Scripts without spaces: Thai, Lao, Myanmar, Khmer, kana and Chinese characters.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
# Tokenizers split at least this finely: at spaces, in long numbers, and every few unspaced characters.
_TOKEN_PIECE = regex(rf"[{_UNSPACED}]{{1,4}}|\d{{1,3}}|[^\s\d{_UNSPACED}]+")
_SMALLEST_WINDOW = 256
"""Tokens. A server that reports fewer for a prompt is taken not to count them."""
_LONGEST_TOKEN = 5
"""Characters, on average over a text."""


@dataclass(frozen=True)
class _Completion:
    """The parts of a chat completion that memgit uses."""

    text: str
    finish_reason: str
    prompt_tokens: int
    """0 if the server does not say."""
    cached_tokens: int
    """Servers differ in whether `prompt_tokens` includes these."""
    is_from_ollama: bool

    @classmethod
    def read(cls, body: bytes) -> Self | None:
        """Parse a response's body. Returns None if it is not a chat completion."""
        try:
            completion = json.loads(body)
            choice = completion["choices"][0]
            text = _content_text(choice["message"].get("content") or "")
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


@dataclass
class Endpoint:
    """The model `name` on the server at `url`. It learns which request options the server accepts."""

    url: str = field(repr=False)
    name: str
    key: str = field(default="", repr=False)
    _options: _Options = field(default_factory=lambda: _PREFERRED_OPTIONS, init=False, repr=False)
    """The request options that the server last accepted."""
    _last_prompt: str = field(default="", init=False, repr=False)
    """The last prompt that the server read whole, and so may have in its cache."""

    def __post_init__(self) -> None:
        try:
            is_web = self._address.scheme in ("http", "https") and self._address.host
        except httpx.InvalidURL:
            is_web = False
        if not is_web:
            raise InputError("The model's address must look like https://example.com/v1. Correct it.")
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError("MEMGIT_MODEL_KEY has characters that no key has. Set it again.")

    def __str__(self) -> str:
        return self._address.host

    def __call__(self, prompt: str) -> str:
        prompt = prompt.encode(errors="replace").decode()
        response = self._negotiate(prompt)
        completion = _Completion.read(response.content) if response.is_success else None
        if not completion:
            raise self._failure(response, prompt)
        self._require_uncut(completion, prompt)
        self._last_prompt = prompt
        return self._without_key(completion.text)[:LONGEST_ANSWER]

    @property
    def _address(self) -> httpx.URL:
        url = httpx.URL(self.url)
        return url.copy_with(path=url.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE)

    def _negotiate(self, prompt: str) -> httpx.Response:
        """The response to the first set of options that the server does not refuse."""
        request = {"model": self.name, "messages": [{"role": "user", "content": prompt}]}
        options = self._options
        untried: list[_Options] | None = None
        while (response := self._post({**request, **options})).status_code in _BAD_REQUEST:
            complaint = _complaint_in(response.content)
            if refused := _option_named_in(complaint, options):
                options, untried = _without_option(refused, options), None
                continue
            if says_too_long(complaint) or says_unavailable(complaint):
                break
            untried = _guesses(options) if untried is None else untried
            if not untried:
                break
            options = untried.pop(0)
        if response.is_success or untried is None:  # A guess that did not help is forgotten.
            self._options = options
        return response

    def _post(self, request: dict[str, Any]) -> httpx.Response:
        """Send the request, and again while the server is busy, unless it calls the prompt too long."""
        retries = Retries(f"{self} is busy")
        while True:
            response = self._post_once(request)
            if response.is_success or says_too_long(_complaint_in(response.content)):
                return response
            if not retries.after_response(response.status_code, response.headers):
                return response

    def _post_once(self, request: dict[str, Any]) -> httpx.Response:
        """Send the request. Redirects are not followed: memory and the key go to the given address only."""
        headers = {"User-Agent": f"memgit/{__version__}"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        timeout = httpx.Timeout(TIMEOUT, connect=15)
        try:
            return httpx.post(self._address, json=request, headers=headers, timeout=timeout)
        except httpx.ReadTimeout:
            raise ModelError(
                f"{self} took over {TIMEOUT} s. Lower --brief-size, or use a faster model.", is_final=True
            ) from None
        except httpx.RequestError as error:
            raise ModelError(
                f"{self} did not answer ({type(error).__name__}). "
                "Check the address, and that the server is running.",
                is_final=True,
            ) from None

    def _failure(self, response: httpx.Response, prompt: str) -> ModelError:
        """The error for a response that holds no completion."""
        status, complaint = response.status_code, self._without_key(_complaint_in(response.content))
        quoted = one_line(complaint, LONGEST_COMPLAINT) or "no message"
        if status == 413 or says_too_long(complaint):
            fits = fitting_size(prompt, window_named_in(complaint))
            return TooLongError(f"the prompt is too long for {self} ({quoted}). {_WIDEN}", fits=fits)
        if response.is_success:
            return ModelError(f"{self} sent no chat completion ({quoted}). Check the address.", is_final=True)
        remedy = _REMEDIES.get(status, "Check the address, or try again later.")
        is_about_the_prompt = status in _BAD_REQUEST and not says_unavailable(complaint)
        return ModelError(f"{self} answered {status} ({quoted}). {remedy}", is_final=not is_about_the_prompt)

    def _require_uncut(self, completion: _Completion, prompt: str) -> None:
        """Raise ModelError if the prompt or the answer was cut, which some servers report as a success."""
        # Some leave what they had cached out of their count, and not all of them say so.
        fresh = prompt[len(commonprefix([prompt, self._last_prompt])) :]  # noqa: RUF071 (these are not paths)
        expected = min(_fewest_tokens(fresh), _fewest_tokens(prompt) - completion.cached_tokens)
        counted = completion.prompt_tokens
        if window := _window_that_cut(counted, expected, is_ollama=completion.is_from_ollama):
            raise TooLongError(
                f"{self} read only {counted:,} tokens of the prompt. {_WIDEN}",
                fits=fitting_size(prompt, window),
            )
        if completion.finish_reason in ("length", "model_length"):
            raise TooLongError(f"{self} cut its answer short. {_WIDEN}")
        if completion.finish_reason == "content_filter":
            raise ModelError(f"{self} withheld its answer under a content filter. Try another model.")

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "***") if len(self.key) > 8 else text


def _content_text(content: Any) -> str:
    """The text of a message, whose content is a string or a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")


def _count(value: object, *path: str) -> int:
    """The integer under these nested keys, or 0."""
    for key in path:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, int) else 0


def _complaint_in(body: bytes) -> str:
    """An error's parameter and message where it has OpenAI's shape, or else all of `body`."""
    try:
        error = json.loads(body)["error"]
        if error.keys() <= {"message", "type", "param", "code"}:
            return ": ".join(str(error[key]) for key in ("param", "code", "message") if error.get(key))
    except _MALFORMED:
        pass
    return body.decode(errors="replace")


def _option_named_in(complaint: str, options: _Options) -> str | None:
    """The option that a complaint names first. Some servers go on to quote the whole request."""
    places = {name: found.start() for name in options if (found := _OPTION_PATTERNS[name].search(complaint))}
    return min(places, key=places.__getitem__, default=None)


def _without_option(refused: str, options: _Options) -> _Options:
    """`options` with `refused` under its newer name if it has one, or else left out."""
    others = {name: value for name, value in options.items() if name != refused}
    return others | {_NEWER_NAMES[refused]: options[refused]} if refused in _NEWER_NAMES else others


def _guesses(options: _Options) -> list[_Options]:
    """The sets of options to try when a server does not say what it refused. The schema goes last."""
    others = [name for name in options if name != "response_format"]
    omissions = [*([name] for name in others), others, ["response_format"], list(options)]
    found: list[_Options] = []
    for omitted in omissions:
        guess = {name: value for name, value in options.items() if name not in omitted}
        if guess != options and guess not in found:
            found.append(guess)
    return found


def _fewest_tokens(text: str) -> int:
    """A number of tokens that `text` exceeds for any model."""
    return min(len(_TOKEN_PIECE.findall(text)), len(text) // _LONGEST_TOKEN)


def _window_that_cut(counted: int, expected: int, *, is_ollama: bool) -> int | None:
    """The size of the window, if a server that `counted` a prompt's tokens has cut the prompt to fit.

    A deep cut leaves fewer tokens than `expected`. A slight one shows only by ending at a round number:
    Ollama keeps the whole window, one token less, or (from 0.30) half of it and two or three more.
    """
    if counted < _SMALLEST_WINDOW:
        return None
    for extra in (-1, 0, 2, 3):
        kept = counted - extra
        if kept.bit_count() == 1 or (is_ollama and not (kept % 1024 and kept % 1000)):
            return kept * 2 if extra > 0 else kept
    return counted if counted < expected else None
