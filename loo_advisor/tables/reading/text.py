"""Brings a text file into UTF-8, and surveys its bytes."""

import codecs
import re
import shutil
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading.cells import quoted
from loo_advisor.tables.reading.source import BLOCK_BYTES, PlainFile

_FORMATS = "delimited text, ARFF, JSON Lines, Parquet, Feather or a workbook"
_PRIOR_ODDS: dict[str | None, int] = {"Windows-1252": 3}
"""A few accents fit many code pages about equally well, and this is by far the commonest."""
_SURE = 0.5
"""chardet's confidence is above this for Unicode, which has a structure, and below it for a code page."""
_SAMPLE_BYTES = 8 * BLOCK_BYTES
_ACCENTED_WORD = re.compile(r"\w{0,20}[^\0-\x7f]\w{0,20}")


@dataclass(frozen=True)
class ByteSurvey:
    lines: int
    longest_line: int
    """In bytes, among those that end a block, as every very long one does."""
    has_quotes: bool
    """Below the first line."""
    has_backslash_quote: bool
    beyond_ascii: bytes
    """The first blocks that say something about the encoding. The first accent may come late."""


def decoded(source: PlainFile, encoding: str | None) -> tuple[PlainFile, ByteSurvey, tuple[str, ...]]:
    """The file in UTF-8, its survey, and a notice if its encoding was a guess."""
    survey = _survey(source.path)
    if not encoding and not survey.beyond_ascii:
        return source, survey, ()
    encoding, notices = (encoding, ()) if encoding else _detect_encoding(survey.beyond_ascii)
    copy = _as_utf8(source, encoding)
    return copy, survey if copy is source else _survey(copy.path), notices


def _survey(path: Path) -> ByteSurvey:
    feeds = returns = unfinished = longest = 0
    has_quotes, has_backslash_quote, beyond_ascii = False, False, b""
    for block in _blocks(path):
        has_quotes |= block.find(b'"', 0 if feeds else block.find(b"\n") + 1) >= 0
        codes = np.frombuffer(block, np.uint8)
        feeds += int(np.count_nonzero(codes == ord("\n")))
        returns += int(np.count_nonzero(codes == ord("\r"))) if b"\r" in block else 0
        longest = max(longest, unfinished + len(block) - block.rfind(b"\n", 0, min(BLOCK_BYTES, len(block) - 1)))
        last_end = max(block.rfind(b"\n"), block.rfind(b"\r"))
        unfinished = unfinished + len(block) if last_end < 0 else len(block) - last_end - 1
        has_backslash_quote |= b"\\" in block and b'\\"' in block  # the search for one byte is far quicker
        if len(beyond_ascii) < _SAMPLE_BYTES and (not block.isascii() or b"\0" in block):
            beyond_ascii += block
    return ByteSurvey(max(feeds, returns) + bool(unfinished), longest, has_quotes, has_backslash_quote, beyond_ascii)


def _detect_encoding(sample: bytes) -> tuple[str, tuple[str, ...]]:
    import chardet

    guesses = chardet.detect_all(
        sample, True, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=len(sample) + 1, prefer_superset=True
    )
    best = max(guesses, key=lambda guess: guess["confidence"] * _PRIOR_ODDS.get(guess["encoding"], 1))
    if (encoding := best["encoding"]) is None:
        raise AdvisorError(f"It is not {_FORMATS}. Save it as one of these, or name its encoding with --encoding.")
    if best["confidence"] > _SURE or not (word := _ACCENTED_WORD.search(sample.decode(encoding, "replace"))):
        return encoding, ()
    way_out = "If that is wrong, give its --encoding, such as mac_roman or cp1250."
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
