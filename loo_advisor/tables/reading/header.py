"""Finds the column names among the first rows of a file or sheet."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import zip_longest

import numpy as np

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.words import counted
from loo_advisor.tables.reading.cells import PLACEHOLDERS, is_figure, is_word, quoted
from loo_advisor.tables.table import HeaderEvidence

Row = Sequence[str]
HEAD_ROWS = 200
"""Instruments write the longest preambles, of up to about 100 lines. The data must outnumber them."""
_SAMPLE_ROWS = 20
_SAMPLE_COLUMNS = 200
_MOST_WORDS_IN_A_NAME = 4


@dataclass(frozen=True)
class Header:
    names: list[str]
    """As written, so possibly fewer than the fields of a data row."""
    width: int
    names_row: int = -1
    first_data_row: int = 0
    notices: tuple[str, ...] = ()
    evidence: HeaderEvidence = "found"


def find_header(head: Sequence[Row]) -> Header:
    """`head` holds the first rows with their cells stripped, blank rows included."""
    filled = [index for index, row in enumerate(head) if any(row)]
    if not filled:
        raise AdvisorError("It is empty.")
    width = _usual_width([head[index] for index in filled if not _is_comment(head[index])] or [head[filled[-1]]])
    start = _after_preamble(head, filled)
    start += _first_full_row(head, filled[start:], width)
    above, (top, *below) = filled[:start], filled[start:]
    body = [head[index] for index in below[:_SAMPLE_ROWS]]
    notices = []
    evidence: HeaderEvidence = "found"
    if body and _is_data(head[top], body):
        if above and (above[-1] == top - 1 or any(head[above[-1]][1:])) and not _is_remark(head[above[-1]]):
            raise AdvisorError(
                f"Line {above[-1] + 1} has {counted(sum(map(bool, head[above[-1]])), 'name')}, but the rows below it "
                f"have {width:,} fields. Name every column, or give the separator with --sep."
            )
        names, last = [f"column{number + 1}" for number in range(width)], top - 1
        names_row, evidence = last, "none"
        notices.append(f"The first row holds data, so the columns are named column1 to column{width}.")
    elif len(body) > 1 and _is_heading(body[0], body[1:]):
        last = below[0]
        names, notice = _choose_heading(_names(head[top], width), _names(head[last], width))
        names_row = top if names == _names(head[top], width) else last
        notices.append(notice)
    else:
        names, names_row, last = _names(head[top], width), top, top
        if not any(is_word(head[top][place]) for place in _figure_columns(body) if place < len(head[top])):
            evidence = "assumed" if all(_fits_patterns(head[top], body)) else "found"
    if above:
        notices.insert(0, f"Skipped {counted(len(above), 'line')} above the table: {_shown(head[above[0]])}.")
    return Header(names, width, names_row, last + 1, tuple(notices), evidence)


def _is_comment(row: Row) -> bool:
    return row[0].startswith(("#", "%", "@", "```")) and row[0].lower() not in PLACEHOLDERS


def _is_remark(row: Row) -> bool:
    """A comment, or a few words that no other separator would split into names."""
    return _is_comment(row) or (len(row) == 1 and " " in row[0] and not set(row[0]) & set(",;\t"))


def _usual_width(rows: Sequence[Row]) -> int:
    """Rows with figures count double, so that the data of a short table outweighs its titles."""
    votes: Counter[int] = Counter()
    for row in rows:
        votes[len(row)] += 1 + (len(row) > 1) + any(map(is_figure, row[:_SAMPLE_COLUMNS]))
    return max(votes, key=lambda width: (votes[width], width))


def _after_preamble(head: Sequence[Row], filled: Sequence[int]) -> int:
    """Above a narrow table, labelled values look like rows. Then a gap followed by names shows where it starts."""
    for place in range(1, len(filled) // 2 + 1):
        if sum(map(bool, head[filled[place - 1]])) > 2:
            break
        row, *body = (head[index] for index in filled[place : place + _SAMPLE_ROWS])
        if filled[place] > filled[place - 1] + 1 and all(row) and len(row) > 1 and _is_heading(row, body, 1):
            return place
    return 0


def _first_full_row(head: Sequence[Row], filled: Sequence[int], width: int) -> int:
    """The place in `filled` of the first row that spans the table, as titles and export details do not."""
    rows = [head[index] for index in filled]
    in_use = sum(map(any, zip(*(row for row in rows if len(row) == width), strict=True)))
    for place, row in enumerate(rows):
        count = sum(map(bool, row))
        following = head[filled[place] + 1] if filled[place] + 1 < len(head) else ()
        complete = count >= in_use and len(row) >= width
        leads_data = any(following) and len(following) >= width and not _is_comment(following)
        # A comment may hold the names, as numpy writes them, but then it has no more than there are columns.
        if _is_comment(row) and not (leads_data and len(_names(row, width)) <= width):
            continue
        is_label = row[0].endswith(":") or (count == 1 and bool(row[0]) and in_use > 1)
        if complete or (2 * count >= in_use and leads_data and not is_label):
            return place
    return 0


def _names(row: Row, width: int) -> list[str]:
    names = list(row[1:] if row[0] == "#" and len(row) == width + 1 and row[-1] else row)  # split off by a space
    names[0] = names[0].removeprefix("# ") if not names[0].startswith("# of ") else names[0]  # as numpy writes them
    while len(names) > width and not names[-1]:
        names.pop()
    return names


def _distinct(names: Row) -> int:
    return len({name for name in names if name and not is_figure(name)})


def _choose_heading(upper: Row, lower: Row) -> tuple[list[str], str]:
    """Of two heading rows, the names are the one that tells more columns apart; the other holds groups or units."""
    if _distinct(lower) > _distinct(upper):
        names = [name or group for name, group in zip_longest(lower, upper, fillvalue="")]
        return names, f"Skipped a heading above the column names: {_shown(upper)}."
    return list(upper), f"Skipped a heading below the column names: {_shown(lower)}."


def _figure_columns(body: Sequence[Row]) -> dict[int, list[str]]:
    """The figures of each column that holds nothing else."""
    columns = zip_longest(*(row[:_SAMPLE_COLUMNS] for row in body), fillvalue="")
    figures = {
        place: list(filter(is_figure, cells)) for place, cells in enumerate(columns) if not any(map(is_word, cells))
    }
    return {place: cells for place, cells in figures.items() if cells}


def _is_heading(row: Row, body: Sequence[Row], enough_words: int = 2) -> bool:
    """Words over columns of figures, as names and units are, and nothing that a record would have."""
    if set("".join(row)) <= set("-=+: "):
        return True  # a rule under the names
    columns = _figure_columns(body)
    words = [place for place, cell in enumerate(row[:_SAMPLE_COLUMNS]) if is_word(cell)]
    if not columns or any(map(is_figure, row[:_SAMPLE_COLUMNS])):
        return False
    if any(row[place] == below[place] for place in words for below in body if place < len(below)):
        return False
    over_figures = sum(place in columns for place in words)
    return over_figures >= enough_words or (over_figures == len(words) and bool(words))


def _is_data(row: Row, body: Sequence[Row]) -> bool:
    """Whether the first row is like those below it. Years, wavelengths and 0, 1, 2 are names all the same."""
    columns = {place: cells for place, cells in _figure_columns(body).items() if place < len(row)}
    if not row[0] or len(row) < len(body[0]) or any(is_word(row[place]) for place in columns):
        return False
    fits = _fits_patterns(row, body)
    if _words_recur(row, body) or (fits and all(fits)):
        return True
    figures = {place: row[place] for place in columns if is_figure(row[place])}
    if not figures:
        return False
    if len(set(figures.values())) < len(figures):
        return True
    try:
        first = np.array([_rough_value(cell) for cell in figures.values()])
        below = [np.array([_rough_value(cell) for cell in columns[place]]) for place in figures]
    except ValueError:  # dates, or numbers with signs of their own: compare how they are punctuated
        return all(_outline(cell) in map(_outline, columns[place]) for place, cell in figures.items() if place < 3)
    steps = np.diff(first)
    evenly_spaced = len(steps) > 1 and np.allclose(steps, steps[0])
    far = [abs(value - cells.mean()) > 3 * np.ptp(cells) > 0 for value, cells in zip(first, below, strict=True)]
    return not evenly_spaced and 2 * sum(far) <= len(far)


def _words_recur(row: Row, body: Sequence[Row]) -> bool:
    """Categories come again in their columns. Names do not, but in a repeated header or as a tick among blanks."""
    columns = zip(*(below for below in body if below != row), strict=False)
    words = [(cell, cells) for cell, cells in zip(row[:_SAMPLE_COLUMNS], columns, strict=False) if is_word(cell)]
    recurring = sum(cell in cells and any(is_word(other) and other != cell for other in cells) for cell, cells in words)
    constant = sum(set(cells) == {cell} for cell, cells in words)
    sentences = min(recurring, sum(len(cell.split()) > _MOST_WORDS_IN_A_NAME for cell, _ in words))
    # One word may be chance, as in a column named male, but not in a row that holds figures or a sentence too.
    return recurring + constant + sentences > max(len(words) / 2, not any(map(is_figure, row[:_SAMPLE_COLUMNS])))


def _fits_patterns(row: Row, body: Sequence[Row]) -> list[bool]:
    """For each column of words that follow one pattern, as P-017 or addresses do, whether this row follows it too."""
    fits = []
    for cell, cells in zip(row[:_SAMPLE_COLUMNS], zip(*body, strict=False), strict=False):
        patterns = set(map(_pattern, cells))
        if len(patterns) == 1 < len(set(cells)) and is_word(cells[0]):
            fits.append(_pattern(cell) in patterns)
        elif cell not in cells and min(Counter(cells).values()) > 2:  # a few common categories, and this is none
            fits.append(False)
    return fits


def _pattern(cell: str) -> str:
    return "@" if re.fullmatch(r"[^@\s]+@\S+", cell) else re.sub(r"\d+", "0", cell)


def _rough_value(cell: str) -> float:
    return min(max(float(cell.replace(",", ".")), -1e100), 1e100)


def _outline(cell: str) -> frozenset[str]:
    return frozenset(cell.lstrip("-")) - frozenset("0123456789.,")


def _shown(row: Row) -> str:
    return quoted(", ".join(filter(None, row)))
