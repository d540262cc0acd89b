"""Batches that nearly equal the class. Only a name tells a batch from an input that predicts well."""

from loo_advisor.concepts import names
from loo_advisor.core.target_facts import Confounder
from loo_advisor.tables.survey import Survey
from loo_advisor.tables.target import TargetColumn

MOST_BATCHES = 9
"""More can be held out as entities, which shows whether a model has learned the batch."""
FEWEST_ROWS_PER_BATCH = 8
MOST_ERRORS = 0.25
"""Of guessing the class from the batch, as a share of those of guessing the largest class."""

_PROCESSING = frozenset({"batch", "run", "plate", "lane", "flowcell", "chip", "slide", "scanner", "instrument"})
_ORIGIN = frozenset({"site", "center", "centre", "lab", "hospital", "cohort", "study", "dataset", "source", "operator"})
_BATCH = _PROCESSING | _ORIGIN


def confounders(survey: Survey, target: TargetColumn) -> tuple[Confounder, ...]:
    found, errors = [], survey.rows - max(target.class_counts, default=0)
    for name in survey.kinds:
        are_few = 2 <= survey.distinct[name] <= min(MOST_BATCHES, survey.rows / FEWEST_ROWS_PER_BATCH)
        if name != target.name and are_few and names.mentions(name, _BATCH):
            agreeing = target.rows_told_by(survey.codes(name))
            if survey.rows - agreeing <= MOST_ERRORS * errors:
                found.append(Confounder(column=name, agreeing_rows=agreeing))
    return tuple(found)
