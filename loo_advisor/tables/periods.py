"""Text that has an order in time but is no date: month names, and labels such as Q3 or "wave 10"."""

import re
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.tables.codes import Floats

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {name[:size]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for size in (3, 4, None)}
_NUMBERED = re.compile(r"(\D*)(\d+)(\D*)")


def month_numbers(column: "pd.Series[Any]") -> Floats | None:
    codes, labels = pd.factorize(column)
    months = [_MONTHS.get(str(label).strip(" .").lower()) for label in labels[: len(_MONTHS) + 1]]
    return None if None in months or len(months) < len(labels) else np.array([*months, np.nan], dtype=float)[codes]


def label_numbers(column: "pd.Series[Any]") -> Floats | None:
    """The numbers in labels that differ in nothing else, such as "wave 9" and "wave 10"."""
    codes, labels = pd.factorize(column)
    matches = [match for label in labels.tolist() if (match := _NUMBERED.fullmatch(str(label)))]
    if len(matches) < len(labels) or len({(match[1], match[3]) for match in matches}) > 1:
        return None
    return np.array([*(float(match[2]) for match in matches), np.nan])[codes]


def period_numbers(column: "pd.Series[Any]") -> Floats | None:
    months = month_numbers(column)
    return label_numbers(column) if months is None else months
