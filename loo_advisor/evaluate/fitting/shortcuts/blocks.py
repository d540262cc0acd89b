"""Reads the columns that pass through one chain of steps: an imputer, an encoder and a scaler, each optional."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import issparse
from sklearn.base import clone

from loo_advisor.evaluate.arrays import Floats, Mask, Rows
from loo_advisor.evaluate.fitting.refit import copy_of
from loo_advisor.evaluate.fitting.shortcuts.protocol import Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import (
    RANGE_SCALERS,
    ROW_BY_ROW,
    TRANSFORMERS,
    class_name,
    require_understood,
)

_ORDER = ("SimpleImputer", "OneHotEncoder", "StandardScaler")


@dataclass
class Category:
    codes: Rows
    """Each row's place among the sorted levels."""
    levels: int
    dropped: int
    """How many leading levels get no column."""
    ignores_unknown: bool
    """A level that a fold does not train on merely leaves a column of zeros."""


@dataclass
class ColumnBlock:
    numbers: Any = None
    """A float array or sparse matrix, unless the block holds categories. NaN stands where `fill` applies."""
    sums: Any = None
    """Of each column of `numbers`."""
    categories: list[Category] = field(default_factory=list)
    fill: str | None = None
    """`mean` or `median`, if values are missing."""
    modes: list[Rows] = field(default_factory=list)
    """The codes (-1 if missing) of each column whose gaps were filled with its most frequent value."""
    observed: list[Rows] = field(default_factory=list)
    """Sets of rows, marked by 1, of which a fold must train on one: those with a column's least or greatest value, or
    with a value of their own in a column that was filled with a constant."""
    scaled: bool = False
    centred: bool = False
    sparse: bool = False

    @property
    def width(self) -> int:
        if self.categories:
            return sum(category.levels - category.dropped for category in self.categories)
        return int(self.numbers.shape[1])

    def dense(self) -> Floats:
        if not self.categories:
            return np.asarray(self.numbers.toarray() if issparse(self.numbers) else self.numbers)
        indicators = [one.codes[:, None] == np.arange(one.dropped, one.levels) for one in self.categories]
        return np.hstack(indicators, dtype=np.float64)


def read_block(data: Any, steps: list[Any]) -> ColumnBlock:
    data, steps, extremes = _after_fixed_steps(data, steps)
    for step in steps:
        require_understood(step, TRANSFORMERS)
    names = [class_name(step) for step in steps]
    if names != [name for name in _ORDER if name in names]:
        raise Unsuitable("the preprocessing is not in the order impute, encode, scale")
    imputer, encoder, scaler = (dict(zip(names, steps, strict=True)).get(name) for name in _ORDER)
    block = ColumnBlock(
        observed=extremes,
        scaled=bool(scaler and scaler.with_std),
        centred=bool(scaler and scaler.with_mean),
        sparse=bool(encoder.sparse_output) if encoder else issparse(data),
    )
    if issparse(data) and (imputer or encoder):
        raise Unsuitable("no shortcut imputes or encodes a sparse matrix")
    averages = _averages(imputer)
    if imputer and not averages:
        data = _fill_with_one_value(data, imputer, block)
    if averages or not encoder:
        block.numbers = data = as_floats(data)
        with np.errstate(all="ignore"):
            block.sums = np.ones(data.shape[0]) @ data
        if not np.isfinite(block.sums).all() and _has_gaps(data):
            if not imputer or encoder:
                raise Unsuitable("the inputs have missing values that no shortcut can fill")
            block.fill = imputer.strategy
    if encoder:
        block.categories = [_category(column, encoder) for _, column in pd.DataFrame(data).items()]
    return block


def _after_fixed_steps(data: Any, steps: list[Any]) -> tuple[Any, list[Any], list[Rows]]:
    """The data after the leading steps that are the same in most folds, the other steps, and the extremes they need."""
    names = [class_name(step) for step in steps]
    extremes: dict[bytes, Mask] = {}
    if len(steps) > 1 and names[0] == "SimpleImputer" and names[1] in RANGE_SCALERS and _averages(steps[0]):
        steps = [steps[1], steps[0], *steps[2:]]  # an average lies within the range, and is scaled as the others are
    while steps and class_name(steps[0]) in RANGE_SCALERS | ROW_BY_ROW:
        step, *steps = steps
        require_understood(step, RANGE_SCALERS | ROW_BY_ROW)
        if issparse(data) or not isinstance(getattr(step, "func", None), np.ufunc | None):
            raise Unsuitable(f"there is no shortcut through this {class_name(step)}")
        numbers = as_floats(data)
        if class_name(step) in RANGE_SCALERS:
            marks = np.hstack([numbers == np.fmin.reduce(numbers), numbers == np.fmax.reduce(numbers)]).T
            extremes |= {mark.tobytes(): mark for mark in marks}
        try:
            data = clone(step).fit_transform(copy_of(data))
        except (TypeError, ValueError) as error:
            raise Unsuitable(f"{class_name(step)} does not accept these inputs") from error
    return data, steps, [mark.astype(np.intp) for mark in extremes.values()]


def _averages(imputer: Any) -> bool:
    return imputer is not None and imputer.strategy in ("mean", "median")


def as_floats(data: Any) -> Any:
    dtypes = list(data.dtypes) if isinstance(data, pd.DataFrame) else [data.dtype]
    plain = {getattr(dtype, "numpy_dtype", dtype) for dtype in dtypes}
    if not all(isinstance(dtype, np.dtype) and dtype.kind in "biufO" for dtype in plain):
        raise Unsuitable("some values are not numbers")
    common = np.result_type(*plain)
    if common.kind == "f" and common != np.float64:
        raise Unsuitable(f"scikit-learn would round to {common}; convert the data to float64")
    try:
        if isinstance(data, pd.DataFrame):
            return data.to_numpy(dtype=np.float64)
        return data.astype(np.float64, copy=False)
    except (TypeError, ValueError) as error:
        raise Unsuitable("some values are not numbers") from error


def _has_gaps(numbers: Any) -> bool:
    if issparse(numbers) or np.isinf(numbers).any():
        raise Unsuitable("some inputs are not finite")
    if np.isnan(numbers).all(axis=0).any():
        raise Unsuitable("an input has no values at all")
    return bool(np.isnan(numbers).any())


def _fill_with_one_value(data: Any, imputer: Any, block: ColumnBlock) -> Any:
    for _, column in pd.DataFrame(data).items():
        codes = _codes(column)[0]
        if (codes < 0).all() or _missing_types(column) - {float}:
            raise Unsuitable("an input is empty, or marks missing values with something other than NaN")
        if (codes < 0).any() and imputer.strategy == "constant":
            block.observed.append((codes >= 0).astype(np.intp))
        elif (codes < 0).any():
            block.modes.append(codes)
    try:
        return np.asarray(clone(imputer).fit_transform(copy_of(data)))
    except (TypeError, ValueError) as error:
        raise Unsuitable("SimpleImputer does not accept these inputs") from error


def _category(column: "pd.Series[Any]", encoder: Any) -> Category:
    codes, levels = _codes(column)
    if (codes < 0).any():
        if _missing_types(column) not in ({float}, {type(None)}):
            raise Unsuitable("a category marks missing values with something other than NaN")
        codes, levels = np.where(codes < 0, levels, codes), levels + 1
    dropped = encoder.drop == "first" or (encoder.drop == "if_binary" and levels == 2)
    return Category(codes, levels, int(dropped), encoder.handle_unknown == "ignore" and encoder.drop is None)


def _codes(column: "pd.Series[Any]") -> tuple[Rows, int]:
    """Codes in the order of the sorted values, whatever order a pandas category has; and how many there are."""
    try:
        codes, levels = pd.factorize(column)
        ranks = np.argsort(np.argsort(np.asarray(levels)))
    except TypeError as error:
        raise Unsuitable("a category mixes text with other values") from error
    return np.append(ranks, -1)[codes], len(levels)


def _missing_types(column: "pd.Series[Any]") -> set[type]:
    return {float if isinstance(value, float) else type(value) for value in column[column.isna()].tolist()}
