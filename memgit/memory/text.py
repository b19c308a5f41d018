"""Decoding a file that anyone may have written, as lines or as YAML, within limits on its size."""

import codecs
import re
from collections.abc import Iterable
from functools import cached_property

from memgit.messages import warn

# These limits are far above real use. A file past one is skipped with a warning.
MAX_FILE_BYTES = 16_000_000
MAX_LINE_CHARACTERS = 100_000
MAX_NESTING = 32
MAX_FRONTMATTER_BYTES = 2_000_000
MAX_YAML_ALIASES = 20
READ_BYTES = MAX_FILE_BYTES + 1
"""How much of a file to read. The extra byte shows that the file is past the limit."""

UNDECODED = "\ufffd"
"""Stands for a byte that means nothing in the file's encoding."""

# UTF-32 comes first, since its little-endian mark starts with UTF-16's.
_BYTE_ORDER_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_WESTERN = "cp1252"
# With more to choose from, a few accented letters are taken for another alphabet.
_CODE_PAGES = (_WESTERN, "cp1251", "gb18030", "big5hkscs", "cp932", "euc_jis_2004", "cp949")
# What a checkout holds in a file's place while its filter is not set up.
_FILTER_PLACEHOLDERS = {
    b"version https://git-lfs.github.com/spec/": "it is only a Git LFS pointer. Run `git lfs pull`",
    b"\0GITCRYPT\0": "it is encrypted. Run `git-crypt unlock`",
}
_CONTROL_BYTES = bytes([*range(1, 9), *range(14, 27), *range(28, 32)])
_SAMPLE_BYTES = 4096
_ESCAPED_BYTE = "[\udc80-\udcff]"


class UnreadableError(ValueError):
    """A file cannot be read as memory. The message gives the cause and the remedy."""


class YamlError(ValueError):
    """A text is not valid YAML, or is past a limit. The message never quotes it: it may hold a secret."""

    def __init__(self, problem: str, line: int = 1) -> None:
        super().__init__(problem)
        self.line = line


class TextFile:
    """Decoded text that remembers the bytes of each line, so that an edit can leave the others alone."""

    def __init__(self, data: bytes) -> None:
        if len(data) > MAX_FILE_BYTES:
            raise UnreadableError(f"it is over the limit of {MAX_FILE_BYTES:,} bytes. Split it")
        self.data = data
        self.mark, self.encoding = _detect_unicode(data)
        self.code_page: str | None = None
        """The encoding of the lines that are not Unicode. A Windows tool may add such to a UTF-8 file."""
        body = data[len(self.mark) :]
        try:
            self.text = body.decode(self.encoding)
        except UnicodeDecodeError:
            if _is_wide(self.encoding):
                raise UnreadableError(f"it is damaged {self.encoding.upper()}. Save it as UTF-8") from None
            lines = body.splitlines(keepends=True)
            self.code_page = _detect_code_page([line for line in lines if not _is_utf8(line)])
            if not (self.mark or _has_utf8(lines, self.code_page)):
                self.encoding = self.code_page
            self.text = "".join(map(self._decode, lines))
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
        """Return new lines as this file would save them. Raise UnicodeEncodeError if it cannot.

        Bytes that `verbatim` turned into text are written as they were.
        """
        return "".join(line + self.newline for line in lines).encode(self.encoding, "surrogateescape")

    def rewrite(self, number: int, text: str) -> bytes:
        """Return line `number` changed to `text`, keeping its bytes before and after the difference."""
        if _is_wide(self.encoding):
            return self.encode([text])
        raw = self.raw_lines[number - 1].rstrip(b"\r\n")
        is_ended = number < len(self.raw_lines) or self.ends_with_newline
        line_end = self.raw_lines[number - 1][len(raw) :] if is_ended else self.encode([""])
        if not self.code_page or re.search(_ESCAPED_BYTE, text):
            return text.encode(self.encoding, "surrogateescape") + line_end
        encoding, old = self._encoding_of(raw), self._decode(raw)
        head = _common_prefix_length(old, text)
        tail = _common_prefix_length(old[head:][::-1], text[head:][::-1])
        saved = raw.decode(encoding, "surrogateescape")
        start, end = (len(saved[:n].encode(encoding, "surrogateescape")) for n in (head, len(old) - tail))
        middle = text[head : len(text) - tail].encode(encoding, "surrogateescape")
        return raw[:start] + middle + raw[end:] + line_end

    def _encoding_of(self, line: bytes) -> str:
        if self.code_page in (None, _WESTERN) or _is_utf8(line):
            return self.encoding
        return self.code_page or self.encoding

    def _decode(self, line: bytes) -> str:
        """Decode one line. Western bytes may stand amid UTF-8, since each is a whole character."""
        text = line.decode(self._encoding_of(line), "surrogateescape")
        if self.code_page != _WESTERN:
            return re.sub(_ESCAPED_BYTE, UNDECODED, text)
        return re.sub(
            _ESCAPED_BYTE, lambda byte: bytes([ord(byte[0]) & 0xFF]).decode(_WESTERN, "replace"), text
        )


def verbatim(data: bytes) -> str:
    """Return text that any file in UTF-8 or a code page saves as exactly these bytes."""
    return data.decode("ascii", "surrogateescape")


def load_yaml(text: str) -> object:
    """Parse YAML safely. Raise YamlError if it is invalid, or has too many levels or aliases."""
    import yaml  # Most recalls read no YAML, and the import is a tenth of their time.

    loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    try:
        depth = aliases = 0
        for event in yaml.parse(text, loader):
            depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            aliases += isinstance(event, yaml.AliasEvent)
            if depth > MAX_NESTING:
                raise YamlError(f"it is nested more than {MAX_NESTING} deep")
            if aliases > MAX_YAML_ALIASES:
                raise YamlError(f"it has more than {MAX_YAML_ALIASES} aliases")
        return yaml.load(text, loader)
    except YamlError:
        raise
    except yaml.MarkedYAMLError as error:
        problem = re.sub(r" '[^']{4,}'", "", error.problem or "it is not valid YAML")
        raise YamlError(problem, error.problem_mark.line + 1 if error.problem_mark else 1) from None
    except (yaml.YAMLError, ValueError, LookupError, AttributeError, OverflowError):
        # PyYAML lets the errors of int(), date() and the like through.
        raise YamlError("it holds a character, number or date that YAML cannot read") from None


def dump_yaml(value: object) -> str:
    import yaml

    return yaml.safe_dump(value, allow_unicode=True, sort_keys=False, default_flow_style=False, width=10_000)


def warn_skipped(path: str, cause: object) -> None:
    warn("Skipped %s: %s.", path, cause)


def _common_prefix_length(one: str, other: str) -> int:
    differing = (n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _is_wide(encoding: str) -> bool:
    return encoding.startswith(("utf-16", "utf-32"))


def _is_utf8(line: bytes) -> bool:
    return line.decode("utf-8", "replace").encode() == line


def _detect_unicode(data: bytes) -> tuple[bytes, str]:
    """Return the byte order mark and the Unicode encoding. Raise UnreadableError if `data` is not text."""
    for mark, encoding in _BYTE_ORDER_MARKS:
        if data.startswith(mark):
            return mark, encoding
    for opening, problem in _FILTER_PLACEHOLDERS.items():
        if data.startswith(opening):
            raise UnreadableError(problem)
    sample = data[:_SAMPLE_BYTES]
    if b"\0" in sample and len(data) % 2 == 0:
        even, odd = sample[::2].count(0), sample[1::2].count(0)
        if max(even, odd) * 3 > len(sample) and min(even, odd) * 10 < max(even, odd):
            return b"", "utf-16-be" if even > odd else "utf-16-le"
    if (len(sample) - len(sample.translate(None, _CONTROL_BYTES))) * 16 > max(len(sample), 128):
        raise UnreadableError("it is not text. Save it as UTF-8, or give it another extension")
    return b"", "utf-8"


def _detect_code_page(lines: list[bytes]) -> str:
    """Guess the encoding of lines that are not UTF-8.

    Lone signs and accents, or a torn UTF-8 character, are too little to guess from, and count as Western.
    """
    sample = b"".join(lines)
    escaped = sample.decode("utf-8", "surrogateescape")
    stray = len(re.findall(_ESCAPED_BYTE, escaped))
    whole = len(re.findall("[^\0-\x7f]", escaped)) - stray
    if stray <= whole or not re.search(rb"[\x80-\xff]{2}|(?:[\x81-\x84].){3}", sample):
        return _WESTERN
    import chardet  # It takes longer to load than a warm recall takes in all.

    return chardet.detect(sample, include_encodings=_CODE_PAGES, compat_names=False)["encoding"] or _WESTERN


def _has_utf8(lines: list[bytes], code_page: str) -> bool:
    """Return whether a file that has lines in `code_page` also has text in UTF-8 beyond ASCII."""
    if code_page == _WESTERN:
        return not b"".join(lines).decode("utf-8", "ignore").isascii()
    # A short line in a double-byte code page can be valid UTF-8 by chance, but it then reads as no word.
    return any(re.search("[\u0800-\uffff]|[A-Za-z][À-ÿ]", line.decode()) for line in lines if _is_utf8(line))
