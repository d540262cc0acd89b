"""Turns a file or a data frame into a typed table. A file's format is told from its content, not its name."""

from dataclasses import replace
from pathlib import Path

import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import RawTable
from loo_advisor.tables.reading.columnar import read_feather, read_parquet
from loo_advisor.tables.reading.frames import table_from_frame
from loo_advisor.tables.reading.margins import without_margins
from loo_advisor.tables.reading.source import ZIP_SIGNATURE, PlainFile, opened
from loo_advisor.tables.reading.typed import finished, frame_of, type_columns, unique_names
from loo_advisor.tables.table import Table

__all__ = ["read_table", "table_from_frame"]

_OLD_EXCEL_SIGNATURE = b"\xd0\xcf\x11\xe0"


def read_table(path: str | Path, options: Options) -> Table:
    """`-` is standard input. An error's message starts with the name of the file."""
    try:
        with opened(path) as source:
            content = _read(source, options)
        return table_from_frame(content, options) if isinstance(content, pd.DataFrame) else _typed(content, options)
    except AdvisorError as error:
        cause = str(error)
    except OSError as error:
        cause = f"It cannot be read: {error.strerror or error}."
    except MemoryError:
        cause = "It does not fit in this machine's memory. Save a sample of it."
    raise AdvisorError(f"{'standard input' if str(path) == '-' else path}: {cause}")


def _read(source: PlainFile, options: Options) -> RawTable | pd.DataFrame:
    signature = source.signature()
    if signature.startswith(b"PAR1\x15"):
        return read_parquet(source.path)
    if signature.startswith(b"ARROW1\0"):
        return read_feather(source.path)
    if signature.startswith((ZIP_SIGNATURE, _OLD_EXCEL_SIGNATURE)):
        from loo_advisor.tables.reading.workbook import read_workbook

        return without_margins(read_workbook(source.path, options))
    return _read_text(source, options)


def _read_text(source: PlainFile, options: Options) -> RawTable:
    from loo_advisor.tables.reading import arff, delimited, records, text

    source, survey, notices = text.decoded(source, options.encoding)
    if records.is_json(source):
        raw = records.read_records(source)
    else:
        limits.check_line(survey.longest_line)  # any line can now be read whole
        is_arff = arff.is_arff(source)
        raw = arff.read_arff(source, survey) if is_arff else delimited.read_delimited(source, survey, options)
    return replace(raw, notices=(*notices, *raw.notices))


def _typed(raw: RawTable, options: Options) -> Table:
    names, notices = unique_names(raw.names, options)
    columns = dict(zip(names, raw.columns, strict=True))
    raw.columns.clear()  # typing frees each column when it is done with it
    typed = type_columns(
        columns,
        options,
        words_may_be_missing=True,
        separator=raw.separator,
        decimal=raw.decimal,
        categories=raw.categories,
    )
    table = finished(frame_of(typed), typed, options, (*raw.notices, *notices))
    return replace(table, positions=raw.positions, file_length=raw.file_length, header=raw.header)
