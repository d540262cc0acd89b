"""`# loo-advisor: ignore[LOO402] reason` comments."""

import io
import re
import tokenize
from collections.abc import Iterable
from contextlib import suppress

from loo_advisor.scripts.source import Cell

_COMMENT = re.compile(r"#\s*loo-advisor:\s*ignore\[([\w\s,]*)\]")

Ignores = dict[tuple[int | None, int | None], frozenset[str]]
"""The codes that are ignored at each (cell, line)."""


def find_ignores(cells: Iterable[Cell]) -> Ignores:
    """A comment covers every line of its statement; on a line of its own, it covers the next statement."""
    ignores: Ignores = {}
    for cell in cells:
        if not _COMMENT.search(cell.text):
            continue
        codes: set[str] = set()
        first_line = 1
        with suppress(tokenize.TokenError, SyntaxError):  # `tokenize` is stricter than the parser about stray `\`
            for token in tokenize.generate_tokens(io.StringIO(cell.text).readline):
                if token.type == tokenize.COMMENT and (comment := _COMMENT.search(token.string)):
                    codes.update(re.findall(r"\w+", comment[1].upper()))
                elif token.type == tokenize.NEWLINE:
                    if codes:
                        lines = range(first_line, token.start[0] + 1)
                        ignores.update(dict.fromkeys(((cell.number, line) for line in lines), frozenset(codes)))
                    codes, first_line = set(), token.start[0] + 1
    return ignores
