"""What the first rows of a table, as a notebook has saved them, show of its entities."""

import re
from itertools import pairwise

from loo_advisor.concepts import names

_HEADING = re.compile(r"<th>([^<]+)</th>")
_FILES = frozenset({"file", "filename", "recording"})
_SUBJECT_AND_TAKE = re.compile(r"((?:.*[_-])?(?:s|p|sub|subj|subject|patient)-?\d+)[_-]\d{1,2}", re.IGNORECASE)
"""As in `walk_S01_3`."""


def repeated_entity(html: str) -> str | None:
    """A column of people or files in which neighbouring rows have one value."""
    table = html.partition("<table")[2].partition("</table>")[0]
    if not any(map(_may_name_entities, _HEADING.findall(table.partition("</thead>")[0]))):
        return None
    from xml.etree.ElementTree import ParseError, fromstring

    try:
        lines = fromstring(f"<table{table}</table>").iter("tr")
        header, *rows = ([cell.text or "" for cell in line] for line in lines)
    except (ParseError, ValueError):
        return None
    columns = zip(header, *(row for row in rows if len(row) == len(header)), strict=True)
    return next((name for name, *values in columns if _may_name_entities(name) and _repeats(name, values)), None)


def _names_entities(column: str) -> bool:
    return names.says_only(column, names.PEOPLE | _FILES)


def _may_name_entities(column: str) -> bool:
    return _names_entities(column) or names.words(column) in (("name",), ("id",))


def _repeats(column: str, values: list[str]) -> bool:
    whole = [value for value in values if value not in ("", "NaN") and not value.endswith("...")]
    subjects = [found[1] for value in whole if (found := _SUBJECT_AND_TAKE.fullmatch(value))]
    entities = subjects or (whole if _names_entities(column) else [])
    return any(first == second for first, second in pairwise(entities))
