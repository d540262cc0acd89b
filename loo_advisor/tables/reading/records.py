"""Reads JSON Lines, and JSON arrays of records."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import Cells, RawTable

_START = re.compile(r'\s*(\[\s*)?\{\s*["}]')
_RECORDS_A_BATCH = 4096
# Numbers stay as they were written, so that they are typed as in any other format and long IDs keep their digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str)


def is_json(path: Path) -> bool:
    with path.open(encoding="utf-8-sig") as file:
        return _START.match(file.read(1024)) is not None


def read_records(path: Path) -> RawTable:
    chunks: dict[str, list[Cells]] = {}
    rows = 0
    with path.open(encoding="utf-8-sig") as file:
        records = _records(file)
        while batch := list(islice(records, _RECORDS_A_BATCH)):
            for name in dict.fromkeys(name for record in batch for name in record):
                if name not in chunks:
                    chunks[name] = [pa.nulls(rows, pa.large_string())]
                    limits.check_shape(0, len(chunks))
            limits.check_shape(rows + len(batch), len(chunks))
            for name, column in chunks.items():
                column.append(pa.array([record.get(name) for record in batch], pa.large_string()))
            rows += len(batch)
    if rows == 1:
        raise AdvisorError('It holds one JSON object. Save one object for each row, as to_json(orient="records") does.')
    return RawTable([name.strip() for name in chunks], [pa.chunked_array(column) for column in chunks.values()])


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
    """The fields of a nested object become columns named outer.inner."""
    flat: dict[str, str | None] = {}
    for key, value in record.items():
        if type(value) is str or value is None:
            flat[prefix + key] = value
        elif isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = json.dumps(value)
    return flat
