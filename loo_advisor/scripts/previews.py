"""What the first rows of a table, as a notebook has saved them, show of its entities."""

import re
from itertools import groupby

from loo_advisor.concepts import names

_HEADING = re.compile(r"<th>([^<]+)</th>")
_FILES = frozenset({"file", "filename", "recording"})
_SUBJECT_AND_TAKE = re.compile(r"((?:.*[_-])?(?:s|p|sub|subj|subject|patient)-?\d+)[_-]\d{1,2}", re.IGNORECASE)
"""As in `walk_S01_3`."""


def repeated_entity(html: str) -> str | None:
    """A column of people or files whose values come in runs, of which at least one has several rows."""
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
    """Entities are told by codes, unlike a subject such as "News", and are stored in runs, unlike a flag."""
    codes = [value for value in values if any(map(str.isdigit, value)) and not value.endswith("...")]
    subjects = [found[1] for code in codes if (found := _SUBJECT_AND_TAKE.fullmatch(code))]
    entities = subjects or (codes if _names_entities(column) else [])
    return len(set(entities)) == len([*groupby(entities)]) < len(entities)
