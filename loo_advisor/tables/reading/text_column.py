"""Decides what a column of text holds, from its distinct values."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from loo_advisor.concepts.names import names_an_id
from loo_advisor.core.options import Options
from loo_advisor.core.words import counted
from loo_advisor.tables.columns import role_of
from loo_advisor.tables.reading.cells import (
    BLANKS,
    DECIMAL_MARKS,
    MISSING_WORDS,
    PLACEHOLDERS,
    Cells,
    DecimalMark,
    Mask,
    quoted,
)
from loo_advisor.tables.reading.dates import are_month_starts
from loo_advisor.tables.reading.numbers import EXACT_IN_A_FLOAT, matching, mixed_units, parse_numbers
from loo_advisor.tables.reading.times import read_clocks, read_timestamps
from loo_advisor.tables.table import TEXT

_PROBED_VALUES = 64
"""A reading is tried on this many distinct values before it is tried on all."""
_LONG = 20_000
"""Rows enough to tell whether a column repeats itself."""
_MOST_TYPOS = 5
"""More distinct words than this among whole numbers make the column codes, such as invoices 5363 and C5364."""
_FEW_LEVELS = 12
"""Up to this many values, a column loses little by being categories."""
_MOST_LEVELS = 30
_FEWEST_HUNDREDS = 3
"""One or two bare hundreds among fractions may be a cap or a code for missing."""
_COMMON_SHARE = 0.02
"""Among a few whole numbers, a word in this share of the rows is a level, as in 0, 1, 2, 3+."""
_CALENDAR_PART = re.compile(r"(?<![a-z])(month|mon?|mm|day|dd|hour|hr|hh|minute|min|week|wk|year|yr|yy)(?![a-z])", re.I)
_MEASUREMENT = re.compile(r"[-+]?\d[\d.,]*\s?(?P<unit>[^\d\s.,+-][^\d\s]{0,9})")
_PADDING = " \t\r\n\0\xa0\u200b\ufeff"


@dataclass(frozen=True)
class Typed:
    values: Any
    """A numpy array, or a pandas array of text."""
    doubt: str | None = None
    notice: str | None = None
    """Beside a doubt, it lets the column be an input all the same."""
    missing_word: str | None = None
    """NA among words, or None among numbers."""


class TextColumn:
    def __init__(self, name: str, cells: Cells, options: Options, *, words_may_be_missing: bool = False) -> None:
        """NA among words is a category where the format has a missing value of its own."""
        self.name = name
        self.role = role_of(name, options)
        self._options = options
        self._words_may_be_missing = words_may_be_missing
        self._codes, texts = _distinct(pa.chunked_array(cells.fill_null("") if cells.null_count else cells))
        self._texts = pc.utf8_trim(texts, _PADDING)
        self._markers = [*BLANKS, *(marker.strip() for marker in options.na)]

    @cached_property
    def _blank(self) -> Mask:
        return _among(self._texts, self._markers)

    @cached_property
    def _filled(self) -> Mask:
        return self._are_values(self._texts)

    @cached_property
    def _values(self) -> Cells:
        """The distinct values that numbers, dates or booleans would have to account for."""
        return self._texts.filter(self._filled)

    @cached_property
    def _probe(self) -> Cells:
        """The first values, which include the common ones, and others from all over the column."""
        if len(self._texts) <= _PROBED_VALUES:
            return self._values
        half = _PROBED_VALUES // 2
        texts = self._texts.take(np.r_[:half, np.linspace(half, len(self._texts) - 1, half).astype(int)])
        values = texts.filter(self._are_values(texts))
        return values if len(values) else self._values

    def _probe_then_values(self) -> Iterator[Cells]:
        yield self._probe
        yield self._values

    def _are_values(self, texts: Cells) -> Mask:
        return ~(_among(texts, self._markers) | _among(pc.ascii_lower(texts), PLACEHOLDERS))

    @cached_property
    def _has_digits(self) -> bool:
        return bool(re.search(r"\d", "".join(self._probe.to_pylist())))

    @cached_property
    def _row_counts(self) -> NDArray[np.intp]:
        return np.bincount(self._codes, minlength=len(self._texts)).compress(self._filled)

    @cached_property
    def _numbers(self) -> dict[DecimalMark, NDArray[np.float64]]:
        """The values under each decimal mark that reads most rows, and no fewer than the other mark."""
        if not self._has_digits:
            return {}
        probed = {mark: parse_numbers(self._probe, mark) for mark in DECIMAL_MARKS}
        marks = [mark for mark, values in probed.items() if not np.isnan(values).all()]
        if not marks:
            return {}
        readings = {
            mark: probed[mark] if self._probe is self._values else parse_numbers(self._values, mark)
            for mark in (marks if matching(self._values, "[.,]").any() else marks[:1])
        }
        rows = {mark: self._row_counts[~np.isnan(values)].sum() for mark, values in readings.items()}
        needed = max([self._row_counts.sum() // 2 + 1, *rows.values()])
        return {mark: values for mark, values in readings.items() if rows[mark] >= needed}

    def decimal_mark(self) -> DecimalMark | None:
        """The mark that these cells prove."""
        if len(self._numbers) != 1 or not matching(self._values, r"\d[.,]\d").any():
            return None
        [(mark, values)] = self._numbers.items()
        return None if np.isnan(values).any() else mark

    def typed(self, decimal: DecimalMark | None, usual_decimal: DecimalMark | None) -> Typed:
        """`usual_decimal` may be assumed of a column that shows no other mark."""
        if not len(self._probe):
            only_gaps = self._blank | _among(self._texts, MISSING_WORDS)
            return Typed(np.full(len(self._codes), np.nan)) if only_gaps.all() else self.as_text()
        typed = self._as_booleans() or self._as_formatted_dates() or self._as_numbers(decimal, usual_decimal)
        typed = typed or self._as_moments() or self._as_measurements(decimal, usual_decimal)
        if typed is None or (typed.doubt and self.role == "group"):
            return self.as_text()
        if not isinstance(typed.values, np.ndarray):
            return typed
        words = self._texts.filter(~self._filled & ~self._blank).unique().to_pylist()
        return replace(typed, missing_word=next((word for word in words if word not in MISSING_WORDS), None))

    def as_text(self, notice: str | None = None) -> Typed:
        missing, word = self._blank, None
        words = _among(self._texts, MISSING_WORDS) & ~missing
        if self._words_may_be_missing and words.any():
            if self._uses_na_as_a_code():
                words &= ~_among(self._texts, ["NA"])
                notice = f"NA in {quoted(self.name)} was kept as a code like the others; --na NA makes it missing."
            missing = missing | words
            word = self._texts[int(words.argmax())].as_py() if words.any() else None
        texts = pc.if_else(missing, None, self._texts) if missing.any() else self._texts
        if not pc.all(pc.string_is_ascii(texts)).as_py():
            texts = pa.array([text and normalize("NFC", text) for text in texts.to_pylist()], texts.type)
        by_row = texts if len(texts) == len(self._codes) else texts.take(self._codes)
        return Typed(pd.array(by_row, dtype=TEXT), notice=notice, missing_word=word)

    def _uses_na_as_a_code(self) -> bool:
        """Namibia, North America or sodium: among other two-letter codes, or where empty cells mark the gaps."""
        if not (_among(self._texts, ["NA"]) & ~self._blank).any():
            return False
        codes = matching(self._values, "^(?:[A-Z][A-Za-z]|EMEA|APAC|LATAM)$") & ~matching(self._values, "^N[Oo]$")
        gaps_are_empty = self.role == "other" and _among(self._texts, [""]).any()
        fewest = 1 if self.role == "target" and len(codes) == 1 else 2  # else it would have one class
        return bool(codes.sum() >= max(fewest, len(codes) / 2) or gaps_are_empty)

    def _as_booleans(self) -> Typed | None:
        words = ("true", "false")
        if not all(_among(pc.ascii_lower(texts), words).all() for texts in self._probe_then_values()):
            return None
        truth = np.asarray(pc.equal(pc.ascii_lower(self._values), "true"))
        return Typed(truth[self._codes] if self._filled.all() else self._by_row(truth.astype(float)))

    def _as_formatted_dates(self) -> Typed | None:
        """Dates that would pass for numbers, if the user's format fits all of their time column."""
        date_format = self._options.date_format
        if not date_format or self.role != "time":
            return None
        moments = read_timestamps(self._values, date_format).get(date_format)
        return None if moments is None or np.isnat(moments).any() else Typed(self._by_row(moments))

    def _as_numbers(self, decimal: DecimalMark | None, usual_decimal: DecimalMark | None) -> Typed | None:
        if not self._numbers:
            return None
        grouped = None if self._options.decimal else self._mark_beside_thousands()
        mark = grouped or (decimal if decimal in self._numbers else next(iter(self._numbers)))
        values = self._numbers[mark]
        odd = np.isnan(values)
        whole = matching(self._values, r"^[-+]?\d+$")
        if len(values) <= _MOST_LEVELS and matching(self._values, r"^\d\d?[-+]?$").all():
            odd = ~whole  # 2- is a grade here, not a negative number
        if (whole | odd).all() and (self._are_codes(values, whole) or (odd & ~np.isnan(values)).any()):
            notice = f"{quoted(self.name)} was read as text, as it mixes numbers with {self._cell(odd)}."
            return self.as_text(notice if odd.any() else None)
        if odd.any():
            return self._with_odd_cells(values, "numbers", odd)
        if (others := mixed_units(self._values, values)).any():
            fault = f"{quoted(self.name)} changes its unit at {self._cell(others)}."
            notice = f"{fault} Cells in other units than the first were read as missing."
            return Typed(self._by_row(np.where(others, np.nan, values)), f"{fault} Use one unit.", notice)
        if mark != decimal and not grouped and (undecided := self._with_undecided_mark(usual_decimal)):
            return undecided
        are_integers = self._filled.all() and (values == np.trunc(values)).all() and np.isfinite(values).all()
        if are_integers and abs(values).max() < EXACT_IN_A_FLOAT and (whole.all() or not self._shows(mark)):
            return Typed(values.astype(np.int64)[self._codes])
        return Typed(self._by_row(values))

    def _mark_beside_thousands(self) -> DecimalMark | None:
        """The decimal mark that 1.250 beside 850 implies: whatever writes 1.250 as a fraction writes 850.000."""
        if len(self._numbers) < 2 or (self._shows(".") and self._shows(",")):
            return None
        bare = abs(self._numbers["."][self._numbers["."] == self._numbers[","]])
        if len(bare) == len(self._values) or (bare >= 1000).any() or len(set(bare[bare >= 100])) < _FEWEST_HUNDREDS:
            return None
        return "," if self._shows(".") else "."

    def _shows(self, mark: DecimalMark) -> bool:
        return bool(pc.any(pc.match_substring(self._values, mark)).as_py())

    def _are_codes(self, values: NDArray[np.float64], whole: Mask) -> bool:
        if (abs(values[whole]) >= EXACT_IN_A_FLOAT).any():
            return True
        if matching(self._values, r"^0\d+$").any():
            return not (_CALENDAR_PART.search(self.name) and whole.all() and values.max() < 100)
        counts = self._row_counts
        common = counts[~whole] >= max(2, _COMMON_SHARE * counts.sum())
        are_levels = not whole.all() and len(values) <= _MOST_LEVELS and common.all()
        words = self._values.filter(~whole & matching(self._values, "^[^<>≤≥]"))  # <5 is a measurement
        if are_levels or len(words) > _MOST_TYPOS:
            return True
        # Text serves an input with a few levels or with IDs such as 103b as well as numbers would, but not a target.
        are_harmless = len(values) <= _FEW_LEVELS or matching(words, r"^(\d+[A-Za-z]|[A-Za-z]\d+)$").all()
        return bool(len(words) and (are_harmless or names_an_id(self.name)) and self.role != "target")

    def _with_undecided_mark(self, usual_decimal: DecimalMark | None) -> Typed | None:
        if len(self._numbers) < 2 or (usual_decimal == "." and not self._shows(",")):
            return None
        values = self._numbers["."]
        differ = values != self._numbers[","]
        # Beside bare hundreds, 1,234 is a larger count rather than a much smaller fraction.
        has_hundreds = not self._shows(".") and (abs(values[~differ]) >= 100).any()
        if not differ.any() or (usual_decimal == "." and has_hundreds):
            return None
        doubt = (
            f"In {quoted(self.name)}, {self._cell(differ)} could be a fraction or a number of thousands. "
            "Give the decimal mark with --decimal . or --decimal ,"
        )
        is_only_scale = not values[~differ].any() and self._shows(".") != self._shows(",")
        notice = f"{quoted(self.name)} was read with a decimal point; --decimal , changes only its scale."
        return Typed(self._by_row(values), doubt, notice if is_only_scale else None)

    def _as_measurements(self, decimal: DecimalMark | None, usual_decimal: DecimalMark | None) -> Typed | None:
        """Numbers that all end in one unit, as 72kg and 80.5 kg do. A few such values serve as well as levels."""
        if self.role in ("group", "time") or len(self._texts) <= _FEW_LEVELS:
            return None
        if not (match := _MEASUREMENT.fullmatch(self._probe[0].as_py())):
            return None
        unit = match["unit"]
        if not all(pc.all(pc.ends_with(texts, unit)).as_py() for texts in self._probe_then_values()):
            return None
        bare = pc.if_else(self._filled, pc.utf8_slice_codeunits(self._texts, 0, -len(unit)), self._texts)
        numbers = TextColumn(self.name, bare.take(self._codes), self._options)
        typed = numbers._as_numbers(decimal, usual_decimal)
        if typed is None or typed.doubt or not isinstance(typed.values, np.ndarray):
            return None
        return replace(typed, notice=f"{quoted(self.name)} was read as numbers of {quoted(unit)}.")

    def _as_moments(self) -> Typed | None:
        if not self._has_digits:
            return None
        date_format = self._options.date_format
        probed = next(iter(read_timestamps(self._probe, date_format).values()))
        dates_missed, clocks_missed = np.isnat(probed).mean(), np.isnat(read_clocks(self._probe)).mean()
        if min(dates_missed, clocks_missed) == 1:
            return None
        if clocks_missed < dates_missed:
            kind, readings = "times of day", {"": read_clocks(self._values)}
        else:
            kind, readings = "dates", read_timestamps(self._values, date_format)
        moments, *rivals = readings.values()
        odd = np.isnat(moments)
        if 2 * self._row_counts[odd].sum() >= self._row_counts.sum():
            return None
        if odd.any():
            return self._with_odd_cells(moments, kind, odd)
        differ = np.any([rival != moments for rival in rivals], axis=0)
        if not differ.any():
            return Typed(self._by_row(moments))
        if are_month_starts(moments):
            notice = f"{quoted(self.name)} was read as the first days of months; --date-format gives another order."
            return Typed(self._by_row(moments), notice=notice)
        choices = " or ".join(f"--date-format {choice}" for choice in readings)
        doubt = f"The order of day and month in {quoted(self.name)} is not clear, as in {self._cell(differ)}."
        is_one_order = all(np.array_equal(rival.argsort(), moments.argsort()) for rival in rivals)
        harmless = f"{doubt} Either puts the rows in the same order." if is_one_order else None
        return Typed(self._by_row(moments), f"{doubt} Give it with {choices}.", harmless)

    def _with_odd_cells(self, values: NDArray[Any], kind: str, odd: Mask) -> Typed:
        rows = counted(int(self._row_counts[odd].sum()), "row")
        fault = f"{quoted(self.name)} holds {kind}, except in {rows}, such as {self._cell(odd)}."
        doubt = f"{fault} Correct that, or make it missing with --na {quoted(self._values[int(odd.argmax())].as_py())}."
        return Typed(self._by_row(values), doubt, f"{fault} Such cells were read as missing.")

    def _cell(self, chosen: Mask) -> str:
        """The first of the chosen values, and where to find it."""
        code = int(np.flatnonzero(self._filled)[chosen.argmax()])
        return f"{quoted(self._texts[code].as_py())} (data row {int((self._codes == code).argmax()) + 1:,})"

    def _by_row(self, values: NDArray[Any]) -> NDArray[Any]:
        spread = np.full(len(self._texts), None, values.dtype)
        spread[self._filled] = values
        return spread.take(self._codes)


def _distinct(cells: Cells) -> tuple[NDArray[Any], Cells]:
    """Each row's code, and the text of each code. A long column that hardly repeats is not worth hashing."""
    if len(cells) > _LONG and len(cells[:_LONG].unique()) > 0.99 * _LONG:
        return np.arange(len(cells)), cells.combine_chunks()
    encoded = cells.dictionary_encode().combine_chunks()
    return np.asarray(encoded.indices), encoded.dictionary


def _among(texts: Cells, wanted: Collection[str]) -> Mask:
    if len(texts) <= _FEW_LEVELS:  # a call to Arrow costs more than this, which tells on wide tables
        return np.array([text in wanted for text in texts.to_pylist()], bool)
    return np.asarray(pc.is_in(texts, pa.array(list(wanted), pa.large_string())))
