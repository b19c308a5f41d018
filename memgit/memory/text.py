"""A file's bytes as lines, in whatever encoding and line ends it was saved with."""

import codecs
import re
from collections.abc import Iterable
from functools import cached_property

from memgit.memory import limits
from memgit.memory.limits import UnreadableError

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])
_SAMPLE = 4096


class TextFile:
    """Decoded text that remembers the bytes of each line, so that an edit can leave the others alone."""

    def __init__(self, data: bytes) -> None:
        if len(data) > limits.FILE_BYTES:
            raise UnreadableError(f"it is over the limit of {limits.FILE_BYTES:,} bytes. Split it")
        self.data = data
        self.mark, self.encoding = _detect(data)
        self.text = _decode(data[len(self.mark) :], self.encoding)
        self._separator = "\r" if "\r" in self.text and "\n" not in self.text else "\n"

    @cached_property
    def lines(self) -> list[str]:
        """The lines without their ends."""
        lines = self.text.replace("\0", "").split(self._separator)
        if len(lines) > len(self.raw_lines):
            lines.pop()
        if "\r" in self.text:
            return [line.rstrip("\r").replace("\r", " ") for line in lines]
        return lines

    @cached_property
    def raw_lines(self) -> list[bytes]:
        """The lines as saved, with their ends."""
        body = self.data[len(self.mark) :]
        if _is_wide(self.encoding):
            pieces = [line.encode(self.encoding) for line in self.text.split(self._separator)]
        else:
            pieces = body.split(self._separator.encode())
        end = self._separator.encode(self.encoding)
        return [piece + end for piece in pieces[:-1]] + ([pieces[-1]] if pieces[-1] else [])

    @cached_property
    def newline(self) -> str:
        """The line end that most lines have."""
        return "\r\n" if self.text.count("\r\n") * 2 > self.text.count("\n") else self._separator

    @property
    def ends_with_newline(self) -> bool:
        return self.text.endswith(self._separator)

    def encode(self, lines: Iterable[str]) -> bytes:
        """New lines, as this file would save them. Raises UnicodeEncodeError if it cannot."""
        return "".join(line + self.newline for line in lines).encode(self.encoding)


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


def _detect(data: bytes) -> tuple[bytes, str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return mark, encoding
    sample = data[:_SAMPLE]
    if b"\0" in sample and len(data) % 2 == 0:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) * 3 > len(sample) and min(even, odd) * 10 < max(even, odd):
            return b"", "utf-16-be" if even > odd else "utf-16-le"
    if (len(sample) - len(sample.translate(None, _CONTROL_BYTES))) * 16 > max(len(sample), 128):
        raise UnreadableError("it is not text. Save it as UTF-8, or give it another extension")
    if data.isascii() or not data.decode("utf-8", "ignore").isascii():
        return b"", "utf-8"
    return b"", "cp1252"


def _decode(body: bytes, encoding: str) -> str:
    try:
        return body.decode(encoding)
    except UnicodeDecodeError:
        if _is_wide(encoding):
            raise UnreadableError(f"it is damaged {encoding.upper()}. Save it again as UTF-8") from None
    # Stray bytes in UTF-8 come from a Windows tool that appended in its own code page.
    return re.sub(
        "[\udc80-\udcff]",
        lambda stray: bytes([ord(stray[0]) & 0xFF]).decode("cp1252", "replace"),
        body.decode(encoding, "surrogateescape"),
    )
