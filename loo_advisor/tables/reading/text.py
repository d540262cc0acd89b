"""Brings a text file into UTF-8, and surveys its bytes."""

import codecs
import re
import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import filterfalse, islice
from pathlib import Path

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading.cells import quoted
from loo_advisor.tables.reading.source import BLOCK_BYTES, PlainFile

_FORMATS = "delimited text, ARFF, JSON Lines, Parquet, Feather or a workbook"
_PRIOR_ODDS: dict[str | None, int] = {"Windows-1252": 3}
"""A few accents or a £ fit many code pages about equally well, and this is by far the commonest."""
_SAMPLE_LINES = 200
_CELL = re.compile(rb"[^,;\t\r\n]+.?", re.DOTALL)
_ENDS_TO_SPACES = bytes.maketrans(b",;\t\r\n", b" " * 5)
_ACCENTED_WORD = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


@dataclass(frozen=True)
class ByteSurvey:
    lines: int
    longest_line: int
    """In bytes, among those that end a block, as every very long one does."""
    has_quotes: bool
    """Below the first line."""
    has_backslash_quote: bool
    sample: bytes
    """Text that is not ASCII, if there is any. The first accent may come late."""


def decoded(source: PlainFile, encoding: str | None) -> tuple[PlainFile, ByteSurvey, tuple[str, ...]]:
    """The file in UTF-8, its survey, and a notice if its encoding was a guess."""
    survey = _survey(source.path)
    if not encoding and not survey.sample:
        return source, survey, ()
    encoding, notices = (encoding, ()) if encoding else _guess_encoding(survey.sample)
    copy = _as_utf8(source, encoding)
    return copy, survey if copy is source else _survey(copy.path), notices


def _survey(path: Path) -> ByteSurvey:
    feeds = returns = unfinished = longest = 0
    has_quotes, has_backslash_quote, sample = False, False, b""
    for block in _blocks(path):
        has_quotes |= block.find(b'"', 0 if feeds else block.find(b"\n") + 1) >= 0
        codes = np.frombuffer(block, np.uint8)
        feeds += int(np.count_nonzero(codes == ord("\n")))
        returns += int(np.count_nonzero(codes == ord("\r"))) if b"\r" in block else 0
        longest = max(longest, unfinished + len(block) - block.rfind(b"\n", 0, min(BLOCK_BYTES, len(block) - 1)))
        last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        unfinished = unfinished + len(block) if last_end < 0 else len(block) - last_end - 1
        has_backslash_quote |= b"\\" in block and b'\\"' in block  # the search for one byte is far quicker
        sample = sample or _beyond_ascii(block)
    return ByteSurvey(max(feeds, returns) + bool(unfinished), longest, has_quotes, has_backslash_quote, sample)


def _beyond_ascii(block: bytes) -> bytes:
    """The distinct cells that are not ASCII. chardet expects prose: among figures, it takes café for Thai."""
    if b"\0" in block:  # UTF-16 cannot be cut at single bytes
        return block
    if block.isascii():
        return b""
    lines = islice(filterfalse(bytes.isascii, block.splitlines(keepends=True)), _SAMPLE_LINES)
    cells = _CELL.findall(b"".join(lines))
    return b"".join(dict.fromkeys(cell.translate(_ENDS_TO_SPACES) for cell in cells if not cell.isascii()))


def _guess_encoding(sample: bytes) -> tuple[str, tuple[str, ...]]:
    """The encoding and, for a code page, a notice with a word by which the user can judge the guess."""
    import chardet

    guesses = chardet.detect_all(sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, prefer_superset=True)
    encoding = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR_ODDS.get(guess["encoding"], 1))["encoding"]
    if encoding is None:
        raise AdvisorError(f"It is not {_FORMATS}. Save it as one of these, or name its encoding with --encoding.")
    if encoding.lower().startswith("utf") or not (word := _ACCENTED_WORD.search(sample.decode(encoding, "replace"))):
        return encoding, ()
    way_out = "If that is wrong, give its --encoding, such as cp1252, cp1250 or mac_roman."
    return encoding, (f"The file was taken for {encoding}, which gives {quoted(word[0])}. {way_out}",)


def _as_utf8(source: PlainFile, encoding: str) -> PlainFile:
    try:
        if codecs.lookup(encoding).name in ("utf-8", "utf-8-sig"):
            deque(codecs.iterdecode(_blocks(source.path), "utf-8"), maxlen=0)
            return source
        with source.path.open(encoding=encoding, newline="") as original, source.new_text() as (copy, file):
            shutil.copyfileobj(original, file)
    except LookupError:
        raise AdvisorError(f"Unknown encoding {encoding!r}. Try utf-8, utf-16 or cp1252.") from None
    except UnicodeError:
        raise AdvisorError(
            f"Some of it is not {encoding} text. Name its encoding with --encoding; latin-1 accepts every byte."
        ) from None
    return copy


def _blocks(path: Path) -> Iterator[bytes]:
    """They end with a line where they can, so that no character is cut in two."""
    with path.open("rb") as file:
        while block := file.read(BLOCK_BYTES) + file.readline(BLOCK_BYTES):
            yield block
