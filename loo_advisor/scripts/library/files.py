"""Paths, and the tables that are read from them."""

import posixpath

from loo_advisor.scripts.context import Call
from loo_advisor.scripts.library.catalog import words
from loo_advisor.scripts.values import Const, Data, Table, Value, constant, strings

READERS = words("read_csv read_table read_excel read_parquet read_feather")
_OPTION_OF_ARGUMENT = {
    "sep": "sep",
    "delimiter": "sep",
    "separator": "sep",
    "encoding": "encoding",
    "decimal": "decimal",
}
_HARMLESS = words(
    "filepath_or_buffer io path source parse_dates dtype low_memory engine thousands memory_map "
    "skipinitialspace dayfirst date_format usecols columns index_col na_values sheet_name try_parse_dates"
)
"""Arguments that leave the rows and the column names as the file has them."""
_LONGEST_PATH = 4_096


def read_table(call: Call) -> Data:
    path = constant(call.arg(0, "filepath_or_buffer", "io", "path", "source"), str)
    marks = call.marks
    is_plain = call.name in READERS and len(call.args) <= 1 and call.kwargs.keys() <= _HARMLESS | {*_OPTION_OF_ARGUMENT}
    sheet = call.arg(None, "sheet_name")
    if not path or "://" in path or not is_plain or (sheet and not constant(sheet, str)):
        return Data(table=Table(), marks=marks)
    reading: dict[str, object] = {"sheet": constant(sheet, str), "na": strings(call.arg(None, "na_values"))}
    for argument, option in _OPTION_OF_ARGUMENT.items():
        text = constant(call.arg(None, argument), str)
        if text and (option == "encoding" or len(text) == 1):
            reading[option] = text
    chosen, index = call.arg(None, "usecols", "columns"), call.arg(None, "index_col")
    is_known = all(value is None or strings(value) for value in (chosen, index))
    table = Table(path, tuple(reading.items()), strings(chosen), strings(index) or (), inputs_known=is_known)
    return Data(table=table, marks=marks)


def join(*parts: Value) -> Const | None:
    texts = [constant(part, str) for part in parts]
    if not texts or None in texts or sum(len(text or "") for text in texts) > _LONGEST_PATH:
        return None
    return Const(posixpath.join(*(text or "" for text in texts)))


def parent(path: str, levels: int = 1) -> Const:
    return Const(posixpath.normpath(posixpath.join(path, *[".."] * levels)))


def path_function(call: Call) -> Value | None:
    """`Path(...)` and the functions of `os.path`, on literal paths."""
    if call.name in ("Path", "PurePath", "join", "abspath", "realpath", "normpath", "fspath"):
        return join(*call.args)
    if call.name in ("cwd", "getcwd"):
        return Const(".")
    path = constant(call.arg(0), str)
    return parent(path) if path and call.name == "dirname" else None


def path_method(call: Call, path: str) -> Value | None:
    if call.name in ("resolve", "absolute", "as_posix"):
        return Const(path)
    if call.name == "joinpath":
        return join(Const(path), *call.args)
    return join(parent(path), *call.args) if call.name == "with_name" else None
