"""Reads JSON Lines, and JSON arrays of records."""

import json
import re
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import pyarrow as pa

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import RawTable
from loo_advisor.tables.reading.source import PlainFile, parsing

_START = re.compile(r'^[ \t]*(\[\s*)?\{\s*"[^"]', re.MULTILINE)
_DATE = re.compile(r"\d{1,4}[-/.]\d\d?[-/.]\d")
_RECORDS_A_BATCH = 1024
# Numbers stay as they were written, so that they are typed as in any other format and long IDs keep their digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def is_json(source: PlainFile) -> bool:
    with source.text() as file:
        return _START.search(file.read(1024)) is not None


def read_records(source: PlainFile) -> RawTable:
    names: dict[str, None] = {}
    batches = []
    rows = 0
    with source.text() as file:
        records = _records(file)
        while batch := list(islice(records, _RECORDS_A_BATCH)):
            present = dict.fromkeys(chain.from_iterable(batch))
            names |= present
            rows += len(batch)
            limits.check_shape(rows, len(names))
            with parsing("JSON"):  # an escape may spell half a character
                cells = {name: pa.array([row.get(name) for row in batch], pa.large_string()) for name in present}
            batches.append((cells, pa.nulls(len(batch), pa.large_string())))
    if rows == 1 or not names:
        raise AdvisorError('It holds no JSON records. Save one object for each row, as to_json(orient="records") does.')
    columns = [pa.chunked_array(cells.get(name, absent) for cells, absent in batches) for name in names]
    return RawTable([name.strip() for name in names], columns, np.arange(rows), rows)


def _records(file: IO[str]) -> Iterator[dict[str, str | None]]:
    is_array = file.read(1024).lstrip().startswith("[")
    file.seek(0)
    for number, text in enumerate([file.read()] if is_array else file, 1):
        if not text.strip():
            continue
        try:
            value = _DECODER.decode(text)
            for record in value if is_array else [value]:
                if not isinstance(record, dict):
                    raise AdvisorError(f"Line {number} holds something other than an object. Each row must be one.")
                yield _flat(record)
        except json.JSONDecodeError as error:
            line = error.lineno if is_array else number
            raise AdvisorError(f"Line {line} is not valid JSON ({error.msg}). Save one whole object a line.") from None
        except RecursionError:
            raise AdvisorError(f"Line {number} is nested too deeply to be a row of a table.") from None


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, str | None]:
    """The fields of a nested object become columns named outer.inner, unless its keys are dates, and so data."""
    flat: dict[str, str | None] = {}
    for key, value in record.items():
        if type(value) is str or value is None:
            flat[prefix + key] = value
        elif isinstance(value, dict) and not any(map(_DATE.match, value)):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = json.dumps(value)
    return flat
