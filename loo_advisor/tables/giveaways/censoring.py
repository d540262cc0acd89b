"""A follow-up time and its event flag. Values alone cannot tell them from other columns, so names lead."""

import re
from itertools import pairwise

import numpy as np
import pandas as pd

from loo_advisor.concepts import names
from loo_advisor.core.target_facts import Censoring
from loo_advisor.tables.codes import encode, levels, sizes
from loo_advisor.tables.survey import Survey, as_floats

FEWEST_TIMES = 8
PILED_UP = 0.3
CLEARLY_SHORTER = 4.0
"""Standard errors by which events must come earlier than the rest, where the names leave a doubt."""

_EVENT = re.compile(r"event|cens(or(ed|ing)?)?|death|dead|died|deceased|alive|relapse|recurrence|f(u)?stat(us)?")
_BARE_EVENT = frozenset({"status", "observed", "delta", "e", "failure", "failed", "fail", "broken"})
_ONLY_IN_SURVIVAL_DATA = frozenset({"event", "cens", "censor", "censored"})
_EVENT_LABEL = re.compile(r"alive|dead|died|deceased|living|censored", re.IGNORECASE)
_FOLLOW_UP = re.compile(r"surv(ival|t|time)?|follow(up)?|fu|futime|\w*fol|tte|os|pfs|dfs|rfs")
_LENGTH = re.compile(r"\w{0,4}time|time\w{1,4}|t|stop|dur(ation)?|tenure|(day|week|month|year)s|week|yrs?")
_UNIT = re.compile(r"(hour|day|week|month|quarter|year|cycle)s?|\w*time|dur(ation)?")
_FILLER = frozenset({"n", "in", "of", "to", "until", "overall", "vital", "is", "flag", "indicator", "up", "observed"})


def find_censoring(survey: Survey, target: str) -> Censoring | None:
    """The pair of which the target is one half."""
    if survey.distinct[target] in (2, 3):
        return _with_flag(survey, target)
    if not _is_duration(survey, target) or not (flags := _event_flags(survey)):
        return None
    places = {name: place for place, name in enumerate(survey.kinds)}
    nearest = max(flags, key=lambda name: (_shared_words(name, target), -abs(places[name] - places[target])))
    return Censoring(duration=target, event=nearest)


def _with_flag(survey: Survey, flag: str) -> Censoring | None:
    if not (times := [name for name in survey.numbers if _is_duration(survey, name, beside=flag)]):
        hinted = _column_before(survey, flag) if names.says_only(flag, _ONLY_IN_SURVIVAL_DATA) else None
        times = [name for name in survey.numbers if _may_be_a_follow_up(survey, name, flag, hinted)]
        return Censoring(duration=times[0], event=flag, certain=False) if times else None
    times = [name for name in times if survey.bounds[name][1] > 1] or times  # not a chance of survival
    # Of a start and a stop, or of a relapse and a death, the follow-up is the later.
    time = max(times, key=lambda name: (_shared_words(name, flag), _has(name, _FOLLOW_UP), survey.sample[name].mean()))
    flags = _event_flags(survey)
    if flag in flags and _is_duration(survey, time):
        return Censoring(duration=time, event=flag)
    if (flags and not _shared_words(time, flag)) or survey.distinct[flag] > 2:
        return None
    if _has(time, _FOLLOW_UP):
        return Censoring(duration=time, event=flag)
    return Censoring(duration=time, event=flag, certain=False) if _events_come_earlier(survey, time, flag) else None


def _event_flags(survey: Survey) -> list[str]:
    """A third value can stand for a competing event."""
    return [name for name in survey.kinds if survey.distinct[name] in (2, 3) and _is_event(survey, name)]


def follow_up_columns(survey: Survey, target: str | None) -> list[str]:
    """The follow-up time of this target, if it surely has one. It is a part of the outcome, and no time axis."""
    pair = find_censoring(survey, target) if target else None
    return [pair.duration] if pair and pair.certain else []


def _has(name: str, pattern: re.Pattern[str]) -> bool:
    return any(map(pattern.fullmatch, names.words(name)))


def _shared_words(name: str, other: str) -> int:
    return len(set(names.words(name)) & set(names.words(other)))


def _is_event(survey: Survey, name: str) -> bool:
    labels = survey.sample[name].dropna().unique().tolist() if survey.kinds[name] == "text" else []
    if any(map(_EVENT_LABEL.search, labels)):
        return True
    words = [word for word in names.words(name) if not _FOLLOW_UP.fullmatch(word)]
    are_codes = all(len(label) <= 2 for label in labels)  # a status in words is more often that of a loan or an order
    is_bare = are_codes and len(words) <= 1 and _BARE_EVENT.issuperset(words)
    return bool(names.words(name)) and (is_bare or _has(name, _EVENT))


def _is_duration(survey: Survey, name: str, beside: str = "") -> bool:
    """Named as a length of time, and otherwise only as the flag `beside` it; and no date or even steps of a clock."""
    if name not in survey.place or survey.distinct[name] < FEWEST_TIMES or survey.bounds[name][0] < 0:
        return False
    idle = _FILLER.union(word for word in names.words(beside) if not _FOLLOW_UP.fullmatch(word))
    words = [word for word in names.words(name) if word not in idle and not _EVENT.fullmatch(word)]
    if not words or not (_has(name, _FOLLOW_UP) or all(map(_LENGTH.fullmatch, words))):
        return False
    low, high = survey.bounds[name]
    counts = survey.frame[name].head(5_000).value_counts().sort_index()
    steps = pd.Series(np.diff(counts.index)).round(6)
    is_clock = all(each.value_counts(normalize=True).max() >= 0.8 for each in (counts, steps))
    return low < high / 2 and not is_clock


def _events_come_earlier(survey: Survey, duration: str, flag: str) -> bool:
    """By a rank-sum test. The event is the rarer value or, if the flag is named as one, its 1 or "yes"."""
    known = survey.sample[duration].notna().to_numpy()
    codes = encode(encode(survey.sample[flag], sort=True)[known], sort=True)
    if levels(codes) < 2:
        return False
    ranks = as_floats(survey.sample[duration][known].rank(pct=True))
    is_named = _is_event(survey, flag) or _shared_words(duration, flag)
    for events in (codes == sizes(codes).argmin(), *([codes == codes.max()] if is_named else [])):
        error = ranks.std() * np.sqrt(1 / events.sum() + 1 / (~events).sum())
        if ranks[~events].mean() - ranks[events].mean() >= max(CLEARLY_SHORTER * error, 0.1):
            return True
    return False


def _column_before(survey: Survey, name: str) -> str | None:
    return next((before for before, column in pairwise(survey.kinds) if column == name), None)


def _may_be_a_follow_up(survey: Survey, name: str, flag: str, hinted: str | None) -> bool:
    """A time that events cut short, one at whose end a class piles up, or the column whose place is `hinted` at."""
    low, high = survey.bounds[name]
    if "age" in names.words(name) or not 0 <= low < high / 2 or survey.distinct[name] < FEWEST_TIMES:
        return False
    if not _has(name, _UNIT):
        return name == hinted
    at_end = (survey.sample[name] == high).groupby(survey.sampled_codes(flag)).mean()
    if at_end.max() >= max(PILED_UP, 3 * at_end.min()):
        return True
    return _is_event(survey, flag) and _events_come_earlier(survey, name, flag)
