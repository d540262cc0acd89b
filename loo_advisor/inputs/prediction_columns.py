"""Predictions that were made elsewhere: from a table's columns to a model's outputs."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted, listed
from loo_advisor.evaluate.arrays import Floats, Rows
from loo_advisor.evaluate.scoring.choosing import positive_index, spelled_label
from loo_advisor.evaluate.targets import Outputs, Target
from loo_advisor.tables.columns import resolve_columns

RUNS_ANSWER = re.compile(r"(?:(\w+?)_)??(?:predicted|margin|probability_.+)")
"""The columns in which `run` writes its model's answers or, after its name, a baseline's."""
RUNS_SETTINGS = {
    "unseen": "unseen",
    "group_columns": "group",
    "time_columns": "time",
    "coordinate_columns": "coordinates",
    "positive": "positive",
}
"""The last columns, in which `run` writes what the tested rows alone cannot show, and the option that each holds."""
ROUNDING = 0.005
"""Of a probability that was written with two decimals."""
_NUMBERED_CLASS = re.compile(r"(?i)prob(?:a|s|ability|abilities)?(?:of|class|label|y|[\W_])*\d+$")
"""A number at the end of any other name, as in prob_seed0, is no class."""
_SUFFIX_START = re.compile(r"^|(?<=[\W_])|(?<=[^\W\d])(?=\d)")


def is_written_by_run(frame: pd.DataFrame) -> bool:
    return set(frame) >= {"row", "repeat", "split", "actual", "predicted"}


def runs_settings(frame: pd.DataFrame) -> dict[str, str]:
    """By column. The user's own columns, which may have such names, stand before `actual`."""
    ours = frame.columns[list(frame).index("actual") :] if is_written_by_run(frame) else ()
    return {name: str(frame[name].iloc[0]) for name in ours if name in RUNS_SETTINGS and not frame[name].hasnans}


def _in_a_name(label: Any) -> str:
    return re.sub(r"(?<=.)[\s_.-]+(?=\D)", "_", spelled_label(label))


def classes_named(columns: Iterable[str], labels: Iterable[Any]) -> list[int | None]:
    """The index of the label that each column's name ends in, as `.pred_yes` and `p2` do. The longest ending wins."""
    index = {_in_a_name(label): number for number, label in enumerate(labels)}
    endings = ([_in_a_name(name[at.start() :]) for at in _SUFFIX_START.finditer(name)] for name in columns)
    return [next((index[ending] for ending in each if ending in index), None) for each in endings]


def model_columns(entries: Sequence[str], frame: pd.DataFrame, target: str) -> dict[str, list[str]]:
    """Each model's columns, by its name. An entry's columns are one model if they name classes, else one each."""
    models: dict[str, list[str]] = {}
    labels = frame[target].dropna().unique()
    for entry in entries:
        columns = resolve_columns([entry], frame.columns)
        if target in columns:
            raise AdvisorError(f"{target!r} is the target, so it cannot also be in --predicted.")
        numbers = [name for name in columns if frame[name].dtype.kind != "O"]  # .pred_* also matches .pred_class
        classes = set(classes_named(numbers, labels)) - {None} if len(numbers) >= len(labels) else ()
        models |= {entry: numbers} if len(classes) == len(labels) else {name: [name] for name in columns}
    return models


def absent_classes(lines: pd.DataFrame, columns: Sequence[str], labels: Sequence[Any]) -> list[Any]:
    """The classes that one model knows beside the `labels`, which a test set need not hold all of.

    The model must show every label too, or its classes may only be spelled or numbered in another way.
    """
    names = {_in_a_name(label) for label in labels}
    if len(columns) > 1:
        own = dict(zip(columns, classes_named(columns, labels), strict=True))
        named = next(name for name in columns if own[name] is not None)
        start = next(at.start() for at in _SUFFIX_START.finditer(named) if _in_a_name(named[at.start() :]) in names)
        others = [name[start:] for name in columns if own[name] is None and name.startswith(named[:start])]
    else:
        counts = lines[columns[0]].value_counts()
        if len(counts) > 2 * len(labels) or not names <= set(map(_in_a_name, counts.index)):
            return []
        others = [str(each) for each in counts.index if _in_a_name(each) not in names]
    if isinstance(labels[0], str):
        return others
    return [int(each.removesuffix(".0")) for each in others if re.fullmatch(r"-?\d+(\.0)?", each)]


@dataclass
class PredictionReader:
    lines: pd.DataFrame
    """Those that were tested, indexed by their row in the file."""
    target: Target
    actual: Rows
    """Each line's target, coded."""
    positive: str | None
    assumptions: list[str] = field(default_factory=list)

    def outputs(self, columns: Sequence[str]) -> Outputs:
        """From one column of amounts, labels or probabilities, or from a column of probabilities for each class."""
        if not self.target.class_labels:
            return {"predict": self._numbers(columns[0])}
        if len(columns) > 1:
            return self.target.predictions(self._each_class(columns))
        labels = self._labels(name := columns[0])
        if (labels >= 0).all():
            return {"predict": labels}
        if len(self.target.class_labels) == 2 and self.lines[name].dtype.kind in "biuf":
            return self._two_classes(name)
        raise self._fault(
            name,
            labels < 0,
            f"no class of the target ({listed([str(each) for each in self.target.class_labels])})",
            "Give labels, or a column of probabilities for each class, with the class at the end of its name, as in "
            "--predicted 'probability_*'. If the test set lacks a class, add a row of it with the fold -1. "
            "If the target is an amount, give --task regression.",
        )

    def written_by_run(self, prefix: str = "") -> Outputs:
        """All that `run` wrote for one model: its labels need not be the likeliest classes."""
        chances = [name for name in self.lines.columns if name.startswith(f"{prefix}probability_")]
        outputs = (self.outputs(chances) if chances else {}) | self.outputs([f"{prefix}predicted"])
        margin = f"{prefix}margin"
        return outputs | ({"decision_function": self._numbers(margin)} if margin in self.lines else {})

    def _fault(self, name: str, is_wrong: Any, what: str, remedy: str) -> AdvisorError:
        wrong = self.lines[name][is_wrong]
        value = "" if pd.isna(wrong.iloc[0]) else f", which holds {wrong.tolist()[0]!r}"
        where = f"{counted(len(wrong), 'row')}, first in row {wrong.index[0]} (from 0){value}"
        return AdvisorError(f"The prediction {name!r} is {what} in {where}. {remedy}")

    def _present(self, name: str) -> "pd.Series[Any]":
        if (column := self.lines[name]).hasnans:
            remedy = "Leaving those out could flatter the score. Fill them in, or give rows never tested the fold -1."
            raise self._fault(name, column.isna(), "missing", remedy)
        return column

    def _labels(self, name: str) -> Rows:
        """Each line's class, or -1."""
        index = {spelled_label(label): number for number, label in enumerate(self.target.class_labels)}
        index |= {str(label): number for number, label in enumerate(self.target.class_labels)}
        codes, values = pd.factorize(self._present(name))
        return np.array([index.get(str(each), index.get(spelled_label(each), -1)) for each in values])[codes]

    def _numbers(self, name: str) -> Floats:
        numbers = pd.to_numeric(self._present(name), errors="coerce").to_numpy(dtype=float)
        if not np.isfinite(numbers).all():
            raise self._fault(name, ~np.isfinite(numbers), "not a finite number", "Write one plain number in a cell.")
        return numbers

    def _probabilities(self, name: str) -> Floats:
        chances = self._numbers(name)
        if (outside := (chances < 0) | (chances > 1)).any():
            remedy = "Probabilities lie between 0 and 1: pass logits through a sigmoid or softmax first."
            raise self._fault(name, outside, "outside 0 to 1", remedy)
        return chances

    def _each_class(self, columns: Sequence[str]) -> Floats:
        classes = classes_named(columns, self.target.class_labels)
        if others := [name for name, each in zip(columns, classes, strict=True) if each is None]:
            raise AdvisorError(f"The name of {listed(others)} does not end in a class, as those of the others do.")
        if len(classes) > len(set(classes)):
            raise AdvisorError(f"{listed(columns)} hold a class twice. Give each model its own --predicted.")
        chances = np.zeros((len(self.lines), self.target.n_classes))
        chances[:, np.array(classes)] = np.column_stack([self._probabilities(name) for name in columns])
        if (is_off := abs(chances.sum(axis=1) - 1) > ROUNDING * len(columns)).any():
            raise AdvisorError(
                f"The probabilities in {listed(columns)} do not sum to 1 in {counted(is_off.sum(), 'row')}, first in "
                f"row {self.lines.index[is_off][0]} (from 0). For several models, repeat --predicted."
            )
        return chances

    def _two_classes(self, name: str) -> Outputs:
        chance, labels = self._probabilities(name), self.target.class_labels
        [ending] = classes_named([name], labels)
        if ending is None or (name[-1].isdigit() and not _NUMBERED_CLASS.search(name)):
            about = positive_index(self.target, self.positive)
            is_usual = set(map(spelled_label, labels)) <= {"-1", "0", "1"} and ending in (None, about)
            is_a_guess = self.positive is None and not is_usual
            if is_a_guess and (chance - chance.mean()) @ (self.actual == about) < 0:
                raise AdvisorError(f"{name!r} does not say which class it is the probability of. Give --positive.")
        elif re.search(rf"(?:^|_)(?:not|non|no)_?{re.escape(_in_a_name(labels[ending]))}$", _in_a_name(name)):
            about = 1 - ending
        else:
            about = ending
        outputs = self.target.predictions(np.column_stack([chance, 1 - chance] if about == 0 else [1 - chance, chance]))
        self.assumptions.append(f"{name} is taken as the probability of {labels[about]}.")
        return {"predict": outputs["predict"]} if np.isin(chance, (0, 1)).all() else outputs
