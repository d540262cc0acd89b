"""How large a table may be. Each limit is checked before the memory that it protects is spent."""

from loo_advisor.core.errors import AdvisorError

MAX_BYTES = 16 * 2**30
"""As stored or unpacked. 10,000,000 × 20 numbers at full precision are 4 GB of text."""
MAX_COLUMNS = 1_000_000
"""The largest methylation arrays have 935,000 probes."""
MAX_CELLS = 10**9
"""8 GB as floats."""
MAX_LINE_BYTES = 64 * 2**20
"""Room for the most columns at any precision."""
MAX_SHEET_CELLS = 10**8
"""A sheet is held as a full rectangle of objects. This is Excel's most rows by 95 columns."""
MAX_EXPANSION = 500
"""Tables of mostly zeros shrink up to about 300 times. Gzip shrinks one repeated byte 1,000 times."""
HARMLESS_BYTES = 256 * 2**20
"""Up to this size, a file may expand by any factor."""

_WAY_OUT = "Save a sample of it, or check the design from counts (--n-rows, --n-features)."


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise AdvisorError(f"It holds more than the limit of {MAX_BYTES // 2**30} GiB. {_WAY_OUT}")


def check_unpacked_size(size: int, packed: int) -> None:
    check_size(size)
    if size > max(HARMLESS_BYTES, MAX_EXPANSION * packed):
        raise AdvisorError(
            f"It unpacks to more than the limit of {MAX_EXPANSION} times its size. "
            "If it is a real table, unpack it first or save it as CSV."
        )


def check_line(length: int) -> None:
    if length > MAX_LINE_BYTES:
        raise AdvisorError(
            f"It has a line longer than the limit of {MAX_LINE_BYTES // 2**20} MiB. Save it with one row a line."
        )


def check_shape(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise AdvisorError(f"It has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. {_WAY_OUT}")
    if rows * columns > MAX_CELLS:
        raise AdvisorError(
            f"Its {rows:,} rows of {columns:,} columns pass the limit of {MAX_CELLS:,} cells. {_WAY_OUT}"
        )


def check_sheet_shape(rows: int, columns: int) -> None:
    if rows * columns > MAX_SHEET_CELLS:
        raise AdvisorError(
            f"A sheet reaches row {rows:,} and column {columns:,}, past the limit of {MAX_SHEET_CELLS:,} cells. "
            "Delete any stray cells far from the table, or save it as CSV."
        )
