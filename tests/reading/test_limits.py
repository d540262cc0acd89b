"""Past a limit, the refusal comes before the memory is spent: each file here would need far more than the cap."""

import gzip
import subprocess
import sys

import openpyxl
import pyarrow as pa
import pyarrow.parquet
import pytest

READ_UNDER_A_CAP = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.tables.reading import read_table
try:
    read_table(sys.argv[1], Options())
except AdvisorError as error:
    print(error)
"""


def huge_file(path):
    with path.open("wb") as file:
        file.truncate(17 * 2**30)


def gzip_of_one_row_repeated(path):
    path.write_bytes(gzip.compress(b"0,0\n" * 2**20) * 2000)


def endless_line(path):
    path.write_bytes(gzip.compress(b"0," * 2**19) * 100)


def too_many_columns(path):
    path.write_bytes((b"0," * 1_000_000 + b"0\n") * 3)


def too_many_cells_in_text(path):
    path.write_bytes(b"".join(b"c%d," % n for n in range(999)) + b"y\n" + (b"1," * 999 + b"1\n") * 200 + b"1\n" * 10**6)


def too_many_cells_in_parquet(path):
    zeros = pa.nulls(10**7, pa.float64())
    with pyarrow.parquet.ParquetWriter(path, pa.schema((f"c{n}", zeros.type) for n in range(101))) as writer:
        writer.write_table(pa.table([zeros] * 101, schema=writer.schema))


def too_many_cells_in_json(path):
    path.write_text("".join(f'{{"key{number}": 1}}\n' for number in range(40_000)))


def stray_cell_in_a_workbook(path):
    book = openpyxl.Workbook()
    book.active["A1"] = book.active["XFD1048576"] = 1
    book.save(path)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
@pytest.mark.parametrize(
    ("write", "message"),
    [
        (huge_file, "limit of 16 GiB"),
        (gzip_of_one_row_repeated, "limit of 500 times its size"),
        (endless_line, "line longer than the limit"),
        (too_many_columns, "1,000,001 columns"),
        (too_many_cells_in_text, "limit of 1,000,000,000 cells"),
        (too_many_cells_in_parquet, "limit of 1,000,000,000 cells"),
        (too_many_cells_in_json, "limit of 1,000,000,000 cells"),
        (stray_cell_in_a_workbook, "row 1,048,576 and column 16,384"),
    ],
)
def test_past_a_limit_comes_a_refusal(tmp_path, write, message):
    write(path := tmp_path / "table")
    done = subprocess.run([sys.executable, "-c", READ_UNDER_A_CAP, path], capture_output=True, text=True, check=False)
    path.unlink()
    assert message in done.stdout, done.stderr


def test_a_wide_table_is_within_the_limits(read):
    names = ",".join(f"gene{number}" for number in range(50_001))
    frame = read(names + "\n" + "".join(",".join([f"{row}.5"] * 50_001) + "\n" for row in range(3))).frame
    assert frame.shape == (3, 50_001)
    assert frame["gene50000"].tolist() == [0.5, 1.5, 2.5]
