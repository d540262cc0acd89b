"""Reads delimited text. Arrow parses it; a file too untidy for Arrow is first rewritten row by row."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.words import counted
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import BLANKS, DECIMAL_MARKS, MISSING_WORDS, Cells, DecimalMark, RawTable, quoted
from loo_advisor.tables.reading.header import HEAD_ROWS, Header, Row, find_header
from loo_advisor.tables.reading.margins import is_note
from loo_advisor.tables.reading.numbers import AMBIGUOUS
from loo_advisor.tables.reading.source import BLOCK_BYTES, Source

SEPARATORS = "\t;,| "
"""Where several fit, the first wins: a decimal comma is as regular as the semicolons around it."""
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "whitespace": " ", "\\s+": " ", "semicolon": ";"}
_FREE_TEXT = re.compile(r"""(?<![^\t;,| \n])(?:"[^"]*")+|["']| +(?= )""")
_FEWEST_LINES = 8
"""Looked at however long they are: enough to get past a title."""
_LINES_A_BLOCK = 256
"""Arrow pays for each column in each block, so wide tables need larger blocks to stay linear."""
_LARGEST_BLOCK = 2 * limits.MAX_LINE_BYTES
_FRACTION = re.compile(r"-?\d*([.,])\d+(?:[eE][-+]?\d+)?")
_CELLS_FOR_THE_MARK = 5000
_MISSING = BLANKS | MISSING_WORDS | {" "}


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: Header
    skipped_lines: int
    block_bytes: int


def read_delimited(source: Source, line_count: int, options: Options) -> RawTable:
    lines = _first_lines(source.path)
    if not any(map(str.strip, lines)):
        raise AdvisorError("It is empty.")
    separator = _given_separator(options.sep) if options.sep else _detect_separator(lines)
    limits.check_shape(1, min((line.count(separator) + 1 for line in lines[-2:]), default=1))
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE_BYTES))
    numbered = list(_rows(iter(lines), separator, strict=False))
    head = [[cell.strip(" \t\r\n\0\xa0") for cell in row] for _, row in numbered]
    header = find_header(head)
    limits.check_shape(line_count, header.width)
    skipped_lines = numbered[header.first_data_row - 1][0] if header.first_data_row else 0
    block_bytes = max(BLOCK_BYTES, min(_LINES_A_BLOCK * max(map(len, lines)), _LARGEST_BLOCK))
    layout = _Layout(separator, header, skipped_lines, block_bytes)
    body = [row for row in head[header.first_data_row :] if len(row) == header.width]
    decimal = options.decimal or _shown_decimal_mark(body)
    could_be_commas = separator == ";" or any("," in cell for row in body for cell in row)
    fractional = _fractional_columns(body, decimal or ".") if decimal or not could_be_commas else []

    columns = None
    # Arrow takes neither runs of spaces for one separator, nor a quote that follows a space.
    if separator != " " and not any(f'{separator} "' in line for line in lines):
        columns = _parse_as_it_is(source.path, layout, fractional, decimal)
    if columns is None:
        columns = _parse_tidied(source, layout)
    return RawTable(_fitted_names(header, columns), columns, header.notices, separator, decimal)


def _first_lines(path: Path) -> list[str]:
    lines, characters = [], BLOCK_BYTES
    with path.open(encoding="utf-8-sig") as file:
        for line in islice(file, HEAD_ROWS):
            lines.append(line)
            characters -= len(line)
            if characters < 0 and (len(lines) >= _FEWEST_LINES or characters < -limits.MAX_LINE_BYTES):
                break
    return lines


def _given_separator(text: str) -> str:
    separator = _SEPARATOR_NAMES.get(text.lower(), text)
    if len(separator) != 1 or not separator.isascii() or separator in '"\r\n\0':
        raise AdvisorError(f"--sep takes one character such as ';', or tab or space, not {text!r}.")
    return separator


def _detect_separator(lines: Sequence[str]) -> str:
    """Sniffs lines from the middle, away from titles and footnotes, without the text that may hold any character."""
    text = "\n".join(line.strip(" \n") for line in lines if line.strip())
    rows = _FREE_TEXT.sub("_", text).split("\n")
    sample = "\n".join(rows[len(rows) // 2 : len(rows) - len(rows) // 4])
    sniffer = csv.Sniffer()
    sniffer.preferred = list(SEPARATORS)
    try:
        return sniffer.sniff(sample, SEPARATORS).delimiter if set(sample) & set(SEPARATORS) else ","
    except csv.Error:
        raise AdvisorError("Its separator is not clear. Give it with --sep, as in --sep ';'.") from None


def _rows(lines: Iterator[str], separator: str, *, strict: bool) -> Iterator[tuple[int, list[str]]]:
    """Each row with the number of its last line."""
    if separator == " ":
        lines = (line.strip().replace("\t", " ") + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    last_line = 0
    try:
        for row in reader:
            last_line = reader.line_num
            yield last_line, row
    except csv.Error as error:
        raise AdvisorError(
            f"The row that starts on line {last_line + 1} has a stray or unclosed quote ({error}). "
            'Close it, and write a quote inside a quoted field as "".'
        ) from None


def _fractional_columns(body: Sequence[Row], mark: DecimalMark) -> list[int]:
    """The columns that start out as plain fractions. They cannot be IDs, so Arrow may read them as numbers."""
    number = rf"-?(?:\d+(?:[{mark}]\d+)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
    numbers = re.compile(rf"{number}(?:\n{number})*")
    texts = ("\n".join(cell for cell in cells if cell not in _MISSING) for cells in zip(*body, strict=True))
    return [place for place, text in enumerate(texts) if mark in text and numbers.fullmatch(text)]


def _shown_decimal_mark(body: Sequence[Row]) -> DecimalMark | None:
    """The mark of most of the numbers that can only be fractions, as 1.234 need not be."""
    cells = islice((cell for row in body for cell in row), _CELLS_FOR_THE_MARK)
    marks = Counter(
        match[1] for cell in cells if (match := _FRACTION.fullmatch(cell)) and not AMBIGUOUS.fullmatch(cell)
    )
    return max(DECIMAL_MARKS, key=lambda mark: marks[mark]) if marks else None


def _parse(
    path: Path, layout: _Layout, fractional: Sequence[int], decimal: DecimalMark | None, *, tidied: bool = False
) -> list[Cells]:
    names = [str(place) for place in range(layout.header.width)]
    types = dict.fromkeys(names, pa.large_string()) | {str(place): pa.float64() for place in fractional}
    with pa.OSFile(bytes(path)) as file:
        table = pyarrow.csv.read_csv(
            file,
            pyarrow.csv.ReadOptions(column_names=names, skip_rows=layout.skipped_lines, block_size=layout.block_bytes),
            pyarrow.csv.ParseOptions(delimiter=layout.separator, newlines_in_values=tidied),
            pyarrow.csv.ConvertOptions(column_types=types, null_values=list(_MISSING), decimal_point=decimal or "."),
        )
    return list(table.columns)


def _parse_as_it_is(
    path: Path, layout: _Layout, fractional: Sequence[int], decimal: DecimalMark | None
) -> list[Cells] | None:
    try:
        columns = _parse(path, layout, fractional, decimal)
    except pa.ArrowInvalid as error:
        return _parse_as_it_is(path, layout, (), None) if fractional and "conversion error" in str(error) else None
    # Arrow lets an unclosed quote swallow the rows after it, so a line break in a cell calls for the strict reader.
    return None if any(map(_has_line_break, columns)) else columns


def _has_line_break(cells: Cells) -> bool:
    if pa.types.is_floating(cells.type):
        return False
    texts = (chunk.buffers()[2].to_pybytes() for chunk in cells.chunks if len(chunk))
    return any(b"\n" in text or b"\r" in text for text in texts)


def _parse_tidied(source: Source, layout: _Layout) -> list[Cells]:
    tidy = source.sibling().path
    with source.path.open(encoding="utf-8-sig") as original, tidy.open("w", encoding="utf-8", newline="") as file:
        rows = _body_rows(original, layout)
        csv.writer(file).writerows(_even_rows(rows, layout.header))
        if not file.tell():
            return [pa.chunked_array([], pa.large_string())] * layout.header.width
    return _parse(tidy, _Layout(",", layout.header, 0, _LARGEST_BLOCK), (), None, tidied=True)


def _body_rows(lines: Iterator[str], layout: _Layout) -> Iterator[tuple[int, list[str]]]:
    # Titles are blanked rather than parsed, since a quote in one need not be closed.
    body = (line if number >= layout.skipped_lines else "\n" for number, line in enumerate(lines))
    return ((line, row) for line, row in _rows(body, layout.separator, strict=True) if any(map(str.strip, row)))


def _even_rows(rows: Iterator[tuple[int, list[str]]], header: Header) -> Iterator[list[str]]:
    """Rows of the header's width. Only empty fields may be added or cut, and only notes at the end may be short."""
    width = header.width
    named = max((place + 1 for place, name in enumerate(header.names) if name), default=0)
    fewest = named if len(header.names) >= width else width
    first_note = None
    for line, row in rows:
        if fewest <= len(row) and not any(row[width:]):
            if first_note and not is_note(row):
                raise _ragged(*first_note, width)
            yield row if len(row) == width else (row + [""] * width)[:width]
        elif row[0].startswith("#") and is_note(row):
            continue
        elif is_note(row):
            first_note = first_note or (line, row)
            yield [", ".join(row), *[""] * (width - 1)]
        else:
            raise _ragged(line, row, width)


def _ragged(line: int, row: Row, width: int) -> AdvisorError:
    way_out = "Put quotes around a value that holds the separator" if len(row) > width else "Complete or delete it"
    return AdvisorError(
        f"Line {line} has {counted(len(row), 'field')} where other rows have {width:,}: {quoted(', '.join(row))}. "
        f"{way_out}, or give the separator with --sep."
    )


def _fitted_names(header: Header, columns: Sequence[Cells]) -> list[str]:
    """One name a column. R leaves out the name of its first column, which holds the row names."""
    names = header.names
    unnamed = len(columns) - len(names)
    if unnamed >= 0 and all(map(_is_empty, columns[len(names) :])):
        return names + [""] * unnamed
    if unnamed == 1 and pc.count_distinct(columns[0]).as_py() == len(columns[0]):
        return ["", *names]
    raise AdvisorError(
        f"Its header has {counted(len(names), 'name')}, but its rows have {counted(len(columns), 'field')}. "
        "Give each column one name, or give the separator with --sep."
    )


def _is_empty(cells: Cells) -> bool:
    return not pa.types.is_floating(cells.type) and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
