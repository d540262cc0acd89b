"""Reads delimited text. Arrow parses it and hands over the rows that have another width."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.words import counted
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import GAPS, Cells, DecimalMark, RawTable, is_text, quoted, row_at
from loo_advisor.tables.reading.dialects import (
    StrayQuoteError,
    first_lines,
    numbered_rows,
    standardised,
    with_literal_quotes,
)
from loo_advisor.tables.reading.header import Header, Row, find_header
from loo_advisor.tables.reading.margins import MOST_FOOTER_ROWS, is_note, without_margins
from loo_advisor.tables.reading.plain import proven_mark, shown_decimal_mark
from loo_advisor.tables.reading.source import BLOCK_BYTES, PlainFile
from loo_advisor.tables.reading.text import ByteSurvey

_ROWS_FOR_THE_TYPE = 8
_LINES_A_BLOCK = 256
"""Arrow pays for each column in each block, so wide tables need larger blocks to stay linear."""
_ROWS_A_BROKEN_ROW = 1000
"""Leaving out one row in this many moves no score. More broken rows than that point to a fault in the file."""


@dataclass(frozen=True)
class TextLayout:
    separator: str
    header: Header
    skipped_lines: int
    survey: ByteSurvey
    decimal: DecimalMark | None
    fractional: frozenset[int] = frozenset()
    """The places of the columns that start with what can only be a fraction. They are no IDs, so Arrow types them."""


def read_delimited(source: PlainFile, survey: ByteSurvey, options: Options) -> RawTable:
    source, separator = standardised(source, options.sep, has_backslash_quote=survey.has_backslash_quote)
    try:
        return _read_standard(source, separator, survey, options)
    except StrayQuoteError:
        if separator != "\t" or (literal := with_literal_quotes(source)) is None:
            raise
    raw = _read_standard(literal, separator, survey, options)
    return replace(raw, notices=("Its quotes do not enclose fields, so they were read as text.", *raw.notices))


def _read_standard(source: PlainFile, separator: str, survey: ByteSurvey, options: Options) -> RawTable:
    lines = first_lines(source)
    limits.check_shape(1, min((line.count(separator) + 1 for line in lines[-2:]), default=1))
    numbered = list(numbered_rows(lines, separator))
    head = [[cell.strip(" \t\r\n\0\xa0") for cell in row] for _, row in numbered]
    header = find_header(head)
    limits.check_shape(survey.lines, header.width)
    if len(head) <= header.first_data_row:
        raise AdvisorError("It has no data rows.")
    skipped_lines = numbered[header.first_data_row - 1][0] if header.first_data_row else 0
    body = [row for row in head[header.first_data_row :] if len(row) == header.width]
    decimal = options.decimal or shown_decimal_mark(chain.from_iterable(body))
    starts = enumerate(zip(*body[:_ROWS_FOR_THE_TYPE], strict=True))
    fractional = frozenset(place for place, cells in starts if decimal and decimal in map(proven_mark, cells))
    layout = TextLayout(separator, header, skipped_lines, survey, decimal, fractional)
    raw = without_margins(read_rows(source, layout))
    # pandas numbers a row of units, but no blank line.
    rows_above = sum(len(row) > 1 or any(row) for row in head[header.names_row + 1 : header.first_data_row])
    return replace(raw, positions=raw.positions + rows_above, file_length=raw.file_length + rows_above)


def read_rows(source: PlainFile, layout: TextLayout) -> RawTable:
    """The rows below the header, without comments, footnotes and a rare broken row."""
    header = layout.header
    columns, uneven = _parse(source, layout)
    count = len(columns[0]) + len(uneven)
    places = np.delete(np.arange(count), list(uneven)) if uneven else np.arange(count)
    # DOS ends a file with the character 0x1a.
    filled = {place: row for place, row in uneven.items() if "".join(row).strip().strip("\x1a")}
    blank_lines = [place for place, row in uneven.items() if place not in filled and len(row) <= 1]
    evened = {place: even for place, row in filled.items() if (even := _evened(row, header))}

    last_record = _last_record(columns, places[-MOST_FOOTER_ROWS:].tolist())
    broken, notices = [], []
    for place, row in filled.items():
        if place in evened:
            continue
        if is_note(row) and place > last_record:
            notices.append(f"Skipped a note below the table: {quoted(', '.join(row))}.")
        elif not (is_note(row) and row[0].startswith("#")):
            broken.append(row)
    if broken:
        notices.insert(0, _skip_broken(source, layout, broken, count))
    if evened:
        places = np.r_[places, list(evened)]
        order = pa.array(np.argsort(places))
        added = (pa.array(cells, pa.large_string()) for cells in zip(*evened.values(), strict=True))
        columns = [pa.chunked_array([*old.chunks, new]).take(order) for old, new in zip(columns, added, strict=True)]
        places.sort()
    return RawTable(
        _fitted_names(header, columns),
        columns,
        positions=places - np.searchsorted(blank_lines, places),
        file_length=count - len(blank_lines),
        notices=(*header.notices, *notices),
        header=header.evidence,
        separator=layout.separator,
        decimal=layout.decimal,
    )


def _evened(row: list[str], header: Header) -> list[str] | None:
    """The row at the header's width, if it only has empty fields too many or lacks columns without a name."""
    lacking = header.names[len(row) :]
    if any(lacking) or len(row) + len(lacking) < header.width or "".join(row[header.width :]).strip():
        return None
    return (row + lacking)[: header.width]


def _parse(source: PlainFile, layout: TextLayout) -> tuple[list[Cells], dict[int, list[str]]]:
    """The columns of the rows that have the header's width, and the other rows by their place among all."""
    uneven: dict[int, str] = {}

    def set_aside(row: pyarrow.csv.InvalidRow) -> str:
        uneven[row.number - layout.skipped_lines - 1] = row.text
        return "skip"

    try:
        try:
            columns = _arrow_columns(source, layout)
        except pa.ArrowInvalid:  # an uneven row, or a word among fractions
            columns = _arrow_columns(source, replace(layout, fractional=frozenset()), set_aside)
    except pa.ArrowInvalid as error:
        _check_quotes(source, layout)
        raise AdvisorError(f"It cannot be split into rows ({quoted(str(error))}).") from None
    # Arrow lets an unclosed quote swallow the rows after it.
    if any(map(_has_line_break, filter(is_text, columns))) or {"\n", "\r"} & set("".join(uneven.values())):
        _check_quotes(source, layout)
    return columns, {place: next(numbered_rows([text], layout.separator))[1] for place, text in uneven.items()}


def _arrow_columns(
    source: PlainFile, layout: TextLayout, on_uneven_row: Callable[[pyarrow.csv.InvalidRow], str] | None = None
) -> list[Cells]:
    """Every type is given, as inferring them takes three times as long on a wide table."""
    places = range(layout.header.width)
    types = {str(place): pa.float64() if place in layout.fractional else pa.large_string() for place in places}
    reading = pyarrow.csv.ReadOptions(
        column_names=list(types),
        skip_rows=layout.skipped_lines,
        block_size=min(max(BLOCK_BYTES, _LINES_A_BLOCK * layout.survey.longest_line), 2 * limits.MAX_LINE_BYTES),
        use_threads=on_uneven_row is None,  # with threads, Arrow does not number an uneven row
    )
    parsing = pyarrow.csv.ParseOptions(
        delimiter=layout.separator, newlines_in_values=layout.survey.has_quotes, invalid_row_handler=on_uneven_row
    )
    converting = pyarrow.csv.ConvertOptions(
        column_types=types, null_values=list(GAPS), decimal_point=layout.decimal or ".", check_utf8=False
    )
    with pa.OSFile(bytes(source.path)) as file:
        return list(pyarrow.csv.read_csv(file, reading, parsing, converting).columns)


def _has_line_break(cells: Cells) -> bool:
    texts = (chunk.buffers()[2].to_pybytes() for chunk in cells.chunks if len(chunk))
    return any(b"\n" in text or b"\r" in text for text in texts)


def _check_quotes(source: PlainFile, layout: TextLayout) -> None:
    with source.text() as file:
        # Titles are blanked rather than parsed, since a quote in one need not be closed.
        body = (line if number >= layout.skipped_lines else "\n" for number, line in enumerate(file))
        deque(numbered_rows(body, layout.separator, strict=True), maxlen=0)


def _last_record(columns: Sequence[Cells], places: Sequence[int]) -> int:
    """The place of the last row that is neither blank nor a note, among the `places` of the last rows."""
    for back, place in enumerate(reversed(places), 1):
        row = row_at(columns, -back)
        if any(row) and not is_note(row):
            return place
    return places[0] if len(places) else -1


def _skip_broken(source: PlainFile, layout: TextLayout, broken: Sequence[Row], rows: int) -> str:
    """The notice for leaving these rows out. Raises if they are too many for that."""
    row, width = broken[0], layout.header.width
    with source.text() as file:
        line = next((line for line, other in numbered_rows(file, layout.separator) if other == row), None)
    where = f"Line {line}" if line else "A line"
    fault = f"{where} has {counted(len(row), 'field')} where other rows have {width:,}: {quoted(', '.join(row))}."
    if len(broken) * _ROWS_A_BROKEN_ROW > rows:
        way_out = "Put quotes around a value that holds the separator" if len(row) > width else "Complete or delete it"
        raise AdvisorError(f"{fault} {way_out}, or give the separator with --sep.")
    return f"Skipped {counted(len(broken), 'broken row')}. {fault}"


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
    return is_text(cells) and not pc.any(pc.not_equal(pc.utf8_trim_whitespace(cells), "")).as_py()
