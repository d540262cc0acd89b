"""Reads Parquet and Feather."""

from pathlib import Path

import pandas as pd
import pyarrow as pa

from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import Cells
from loo_advisor.tables.reading.source import parsing


def read_parquet(path: Path) -> pd.DataFrame:
    import pyarrow.parquet

    with parsing("a Parquet file"), pa.OSFile(bytes(path)) as file:
        parquet = pyarrow.parquet.ParquetFile(file)
        metadata = parquet.metadata
        limits.check_shape(metadata.num_rows, metadata.num_columns)
        limits.check_size(sum(metadata.row_group(group).total_byte_size for group in range(metadata.num_row_groups)))
        return _to_pandas(parquet.read())


def read_feather(path: Path) -> pd.DataFrame:
    with parsing("a Feather file"), pa.OSFile(bytes(path)) as file:
        reader = pa.ipc.open_file(file)
        batches, rows, size, columns = [], 0, 0, len(reader.schema)
        for index in range(reader.num_record_batches):  # its footer does not say how large it unpacks
            batches.append(reader.get_batch(index))
            rows, size = rows + batches[-1].num_rows, size + batches[-1].get_total_buffer_size()
            limits.check_shape(rows, columns)
            limits.check_size(size)
        return _to_pandas(pa.Table.from_batches(batches, reader.schema))


def _to_pandas(table: Cells) -> pd.DataFrame:
    table.validate(full=True)
    # By default, integers with gaps would become floats and long IDs lose digits.
    frame: pd.DataFrame = table.to_pandas(integer_object_nulls=True, date_as_object=False)
    return frame
