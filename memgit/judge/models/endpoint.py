"""Asking a model through an OpenAI-compatible chat completions endpoint."""

import time
from dataclasses import dataclass, field
from typing import Any

import httpx

from memgit import __version__
from memgit.errors import InputError
from memgit.judge.models.model import LONGEST_ANSWER, TIMEOUT, ModelError
from memgit.judge.proposal import SCHEMA
from memgit.phrases import one_line

_ROUTE = "/chat/completions"
_PREFERRED = {
    "temperature": 0,
    "max_tokens": 16_000,
    "response_format": {
        "type": "json_schema",
        "json_schema": {"name": "proposals", "strict": True, "schema": SCHEMA},
    },
}
_WAITS = (2, 10)
_LONGEST_WAIT = 60
_LONGEST_COMPLAINT = 300
_REMEDIES = {
    400: "If the brief is too long for the model, lower --brief-size.",
    401: "Check MEMGIT_MODEL_KEY.",
    403: "Check MEMGIT_MODEL_KEY.",
    404: "Check the model's name, and that the address ends in the API's root, such as /v1.",
    413: "Lower --brief-size.",
}


@dataclass(frozen=True)
class Endpoint:
    url: str = field(repr=False)
    name: str
    key: str = field(default="", repr=False)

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

    def __call__(self, brief: str) -> str:
        request = {"model": self.name, "messages": [{"role": "user", "content": brief}]}
        response = self._post(request | _PREFERRED)
        if response.status_code in (400, 422):  # Servers differ in the options that they refuse.
            response = self._post(request)
        if not response.is_success:
            complaint = one_line(self._without_key(response.text), _LONGEST_COMPLAINT)
            remedy = _REMEDIES.get(response.status_code, "Check the address, or try again later.")
            raise ModelError(f"{self._address.host} answered {response.status_code} ({complaint}). {remedy}")
        try:
            return self._without_key(_content(response.json()))[:LONGEST_ANSWER]
        except (ValueError, LookupError, TypeError, RecursionError):
            raise ModelError(f"{self._address.host} sent no chat completion. Check the address.") from None

    @property
    def _address(self) -> httpx.URL:
        url = httpx.URL(self.url)
        return url.copy_with(path=url.path.rstrip("/").removesuffix(_ROUTE) + _ROUTE)

    def _post(self, request: dict[str, Any]) -> httpx.Response:
        """Redirects are not followed: memory and the key go to the given address only."""
        headers = {"User-Agent": f"memgit/{__version__}"}
        headers |= {"Authorization": f"Bearer {self.key}"} if self.key else {}
        timeout, waits = httpx.Timeout(TIMEOUT, connect=15), list(_WAITS)
        while True:
            try:
                response = httpx.post(self._address, json=request, headers=headers, timeout=timeout)
            except httpx.ReadTimeout:
                raise ModelError(
                    f"it took over {TIMEOUT} s. Lower --brief-size, or use a faster one."
                ) from None
            except httpx.RequestError as error:
                raise ModelError(
                    f"{self._address.host} did not answer ({type(error).__name__}). "
                    "Check the address, and that the server is running."
                ) from None
            if not waits or not (response.status_code == 429 or response.is_server_error):
                return response
            wait, asked = waits.pop(0), response.headers.get("retry-after", "")
            time.sleep(min(int(asked), _LONGEST_WAIT) if asked.isdecimal() else wait)

    def _without_key(self, text: str) -> str:
        return text.replace(self.key, "***") if len(self.key) > 8 else text


def _content(completion: Any) -> str:
    content = completion["choices"][0]["message"]["content"] or ""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content if part["type"] == "text")
