"""Lengths of time, as in `--horizon 30D` and `--budget 10m`."""

import re

_DAY = 86_400
_YEAR = 365.25 * _DAY
_SECONDS = {
    ("s", "sec", "second"): 1,
    ("min", "minute"): 60,
    ("h", "hour"): 3_600,
    ("d", "day"): _DAY,
    ("w", "week"): 7 * _DAY,
    ("mo", "month"): _YEAR / 12,
    ("q", "quarter"): _YEAR / 4,
    ("y", "year"): _YEAR,
}


def seconds_in(text: str) -> float:
    """Calendar time. Months and years have their mean length. As in pandas, a capital M is months."""
    if not (seconds := _parsed(text, {"M": "month"})):
        raise ValueError(f"{text!r} is neither a count of time points nor a duration such as 15min, 12h, 30D, 4W or 3M")
    return seconds


def running_seconds(text: str) -> float:
    """Time on the clock, where m can only be minutes."""
    if (seconds := _parsed(text.lower(), {"": "second", "m": "minute"})) is None:
        raise ValueError(f"{text!r} is not a length of time such as 90s, 10m or 2h")
    return seconds


def _parsed(text: str, abbreviations: dict[str, str]) -> float | None:
    if match := re.fullmatch(r"(\d{1,15}(?:\.\d*)?|\.\d+) *([a-zA-Z]*)", text.strip()):
        unit = abbreviations.get(match[2], match[2].lower())
        for names, seconds in _SECONDS.items():
            if unit in names or unit.removesuffix("s") == names[-1]:
                return float(match[1]) * seconds
    return None
