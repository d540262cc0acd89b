"""Output files: refused before the work if they cannot be written, then written whole or not at all."""

import os
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loo_advisor.core.errors import AdvisorError

if TYPE_CHECKING:
    import pandas as pd

_FORMULA, _HARMLESS = r"\s*[=+\-@]|[\t\r]", r"[+-]?[\d.]*"
"""What a spreadsheet would evaluate. A bare sign or a signed number is harmless, and may be a class label."""


def require_writable(outputs: Iterable[Path | None], inputs: Iterable[Path | str | None]) -> None:
    taken = {Path("/dev/stdin" if each == "-" else each).resolve(): "an input" for each in inputs if each}
    for path in filter(None, outputs):
        if path.name == "-" or path.suffix.lower() in (".xlsx", ".xls", ".ods"):
            raise AdvisorError(f"{path} cannot be written: name a file, such as a .csv or .parquet for a table.")
        target = path.resolve()
        for other, role in taken.items():
            if other == target or (other.exists() and target.exists() and other.samefile(target)):
                raise AdvisorError(f"{path} is {role} of this command, and would be overwritten. Choose another name.")
        if target.exists() and not (target.is_file() and os.access(target, os.W_OK)):
            raise AdvisorError(f"{path} cannot be written: it is not a regular, writable file.")
        with _naming(path), tempfile.TemporaryFile(dir=target.parent):
            taken[target] = "another output"


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise AdvisorError(f"{path} cannot be written: {error.strerror}.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch path that takes the place of `path` once the block has succeeded."""
    target = path.resolve()
    with _naming(path), tempfile.TemporaryDirectory(dir=target.parent, prefix=".loo-advisor-") as folder:
        scratch = Path(folder, target.name)
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def write_table(path: Path, table: "pd.DataFrame") -> None:
    """CSV, unless the name says Parquet or tabs. A name ending in .gz is compressed."""
    with replacing(path) as scratch:
        if path.suffix.lower() == ".parquet":
            table.to_parquet(scratch, index=False)
            return
        import pyarrow
        from pyarrow import csv  # ten times as fast as pandas' writer

        columns = [each if each.dtype.kind in "iuf" else _as_text(each.astype("str")) for _, each in table.items()]
        cells = pyarrow.table([pyarrow.array(each) for each in columns], names=list(_as_text(table.columns)))
        with pyarrow.output_stream(scratch) as file:
            csv.write_csv(cells, file, csv.WriteOptions(delimiter="\t" if ".tsv" in path.suffixes else ","))


def _as_text(cells: Any) -> Any:
    return cells.where(~cells.str.match(_FORMULA) | cells.str.fullmatch(_HARMLESS), "'" + cells)


def write_model(path: Path, model: Any) -> None:
    import cloudpickle

    with replacing(path) as scratch, scratch.open("wb") as file:
        try:
            cloudpickle.dump(model, file)
        except (TypeError, cloudpickle.pickle.PicklingError) as error:
            raise AdvisorError(f"The final model cannot be saved: {error}") from error
