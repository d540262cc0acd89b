"""Reads one sheet of an Excel or OpenDocument workbook."""

import re
from collections.abc import Sequence
from datetime import datetime, time, timedelta
from pathlib import Path
from zipfile import ZipFile, is_zipfile

import numpy as np
import pyarrow as pa
from python_calamine import CalamineWorkbook, MergedCellsNotSupported, SheetTypeEnum, SheetVisibleEnum

from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.options import Options
from loo_advisor.core.words import listed
from loo_advisor.tables.columns import is_named, role_of
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import Cells, RawTable, quoted
from loo_advisor.tables.reading.header import HEAD_ROWS, find_header
from loo_advisor.tables.reading.numbers import EXACT_IN_A_FLOAT
from loo_advisor.tables.reading.source import BLOCK_BYTES, parsing

_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d{1,9})"[^<>/]*>')


def read_workbook(path: Path, options: Options) -> RawTable:
    with parsing("a workbook"), path.open("rb") as file:
        _check_extents(path)
        workbook = CalamineWorkbook.from_filelike(file)
        name, notices = _choose_sheet(workbook, options)
        rows = _rows(workbook, name)
    header = find_header(_texts(rows[:HEAD_ROWS]))
    columns = list(zip(*rows[header.first_data_row :], strict=True)) or [()] * header.width
    names = header.names + [""] * (header.width - len(header.names))
    length = len(rows) - header.names_row - 1
    positions = np.arange(length - len(columns[0]), length)
    return RawTable(names, list(map(_cells, columns)), positions, length, (*notices, *header.notices), header.evidence)


def _check_extents(path: Path) -> None:
    """One stray cell in the far corner of a small file would have the parser ask for 500 GB, and abort."""
    if not is_zipfile(path):
        return
    with ZipFile(path) as archive:
        for name in archive.namelist():
            if not name.startswith("xl/worksheets/"):
                continue
            rows = columns = 0
            with archive.open(name) as sheet:
                overlap = b""
                while block := sheet.read(BLOCK_BYTES):
                    if cells := _FILLED_CELL.findall(overlap + block):
                        letters, numbers = map(set, zip(*cells, strict=True))
                        rows, columns = max(rows, *map(int, numbers)), max(columns, *map(_column_number, letters))
                        limits.check_sheet_shape(rows, columns)
                    overlap = block[-100:]


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**power for power, letter in enumerate(reversed(letters)))


def _choose_sheet(workbook: CalamineWorkbook, options: Options) -> tuple[str, tuple[str, ...]]:
    if options.sheet is not None:
        return _named_sheet(workbook.sheet_names, options.sheet), ()
    heads = {
        sheet.name: head
        for sheet in workbook.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
        if any(map(any, head := _head(workbook, sheet.name)))
    }
    if not heads:
        raise AdvisorError("It is empty.")
    heads = {name: head for name, head in heads.items() if len(head) > 1 and len(head[0]) > 1} or heads  # not notes
    if len(heads) == 1:
        [name] = heads
        notice = f"Read the sheet {quoted(name)}, the only one with a table."
        return name, (notice,) if len(workbook.sheet_names) > 1 else ()
    with_target = [
        name
        for name, head in heads.items()
        if any(role_of(cell, options) == "target" for cell in find_header(head).names)
    ]
    if len(with_target) != 1:
        raise AdvisorError(f"It has several sheets: {listed(list(map(quoted, heads)))}. Choose one with --sheet.")
    return with_target[0], (f"Read the sheet {quoted(with_target[0])}, the only one with the target.",)


def _named_sheet(names: Sequence[str], wanted: str) -> str:
    if wanted in names:
        return wanted
    if loose := [name for name in names if is_named(name, [wanted])]:
        return loose[0]
    if wanted in map(str, range(1, len(names) + 1)):
        return names[int(wanted) - 1]
    raise AdvisorError(
        f"It has no sheet {wanted!r}.{did_you_mean(wanted, names)} "
        f"Give one of {listed(list(map(quoted, names)))}, or its number from 1."
    )


def _head(workbook: CalamineWorkbook, name: str) -> list[list[str]]:
    return _texts(workbook.get_sheet_by_name(name, load_merged_cells=False).to_python(nrows=HEAD_ROWS))


def _rows(workbook: CalamineWorkbook, name: str) -> Sequence[Sequence[object]]:
    """A cell merged down several rows, as a patient's name often is, belongs to each of them."""
    try:
        sheet = workbook.get_sheet_by_name(name, load_merged_cells=True)
    except MergedCellsNotSupported:
        return workbook.get_sheet_by_name(name, load_merged_cells=False).to_python()
    rows = sheet.to_python()
    top, left = sheet.start or (0, 0)
    for (first, column), (last, _) in sheet.merged_cell_ranges:
        if first >= top and rows and 0 <= column - left < len(rows[0]):
            for row in rows[first - top + 1 : last - top + 1]:
                row[column - left] = rows[first - top][column - left]
    return rows


def _texts(rows: Sequence[Sequence[object]]) -> list[list[str]]:
    return [[_text(value).strip() for value in row] for row in rows]


def _cells(values: Sequence[object]) -> Cells:
    """A column of real numbers is kept from the doubts that text raises, such as what 1.234 means."""
    filled = [None if value == "" else value for value in values]
    kinds = set(map(type, filled)) - {type(None)}
    if kinds == {float} and not all(_is_whole(value) for value in filled if value is not None):
        return pa.chunked_array([pa.array(filled, pa.float64())])
    if kinds == {timedelta}:
        return pa.chunked_array([pa.array(filled, pa.duration("us"))])
    return pa.chunked_array([pa.array([_text(value) for value in values], pa.large_string())])


def _is_whole(value: object) -> bool:
    return isinstance(value, float) and value.is_integer() and abs(value) < EXACT_IN_A_FLOAT


def _text(value: object) -> str:
    if isinstance(value, float):
        if _is_whole(value):
            return str(int(value))
        # A fourth decimal shows that the point does not separate thousands.
        return f"{value:.4f}" if re.fullmatch(r"-?\d+\.\d{3}", repr(value)) else repr(value)
    return value.isoformat() if isinstance(value, datetime | time) else str(value)
