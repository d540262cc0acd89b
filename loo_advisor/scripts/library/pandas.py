"""Making, reading and writing tables with pandas and Polars."""

from loo_advisor.scripts.combine import as_data
from loo_advisor.scripts.context import Call
from loo_advisor.scripts.data import Data, Marks, TableView, Value
from loo_advisor.scripts.library.registry import handles, handles_method
from loo_advisor.scripts.marks import Learned, Ordered, ScoreStage, Varies
from loo_advisor.scripts.operations import arrays, files, indexing, labels, scores, series, stacking, statistics
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.rows import Blank
from loo_advisor.scripts.values import Items, all_marks, constant, is_constant, is_given, only, ratings, strings

_READERS = "read_csv read_table read_excel read_parquet read_feather"
_OPTION_OF_ARGUMENT = {
    "sep": "sep",
    "delimiter": "sep",
    "separator": "sep",
    "encoding": "encoding",
    "decimal": "decimal",
}
_HARMLESS = words(
    "filepath_or_buffer io path source parse_dates dtype low_memory engine thousands memory_map "
    "skipinitialspace dayfirst date_format usecols columns index_col na_values sheet_name try_parse_dates "
    "names delim_whitespace"
)
"""Arguments that leave the rows and the columns as the file has them."""

handles("pandas polars", "concat")(stacking.stack)


@handles("pandas polars", "DataFrame Series")
def _construct(call: Call) -> Value | None:
    if not call.arg(0, "data"):
        return Data(sources=frozenset([Blank()]), marks=frozenset(only(Varies, call.marks)))
    result = arrays.on_first_argument(call)
    is_frame = isinstance(result, Data) and result.table and result.table.is_frame
    if call.name == "Series" and isinstance(result, Data) and result.has_rows:
        result.table = (result.table or TableView())._replace(is_frame=False)
    if call.name == "DataFrame" and isinstance(result, Data) and result.has_rows:
        result.table = (result.table or TableView())._replace(is_frame=True)
        if isinstance(records := call.arg(0, "data"), Items) and records.across:
            result.marks |= series.pooled(call.context, (), call.context.loops, records)
        if names := call.arg(None, "columns"):
            result.table = result.table._replace(all_columns=False)
            if is_frame:  # the names pick its columns
                result.marks |= statistics.picked(call.context, ratings(all_marks(names)))
    return result


@handles("pandas", "crosstab")
def _crosstab(call: Call) -> Value:
    """Counts of one column by another, which may be the target. With its predictions, they are a confusion matrix."""
    if len(call.args) > 1 and scores.pairs_with_target(*map(as_data, call.args[:2])):
        return scores.score(call.context, None, call.args[:2])
    rating = statistics.rating(call.context, "crosstab", call.args[:2])
    return rating.but(marks=rating.marks | labels.from_pairs(call.context, "crosstab()", call.args))


@handles("pandas", "to_pickle")
def _pickle(call: Call) -> Value | None:
    return files.save(call.context, call.arg(1, "filepath_or_buffer"), call.arg(0, "obj") or Data())


@handles("pandas polars", "*")
def _function(call: Call) -> Value | None:
    if not call.name.startswith("read_"):
        return arrays.on_first_argument(call)
    path = call.arg(0, "filepath_or_buffer", "io", "path", "source")
    table = _table_read(call, files.known_ending(path))
    saved = files.loaded(call.context, path)
    if isinstance(saved, Data) and saved.has_rows and "sheet_name" not in call.kwargs:
        columns = {name: own for name, own in saved.columns.items() if _bears_on_scores(own)}
        if columns or _bears_on_scores(saved.marks) or any(split.declared for split, _ in folds_in(saved)):
            table = table._replace(removed=saved.table.removed if saved.table else ())
            return saved.but(table=table, kind="rows", column=None, columns=columns)
    is_rating = isinstance(saved, Data) and not saved.has_rows and ratings(all_marks(saved))
    if saved and (is_rating or (call.name == "read_pickle" and not isinstance(saved, Data))):
        return saved
    data = Data(sources=frozenset([files.source_of(call, path)]), table=table, marks=call.marks)
    index = call.arg(None, "index_col")
    if header := call.arg(None, "names"):
        data = indexing.named_in_order(data, header)
    is_series = series.names_time(index) or (is_given(index) and is_constant(call.arg(None, "parse_dates"), True))
    return series.indexed_by_time(call.context, data, "A time index") if is_series else data


def _bears_on_scores(marks: Marks) -> bool:
    return any(isinstance(mark, Learned | Ordered | ScoreStage) for mark in marks)


def _table_read(call: Call, path: str | None) -> TableView:
    given = {name for name, value in call.kwargs.items() if not (name == "header" and is_constant(value, 0, None))}
    is_plain = len(call.args) <= 1 and given <= _HARMLESS | {*_OPTION_OF_ARGUMENT}
    sheet = call.arg(None, "sheet_name")
    if not is_plain or call.name not in _READERS.split() or (sheet and not constant(sheet, str)):
        picks_columns = not call.kwargs.keys().isdisjoint({"usecols", "columns", "index_col", "**"})
        return TableView(all_columns=call.name in _READERS.split() and not picks_columns)
    first_sheet = "1" if call.name == "read_excel" else None
    reading: dict[str, object] = {
        "sheet": constant(sheet, str) or first_sheet,
        "na": strings(call.arg(None, "na_values")),
    }
    for argument, option in _OPTION_OF_ARGUMENT.items():
        text = constant(call.arg(None, argument), str)
        if text and (option == "encoding" or len(text) == 1):
            reading[option] = text
    chosen, index = call.arg(None, "usecols", "columns"), call.arg(None, "index_col")
    return TableView(
        path if path and "://" not in path else None,
        tuple(reading.items()),
        strings(chosen),
        strings(index) or (),
        inputs_known=all(value is None or strings(value) for value in (chosen, index)),
        all_columns=True,
    )


@handles_method("to_csv to_excel to_json to_parquet to_pickle to_feather to_latex")
def _write(call: Call, table: Value) -> Value | None:
    return files.save(call.context, call.arg(0, "path_or_buf", "path"), table) if isinstance(table, Data) else None
