"""Chooses the rows and columns on which a candidate entity is judged, so that the work is bounded."""

from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.concepts.names import names_an_entity
from loo_advisor.tables.codes import MISSING, Codes, encode, levels
from loo_advisor.tables.inference.signs import OtherColumns, Repeats, Signs
from loo_advisor.tables.inference.weights import NEARLY_ALL, Evidence, weigh
from loo_advisor.tables.spelling import join_spellings
from loo_advisor.tables.survey import Survey, as_floats
from loo_advisor.tables.target import TargetColumn
from loo_advisor.tables.timeline import Calendar

MOST_COMPARED = 48
"""The first and last columns of a wide table, where people put what they know about a row."""
WELL_SAMPLED = 5
"""With this many sampled rows a value, a random sample shows a column's repeats."""
WINDOW_STARTS = (0.0, 0.25, 0.5, 0.75)


class EntityScorer:
    def __init__(self, survey: Survey, target: TargetColumn | None, calendar: Calendar | None) -> None:
        self.survey, self.target, self.calendar = survey, target, calendar
        self.target_name = target.name if target else None
        times = calendar.columns if calendar else ()
        # A panel's entity has one row for each year and month together, and many for either alone.
        self._joined = {" + ".join(times): calendar.ranks} if calendar and len(times) > 1 else {}
        self._times = (*self._joined, *times)
        names = [name for name in survey.kinds if survey.distinct[name] > 1]
        half = MOST_COMPARED // 2
        named = [*islice(filter(names_an_entity, names), half), *filter(None, [self.target_name])]
        self._compared = list(dict.fromkeys([*times, *names[:half], *names[-half:], *named]))

    def other_columns(self, rows: Codes) -> OtherColumns:
        if rows is self.survey.sampled:
            return self._sampled_columns
        return self._columns_of(self.survey.frame[self._compared].take(rows), rows)

    @cached_property
    def _sampled_columns(self) -> OtherColumns:
        return self._columns_of(self.survey.sample[self._compared], self.survey.sampled)

    def _columns_of(self, frame: pd.DataFrame, rows: Codes) -> OtherColumns:
        return OtherColumns.of(frame.assign(**{name: ranks[rows] for name, ranks in self._joined.items()}))

    def evidence(self, name: str, rows: Codes | None = None) -> Evidence:
        rows = self._rows_for(name) if rows is None else rows
        ordered = self.survey.kinds[name] == "number"
        codes, values = pd.factorize(join_spellings(self.survey.frame[name].take(rows)).column, sort=True)
        if len(values) == len(rows) or (not names_an_entity(name) and _is_measured(codes, pd.Series(values))):
            return Evidence(0)
        return weigh(name, Signs(name, codes, ordered, self.other_columns(rows)), values, self.target_name, self._times)

    def _rows_for(self, name: str) -> Codes:
        """A random sample would hide small entities, so those are drawn whole, by value."""
        survey = self.survey
        if survey.sample is survey.frame or survey.present[name] >= WELL_SAMPLED * survey.distinct[name]:
            return survey.sampled
        share = len(survey.sampled) / survey.rows
        if survey.kinds[name] == "text":
            codes = survey.text_codes(name)
            chosen = np.random.default_rng(0).random(levels(codes) + 1) < share
            return np.flatnonzero(chosen[codes] & (codes >= 0))[: 2 * len(survey.sampled)]
        # Windows keep neighbouring values together, which tells a serial number from a measurement.
        values, sample = as_floats(survey.frame[name]), survey.ordered[survey.place[name], : survey.present[name]]
        inside = np.zeros(survey.rows, dtype=bool)
        for start in WINDOW_STARTS:
            low, high = np.quantile(sample, [start, start + share / len(WINDOW_STARTS)])
            inside |= (values >= (low if start else -np.inf)) & (values <= high)
        return np.flatnonzero(inside)[: 2 * len(survey.sampled)]


def _is_measured(codes: Codes, values: "pd.Series[Any]") -> bool:
    """Whether the values' counts form a histogram. A few words among numbers, as in 0, 1, 2, "more", are left out."""
    if pd.to_numeric(values.head(200), errors="coerce").notna().mean() < NEARLY_ALL:
        return False
    places = np.append(encode(pd.to_numeric(values, errors="coerce"), sort=True), MISSING)[codes]
    return levels(places) > 2 and Repeats(places[places != MISSING]).graded
