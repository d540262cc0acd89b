"""The one vocabulary of command-line options, config keys and Python keywords."""

import re
from collections.abc import Mapping
from datetime import timedelta
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, NonNegativeInt, ValidationError

from loo_advisor.core.durations import running_seconds, seconds_in
from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.record import Aggregate, Record, Severity, Task, Unseen
from loo_advisor.core.scheme_spec import INNER_FOLDS
from loo_advisor.core.words import short_name

DEFAULT_BUDGET_SECONDS = 600.0
ROLE_OPTIONS = ("target", "task", "group", "group_pattern", "time", "features", "drop")
READING_OPTIONS = ("sep", "decimal", "encoding", "sheet", "date_format", "na")
COUNT_OPTIONS = ("n_rows", "n_features", "n_groups", "n_times", "class_counts")
_COMMAND_OF_OPTION = dict.fromkeys((*COUNT_OPTIONS, "candidates"), "check")
_COMMAND_OF_OPTION |= {"permutations": "run", "against_features": "compare", "predicted": "score"}
_OUR_WORD = {
    "scoring": "metric",
    "estimator": "model",
    "random_state": "seed",
    "param_grid": "param",
}
"""For scikit-learn's keywords, where the nearest spelling would mislead."""


def _one_or_many(value: object) -> object:
    return (value,) if isinstance(value, str | int | float) else value


def _comma_separated(value: object) -> object:
    items = _one_or_many(value)
    if not isinstance(items, list | tuple):
        return items
    return [part.strip() for item in items for part in str(item).split(",") if part.strip()]


def _as_assignments(value: object) -> object:
    """A table of parameters, as the command line spells them."""
    if not isinstance(value, Mapping):
        return value
    return [f"{name}={','.join(map(repr, each if isinstance(each, list) else [each]))}" for name, each in value.items()]


def _as_text(value: object) -> object:
    return str(value) if isinstance(value, int | float) else value


def _seconds(value: object) -> object:
    return running_seconds(value) if isinstance(value, str) else value


def _regex_with_capture(pattern: str) -> str:
    try:
        captures = re.compile(pattern).groups
    except re.error as error:
        raise ValueError(f"{pattern!r} is not a regular expression: {error}") from error
    if not captures:
        raise ValueError(f"{pattern!r} needs parentheses around the part that names the entity")
    return pattern


def _workers(count: int) -> int:
    if count < 1 and count != -1:
        raise ValueError(f"give a number of workers, or -1 for every core, not {count}")
    return count


def _count_or_duration(value: object) -> object:
    if isinstance(value, timedelta):
        value = f"{value.days}D" if value == timedelta(value.days) else f"{value.total_seconds():.0f}s"
    if not isinstance(value, str):
        return value
    if re.fullmatch(r"[+-]?\d+", value.strip()):
        return int(value)
    seconds_in(value)
    return value.strip()


Text = Annotated[str, BeforeValidator(_as_text)]
Texts = Annotated[tuple[Text, ...], BeforeValidator(_one_or_many)]
Words = Annotated[tuple[str, ...], BeforeValidator(_comma_separated)]
Count = Annotated[int, Field(gt=0, le=10**12)]
Counts = Annotated[tuple[Count, ...], BeforeValidator(_comma_separated)]
Seconds = Annotated[float, BeforeValidator(_seconds), Field(gt=0, allow_inf_nan=False)]


class Vocabulary(Record):
    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        """Validate users' values, keyed with hyphens or underscores. None means "not given"."""
        given = {key.replace("-", "_"): value for key, value in values.items() if value is not None}
        try:
            return cls.model_validate(given)
        except ValidationError as invalid:
            error = invalid.errors()[0]
            key = str(error["loc"][0])
            if error["type"] == "extra_forbidden":
                hint = did_you_mean(_OUR_WORD.get(key, key), cls.model_fields)
                raise AdvisorError(f"Unknown option {key!r}.{hint}") from None
            cause = error.get("ctx", {}).get("error") or f"{error['msg']}, not {short_name(repr(error['input']))}"
            raise AdvisorError(f"{key.replace('_', '-')}: {cause}") from None

    def overridden_by(self, other: Self) -> Self:
        """These values, except where `other` was given its own."""
        return self.replace(**{key: getattr(other, key) for key in other.model_fields_set})


class Options(Vocabulary):
    """What the user declared. Column names stay as typed, commas included, until a table is read.

    `concepts.vocabulary.parse_options` also checks the names of the scheme and the metrics.
    """

    target: Text | None = None
    task: Task | None = None
    positive: Text | None = None
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    group: Texts = ()
    group_pattern: Annotated[str, AfterValidator(_regex_with_capture)] | None = None
    time: Texts = ()
    coordinates: Texts = ()
    horizon: Annotated[Count | str, BeforeValidator(_count_or_duration)] | None = None
    gap: Annotated[NonNegativeInt | str, BeforeValidator(_count_or_duration)] = 0
    """With `horizon`: a count of time points, or a duration as typed. `Design.spec` has both as counts."""
    unseen: Unseen | None = None
    features: Texts = ()
    drop: Texts = ()
    sample_weight: Text | None = None
    by: Text | None = None

    cv: str | None = None
    test: Annotated[str, BeforeValidator(str)] | None = None
    repeats: Annotated[int, Field(gt=0, le=10_000)] | None = None
    aggregate: Aggregate = "per-fold"
    weight: Literal["group", "row"] | None = None
    metric: Words = ()
    model: Texts = ()
    param: Annotated[Texts, BeforeValidator(_as_assignments)] = ()
    top_features: Counts = ()
    candidates: Count | None = None
    nested: bool = False
    inner_folds: Annotated[int, Field(ge=2, le=1_000)] = INNER_FOLDS
    holdout: bool = False
    permutations: Annotated[int, Field(gt=0, le=1_000_000)] | None = None
    against_features: Texts = ()
    predicted: Texts = ()
    seed: Annotated[int, Field(ge=0, lt=2**31)] = 0

    budget: Seconds = DEFAULT_BUDGET_SECONDS
    fit_seconds: Seconds | None = None
    measure: bool = False

    n_rows: Count | None = None
    n_features: Count | None = None
    n_groups: Count | None = None
    n_times: Count | None = None
    class_counts: Counts = ()

    sep: str | None = None
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: Text | None = None
    date_format: str | None = None
    na: Texts = ()

    select: Words = ()
    extend_select: Words = ()
    ignore: Words = ()
    fail_on: Severity = "warning"
    verbose: bool = False

    jobs: Annotated[int, Field(le=10_000), AfterValidator(_workers)] | Literal["auto"] = 1
    scheduler: str | None = None
    resume: Annotated[str, BeforeValidator(str)] | None = None
    engine: Literal["auto", "refit"] = "auto"
    force: bool = False

    @property
    def selection(self) -> tuple[str, ...]:
        """The rules that run; empty for all."""
        return self.select and self.select + self.extend_select

    @property
    def given_counts(self) -> list[str]:
        """The names of the options that stand in for a table."""
        return [name for name in COUNT_OPTIONS if getattr(self, name)]

    def overridden_by(self, other: Self) -> Self:
        """A new `cv` is a new plan, so the old one's repeats lapse; and a rule selected anew is no longer ignored."""
        kept = self.replace(ignore=tuple(code for code in self.ignore if code not in other.select))
        return Vocabulary.overridden_by(kept.replace(repeats=None) if other.cv else kept, other)


def require_own_options(options: Options, command: str) -> None:
    """Raise for an option that belongs to another command, and would do nothing here."""
    for name, owner in _COMMAND_OF_OPTION.items():
        if owner != command and getattr(options, name):
            raise AdvisorError(f"--{name.replace('_', '-')} is for {owner}, and {command} does not take it.")
