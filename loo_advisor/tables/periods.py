"""Time that is written as text but is not a date: quarters, weeks, seasons, month names and times of day."""

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.tables.codes import Floats

_MONTH_NAMES = "january february march april may june july august september october november december"
_MONTHS = {
    name[:letters]: number for number, name in enumerate(_MONTH_NAMES.split(), start=1) for letters in (3, 4, None)
}
_PER_YEAR = {"h": 2, "s": 2, "q": 4, "m": 12, "w": 53}

_YEAR = r"(?P<year>1[5-9]\d\d|20\d\d)"
_PART = r"(?P<unit>[hsqmw])[a-z]{0,6} ?(?P<part>\d\d?)"
_MONTH = rf"(?P<month>{'|'.join(_MONTHS)})\.?"
_GAP = r"[-_/:. ]{0,3}"


def _part_of_year(match: re.Match[str]) -> float:
    return int(match["year"]) + (int(match["part"]) - 1) / _PER_YEAR[match["unit"]]


def _month_of_year(match: re.Match[str]) -> float:
    return int(match["year"]) + (_MONTHS[match["month"]] - 1) / 12


_SPELLINGS: dict[str, Callable[[re.Match[str]], float]] = {
    rf"(?:fy)?{_YEAR}{_GAP}{_PART}": _part_of_year,
    rf"{_PART}{_GAP}{_YEAR}": _part_of_year,
    rf"{_YEAR}{_GAP}{_MONTH}": _month_of_year,
    rf"{_MONTH}{_GAP}{_YEAR}": _month_of_year,
    rf"{_YEAR}[-/](?P<part>0?[1-9]|1[0-2])": lambda match: int(match["year"]) + (int(match["part"]) - 1) / 12,
    rf"(?:fy|y|yr|year)?{_GAP}{_YEAR}(?:[-/–](?:\d\d)?\d\d)?": lambda match: int(match["year"]),
    _MONTH: lambda match: _MONTHS[match["month"]],
    r"q([1-4])": lambda match: int(match[1]),
    r"(\d\d?)[:.](\d\d)(?:[:.](\d\d))?": lambda match: (
        (int(match[1]) + int(match[2]) / 60 + int(match[3] or 0) / 3600) / 24
    ),
}


def period_values(column: "pd.Series[Any]") -> Floats | None:
    """Each row's period as a number, if one spelling fits the whole column.

    Periods with a year come out in years, lone months and quarters as their number, and times of day in days.
    """
    if (first := column.first_valid_index()) is None:
        return None
    opening = str(column.loc[first]).strip().lower()
    for spelling, value in _SPELLINGS.items():
        if not re.fullmatch(spelling, opening):
            continue
        codes, labels = pd.factorize(column)
        matches = [match for label in labels.tolist() if (match := re.fullmatch(spelling, str(label).strip().lower()))]
        if len(matches) == len(labels):
            return np.array([*map(value, matches), np.nan])[codes]
    return None
