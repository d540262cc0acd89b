"""The final model as it is handed over: fit for the user's own table, and loadable without this package."""

import pickle
import warnings
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from operator import methodcaller
from pathlib import Path
from typing import Any

import cloudpickle
import pandas as pd
from pandas.api.types import infer_dtype
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.models import column_types, pls_classifier
from loo_advisor.evaluate.models.preparation import columns_by_kind

for _module in (column_types, pls_classifier):
    cloudpickle.register_pickle_by_value(_module)


@dataclass
class _ByValue:
    """A step that carries its code even through `pickle` or joblib, which would otherwise name this package."""

    step: Callable[[Any], Any]

    def __call__(self, table: Any) -> Any:
        return self.step(table)

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (cloudpickle.dumps(self.step),)


def for_users_table(model: Any, X: Any, table: Any, rows: Rows, missing: Iterable[str]) -> Any:
    """`model`, behind a step that types the columns if pandas may read this table, or a new one, unlike `X`.

    `table` is a path or the data as given, of which `X` holds `rows`. `missing` are the texts that mean a gap.
    """
    if not isinstance(X, pd.DataFrame):
        return model
    theirs = _their_rows(X, table, rows)
    if theirs is None or not _is_same(X, theirs):
        stray = () if theirs is None else _stray_words(X, theirs)
        return _behind(_ByValue(column_types.ColumnTypes(X, _categories(X), missing, stray)), model)
    objects = {name: dtype for name, dtype in X.dtypes.items() if dtype.kind == "O" and dtype.name != "category"}
    if not objects:
        return model
    texts = X[[name for name in objects if infer_dtype(X[name]) == "string"]]
    categories = _categories(texts)
    if len(categories) < texts.shape[1] or any(_may_read_as_number(texts[name]) for name in categories):
        return _behind(_ByValue(column_types.TextTypes(texts, categories, objects)), model)
    return _behind(methodcaller("astype", objects), model)  # this needs no code of ours in the pickle


def _behind(typing: Callable[[Any], Any], model: Any) -> Pipeline:
    steps = model.steps if type(model) is Pipeline else [("model", model)]
    return Pipeline([("column_types", FunctionTransformer(typing)), *steps])


def _categories(X: pd.DataFrame) -> list[Any]:
    named = X.set_axis([str(place) for place in range(X.shape[1])], axis=1)
    kinds = columns_by_kind(named)
    return [X.columns[int(place)] for kind in ("categories", "many_categories") for place in kinds.get(kind, ())]


def _may_read_as_number(texts: "pd.Series[Any]") -> bool:
    """Whether pandas would turn some level into a number or a truth value, in a file with no other kind."""
    levels = texts.dropna().drop_duplicates()
    return bool((pd.to_numeric(levels, errors="coerce").notna() | levels.str.lower().isin(["true", "false"])).any())


def at_threshold(model: Any, X: Any, labels: Any, probability: float, positive: Any) -> Any:
    """The fitted `model`, whose `predict` now gives the positive class from this probability."""
    cut = FixedThresholdClassifier(
        FrozenEstimator(model), threshold=probability, pos_label=positive, response_method="predict_proba"
    )
    return cut.fit(X, labels)


def _their_rows(X: pd.DataFrame, table: Any, rows: Rows) -> pd.DataFrame | None:
    """The cells of `X` as pandas has them, if it can find them."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return _as_pandas_has_it(table)[list(X.columns)].iloc[rows].set_axis(X.index)
    except (LookupError, OSError, ValueError):
        return None


def _is_same(X: pd.DataFrame, theirs: pd.DataFrame) -> bool:
    try:
        with warnings.catch_warnings(action="ignore"):
            pd.testing.assert_frame_equal(theirs, X, check_dtype=False, rtol=1e-12, atol=0)
    except (AssertionError, ValueError):
        return False
    return True


def _stray_words(X: pd.DataFrame, theirs: pd.DataFrame) -> list[str]:
    """The texts among numbers that the run took for gaps."""
    cells = pd.Series([cell for name in X.select_dtypes("number") for cell in theirs[name][X[name].isna()].dropna()])
    return list(cells[pd.to_numeric(cells, errors="coerce").isna()].astype(str).unique())


def _as_pandas_has_it(table: Any) -> pd.DataFrame:
    if not isinstance(table, str | Path):
        return pd.DataFrame(table)
    if not Path(table).is_file():  # a pipe cannot be read again
        raise FileNotFoundError(table)
    return pd.read_parquet(table) if Path(table).suffix == ".parquet" else pd.read_csv(table)
