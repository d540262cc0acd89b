"""Numbers with no more digits than are known, and tables of them."""

import re
import shutil
from collections.abc import Iterator, Sequence
from math import floor, log10

from loo_advisor.render.lines import WIDEST, Line

Interval = tuple[float, float]
_SPELLED_OUT = re.compile(r"[aeiou]|[rm][^aeiouy]|ma[ep]e?$|mase|f\d|npv")
_SMALLEST_PLAIN, _LARGEST_PLAIN = 1e-5, 1e12


def figure(value: float | None, interval: Interval | None = None) -> str:
    """To the second digit of the interval's half-width or, with no interval, to three digits.

    A number from 0.1 up keeps two digits of its own, however wide the interval. One far outside it needs fewer.
    """
    if value is None:
        return "-"
    half_width = (interval[1] - interval[0]) / 2 if interval else 0
    distance = abs(value - interval[0]) if interval else 0
    scale = max(half_width, distance / 100, abs(value) / 1e5) if half_width else abs(value) / 10
    if not scale:
        return "0"
    if not _SMALLEST_PLAIN <= max(abs(value), scale) < _LARGEST_PLAIN:
        return f"{value:.3g}"
    decimals = 1 - floor(log10(min(scale, max(abs(value), 0.1))))
    return f"{round(value, decimals) + 0.0:,.{max(decimals, 0)}f}"


def interval_text(interval: Interval | None) -> str:
    return " to ".join(figure(end, interval) for end in interval) if interval else "-"


def with_interval(value: float, interval: Interval | None) -> str:
    """Such as "9.7 (7.6 to 12.4)"."""
    return f"{figure(value, interval)} ({interval_text(interval)})" if interval else figure(value)


def with_article(metric: str) -> str:
    return f"an {metric}" if _SPELLED_OUT.match(metric.lower()) else f"a {metric}"


def table_lines(rows: Sequence[Sequence[str]]) -> Iterator[Line]:
    """The first row and the first column hold headings. A table too wide for the terminal is turned on its side."""
    forms = [_aligned(rows), _aligned(list(zip(*rows, strict=True)))]
    room = min(shutil.get_terminal_size((WIDEST, 0)).columns, WIDEST) - 2
    texts = next((form for form in forms if len(form[0]) <= room), min(forms, key=lambda form: len(form[0])))
    return (Line(text, "" if place else "bold", 2, wraps=False) for place, text in enumerate(texts))


def _aligned(rows: Sequence[Sequence[str]]) -> list[str]:
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    return ["   ".join([name.ljust(first), *map(str.rjust, cells, widths)]) for name, *cells in rows]
