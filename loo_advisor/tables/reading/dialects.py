"""Finds what separates the fields of a text file, and rewrites for Arrow what is not standard CSV.

`csv.Sniffer` and CleverCSV are misled by titles, footnotes and spaces in cells. DuckDB's sniffer is not, but it takes
longer to load than a small table takes to read.
"""

import csv
import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice, pairwise, takewhile, zip_longest
from typing import Any

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.header import HEAD_ROWS
from loo_advisor.tables.reading.source import BLOCK_BYTES, PlainFile

_SEPARATORS = "\t;,| "
"""Where several fit, the first wins: a decimal comma is as regular as the semicolons around it."""
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " ", "semicolon": ";"}
_QUOTED = re.compile(r'"(?<![^\t;,| \n]")[^"]*"(?:"[^"]*")*')
_WORD = re.compile(r'(?:"[^"]*")+|[^ \t\n]+')
_LITERAL_BACKSLASH = re.compile(r'(\\[\\"])|\\')
_FEWEST_LINES = 8
"""Looked at however long they are: enough to get past a title."""
_USUAL_SHARE = 0.6
"""Of the rows in the middle of the sample, away from titles and footnotes, this many must have one width."""

Span = tuple[int, int]


class StrayQuoteError(AdvisorError):
    """A quote that does not enclose a field."""


def first_lines(source: PlainFile) -> list[str]:
    lines, characters = [], BLOCK_BYTES
    with source.text() as file:
        for line in islice(file, HEAD_ROWS):
            lines.append(line)
            characters -= len(line)
            if characters < 0 and (len(lines) >= _FEWEST_LINES or characters < -limits.MAX_LINE_BYTES):
                break
    return lines


def numbered_rows(lines: Iterable[str], separator: str, **dialect: Any) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    reader = csv.reader(lines, delimiter=separator, **dialect)
    last_line = 0
    try:
        for row in reader:
            last_line = reader.line_num
            yield last_line, row
    except csv.Error as error:
        raise StrayQuoteError(
            f"The row that starts on line {last_line + 1} has a stray or unclosed quote ({error}). "
            'Close it, and write a quote inside a quoted field as "".'
        ) from None


def standardised(source: PlainFile, given: str | None, *, has_backslash_quote: bool) -> tuple[PlainFile, str]:
    """The file, line for line, as standard CSV; and the one character between its fields."""
    lines = first_lines(source)
    if not any(map(str.strip, lines)):
        raise AdvisorError("It is empty.")
    separator = _given_separator(given) if given else _detect_separator(lines)
    if separator in (" ", None) and (gaps := _aligned_gaps(lines)):
        return source.rewritten(partial(_cut_at, gaps)), "\t"
    if separator is None:
        raise AdvisorError("Its separator is not clear. Give it with --sep, as in --sep ';'.")
    if has_backslash_quote:
        source = _without_escapes(source, separator)
    if separator == " ":
        return source.rewritten(lambda line: "\t".join(_WORD.findall(line) if '"' in line else line.split())), "\t"
    # Arrow takes a quote that follows a space for text.
    padding = re.compile(r'(?<={0}) +(?="(?:[^"]|"{0}|"$))'.format(re.escape(separator)))
    if any(f'{separator} "' in line and padding.search(line) for line in lines):
        return source.rewritten(partial(padding.sub, "")), separator
    return source, separator


def _without_escapes(source: PlainFile, separator: str) -> PlainFile:
    r"""Spark, MySQL and R write a quote as \". It is the end of "C:\dir\" only if that gives more whole rows."""

    def rows(*, escaped: bool) -> Iterator[list[str]]:
        with source.text() as file:
            lines = (_LITERAL_BACKSLASH.sub(lambda match: match[1] or r"\\", line) for line in file)  # keeps \N
            dialect = {"strict": True, "skipinitialspace": True, "escapechar": "\\" if escaped else None}
            yield from (row for _, row in numbered_rows(lines if escaped else file, separator, **dialect))

    def whole_rows(*, escaped: bool) -> int:
        try:
            return max(Counter(map(len, rows(escaped=escaped))).values())
        except AdvisorError:
            return 0

    if (as_it_stands := whole_rows(escaped=False)) and as_it_stands > whole_rows(escaped=True):
        return source
    with source.new_text() as (copy, file):
        csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL).writerows(rows(escaped=True))
    return copy


def with_literal_quotes(source: PlainFile) -> PlainFile | None:
    """Tab-separated text as it is often written, with no quoting. None unless each line is then a whole row."""
    with source.text() as file:
        widths = {line.count("\t") for line in file if line.strip()}
    if len(widths) > 1:
        return None
    return source.rewritten(lambda line: '"' + line.replace('"', '""').replace("\t", '"\t"') + '"' if line else line)


def _given_separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise AdvisorError(f"--sep takes one character such as ';', or tab or space, not {text!r}.")
    return separator


def _detect_separator(lines: Sequence[str]) -> str | None:
    """The first that splits the rows evenly, unless another splits the same rows and more, such as the header."""
    filled = [line for line in lines if line.strip()]
    comments = sum(1 for _ in takewhile(lambda line: line.startswith("#"), filled[:-_FEWEST_LINES]))
    text = _QUOTED.sub("_", "".join(filled[max(comments - 1, 0) :]))  # the last comment may hold the names
    rows = text.strip("\n").split("\n")
    middle = slice(len(rows) // 2, len(rows) - len(rows) // 4)
    is_padded = "  " in text or "\t\t" in text
    best, best_rows, best_width = None, set[int](), 0
    for separator in _SEPARATORS:
        widths = [len(row.split()) if separator == " " else row.count(separator) + 1 for row in rows]
        [(width, count)] = Counter(widths[middle]).most_common(1)
        if width == 1 or count < _USUAL_SHARE * len(widths[middle]):
            continue
        even_rows = {place for place, its_width in enumerate(widths) if its_width == width}
        if separator == " " and best:  # aligned numbers with a tab before the last column, or doubled tabs
            splits_more = even_rows > best_rows or (even_rows == best_rows and width > best_width)
            is_better = best == "\t" and is_padded and splits_more
        else:
            is_better = even_rows > best_rows
        if is_better:
            best, best_rows, best_width = separator, even_rows, width
    if best in (" ", None) and not is_padded:  # uneven rows, whose error is to name the line
        best = next((mark for mark in _SEPARATORS[:-1] if all(mark in row for row in rows)), best)
    is_one_column = not set("".join(rows[middle])) & set(_SEPARATORS)
    return "," if is_one_column else best


def _aligned_gaps(lines: Sequence[str]) -> list[Span]:
    """The stretches between aligned columns, if splitting at every space would not do: cells are blank or hold one."""
    # Titles and footnotes have no padding, or a blank line sets them off.
    blocks = [list(block) for _, block in groupby(lines, str.isspace)]
    table = [line.rstrip() for line in max(blocks, key=len) if "  " in line.rstrip() and not line.startswith("#")]
    if 2 * len(table) < max(map(len, blocks)):
        return []
    if len({len(_WORD.findall(line)) for line in table}) <= 1 or any("\t" in line for line in table):
        return []
    names, *rows = table
    ink = "".join(" " if set(marks) == {" "} else "x" for marks in zip_longest(*table, fillvalue=" "))
    gaps: list[Span] = []
    left = 0
    for (_, end), (start, stop) in pairwise(match.span() for match in re.finditer("x+", ink)):
        has_row_names = not gaps and all(row[:end].strip() for row in rows)
        follows_column = has_row_names or names[left:end].strip()
        is_column = names[start:stop].strip() and any(row[start:stop].strip() for row in rows)
        if start - end > 1 or (follows_column and is_column):
            gaps.append((end, start))
            left = start
    borders = [0, *(start for _, start in gaps), len(ink)]
    is_uneven = any("  " in row[start:stop].strip() for row in rows for start, stop in pairwise(borders))
    return [] if is_uneven else gaps


def _cut_at(gaps: Sequence[Span], line: str) -> str:
    """Each word goes to the column that its middle is in. A title or a footnote, which has no padding, stays whole."""
    cells: list[list[str]] = [[] for _ in range(len(gaps) + 1)]
    borders = [sum(gap) for gap in gaps]
    if "  " not in line.rstrip() and len(line.split()) != len(cells):
        return line.strip()
    for word in _WORD.finditer(line):
        cells[bisect(borders, sum(word.span()))].append(word[0])
    return "\t".join(map(" ".join, cells))
