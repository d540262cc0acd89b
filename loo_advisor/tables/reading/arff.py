"""Reads ARFF, the format of Weka and OpenML, by turning its rows into CSV."""

import re
from dataclasses import replace
from itertools import islice, pairwise

from loo_advisor.core.errors import AdvisorError
from loo_advisor.tables.reading import limits
from loo_advisor.tables.reading.cells import RawTable, quoted
from loo_advisor.tables.reading.delimited import TextLayout, read_rows
from loo_advisor.tables.reading.header import Header
from loo_advisor.tables.reading.source import PlainFile
from loo_advisor.tables.reading.text import ByteSurvey

_MOST_STRAY_LINES = 20
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(.*)", re.IGNORECASE)
_VALUE = re.compile(rf"{_QUOTED}|[^,\s][^,\t]*")
_WORD = re.compile(rf"{_QUOTED}|\S+")
_SPARSE_VALUE = re.compile(rf"(\d{{1,9}})\s+({_QUOTED}|[^,}}]+)")


def is_arff(source: PlainFile) -> bool:
    """Whether the declarations come first, but for remarks. A few of those may have lost their percent sign."""
    with source.text() as file:
        lines = (line.lower() for line in map(str.strip, file) if line and not line.startswith("%"))
        head = list(islice(lines, _MOST_STRAY_LINES + 2))
    are_declared = (line.startswith("@relation") and _ATTRIBUTE.match(after) for line, after in pairwise(head))
    return bool(head) and (head[0].startswith("@relation") or any(are_declared))


def read_arff(source: PlainFile, survey: ByteSurvey) -> RawTable:
    attributes, data_line = _declarations(source)
    limits.check_shape(survey.lines - data_line, len(attributes))
    names = [name for name, _ in attributes]
    zeros = [levels[0] if levels else "0" for _, levels in attributes]
    rows = source.rewritten(lambda line: _as_csv(line.strip(), zeros))
    raw = read_rows(rows, TextLayout(",", Header(names, len(names)), data_line, survey, "."))
    # Two levels are as good as a number, and a flag of 0 and 1 is better known as one.
    return replace(raw, categories=frozenset(name for name, levels in attributes if len(levels) > 2))


def _declarations(source: PlainFile) -> tuple[list[tuple[str, list[str]]], int]:
    """Each attribute's name and its nominal values, if any; and the number of the line that says @data."""
    attributes: list[tuple[str, list[str]]] = []
    with source.text() as file:
        for number, line in enumerate(map(str.strip, file), 1):
            if line.lower().startswith("@data") and attributes:
                return attributes, number
            if match := _ATTRIBUTE.match(line):
                name, kind = _unquoted(match[1]), match[2]
                if kind.lower().startswith("relational"):
                    raise AdvisorError(f"The attribute {quoted(name)} holds tables. Save one row for each instance.")
                levels = _VALUE.findall(kind[1:].rpartition("}")[0]) if kind.startswith("{") else []
                attributes.append((name, levels))
    raise AdvisorError("It starts like ARFF, but has no @attribute lines followed by @data.")


def _as_csv(line: str, zeros: list[str]) -> str:
    if line.startswith(("%", "@")):
        return ""
    if line.startswith("{"):  # a sparse row lists only what is not zero
        given = {int(place): value for place, value in _SPARSE_VALUE.findall(line)}
        values = list((dict(enumerate(zeros)) | given).values())
    elif "," not in line and len(words := _WORD.findall(line)) == len(zeros):
        values = words  # Weka also takes spaces between values
    elif re.search(r"""['"\t]""", line):
        values = _VALUE.findall(line)
    else:
        return line
    return ",".join('"{}"'.format(_unquoted(value).replace('"', '""')) for value in values)


def _unquoted(value: str) -> str:
    return re.sub(r"\\(.)", r"\1", value[1:-1]) if re.fullmatch(_QUOTED, value) else value.strip()
