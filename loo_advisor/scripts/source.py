"""Scripts and notebooks as syntax trees."""

import ast
import json
import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.record import Location
from loo_advisor.scripts.magics import as_python

MOST_CODE = 2_000_000
"""Characters of code in one file. Only generated code is longer, and a syntax tree is far larger than its text."""
MOST_NOTEBOOK_BYTES = 200_000_000
"""Notebooks hold their plots. This is twice the largest file that GitHub accepts."""
MOST_BROKEN = 5
"""Statements that are left out so that the rest of a script or cell parses. Each takes further parses of the whole."""
_LONGEST_RESULT = 200_000
"""Characters of a cell's saved HTML that are kept. The rows and columns that pandas shows take far fewer."""
_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[\w@]")


class Cell(NamedTuple):
    """A notebook's code cell, counted from 1 among all its cells, or a whole script (with no number)."""

    number: int | None
    text: str
    tree: ast.Module
    result: str = ""
    """The saved HTML of its last expression."""


class ParsedFile(NamedTuple):
    cells: list[Cell]
    notices: tuple[str, ...] = ()
    """Why some cells do not wholly parse."""
    fault: str | None = None
    """Why a script does not parse. Its cell then holds the statements that do."""


class UnreadableScriptError(AdvisorError):
    """The file is not Python that can be parsed, or is too large to be."""


class _ParseError(UnreadableScriptError):
    def __init__(self, place: Location, cause: str) -> None:
        remedy = (
            "Only what parses in that cell was checked." if place.cell else "Correct it, or add the file to `exclude`."
        )
        super().__init__(f"{place}: does not parse as Python: {cause}. {remedy}")
        self.line = place.line


def read_source(path: Path) -> ParsedFile:
    is_notebook = path.suffix.lower() == ".ipynb"
    content = _read(path, MOST_NOTEBOOK_BYTES if is_notebook else MOST_CODE)
    if not is_notebook:
        cell, fault = _what_parses(path, None, _decode(path, content))
        return ParsedFile([cell], fault=fault)
    texts = list(_code_cells(path, content))
    if sum(len(text) for _, text, _ in texts) > MOST_CODE:
        raise _too_large(path, f"{MOST_CODE:,} characters of code")
    cells, notices = [], []
    for number, text, result in texts:
        try:
            cell, fault = _what_parses(path, number, text)
            cells.append(cell._replace(result=result))
        except UnreadableScriptError as error:
            fault = str(error)
        if fault:
            notices.append(fault)
    return ParsedFile(cells, tuple(notices))


def _what_parses(path: Path, number: int | None, text: str) -> tuple[Cell, str | None]:
    """The code without its broken top-level statements, and their first fault. They may only be in a newer Python."""
    lines = text.split("\n")
    errors: list[_ParseError] = []
    while len(errors) <= MOST_BROKEN:
        try:
            return _parse(path, number, "\n".join(lines)), str(errors[0]) if errors else None
        except _ParseError as error:
            errors.append(error)
            if not (error.line and (broken := _statement_at(path, lines, error.line - 1))):
                break
            lines[broken.start : broken.stop] = [""] * len(broken)
    raise errors[0]


def _statement_at(path: Path, lines: list[str], line: int) -> range | None:
    """The lines of the top-level statement that fails here. It starts where all that comes before it parses."""
    starts = [number for number, each in enumerate(lines) if _STATEMENT_START.match(each)]
    before = bisect_right(starts, line)
    for start, stop in reversed([*pairwise([*starts, len(lines)])][max(0, before - 3) : before]):
        with suppress(_ParseError):
            _parse(path, None, "\n".join(lines[:start]))
            return range(start, stop)
    return None


def _read(path: Path, most_bytes: int) -> bytes:
    try:
        if path.stat().st_size > most_bytes:
            raise _too_large(path, f"{most_bytes:,} bytes")
        return path.read_bytes()
    except OSError as error:
        raise AdvisorError(f"{path}: cannot be read: {error.strerror}.") from error


def _too_large(path: Path, limit: str) -> AdvisorError:
    return UnreadableScriptError(f"{path}: too large to check (over {limit}). Split it, or add it to `exclude`.")


def _decode(path: Path, content: bytes) -> str:
    try:
        return decode_source(content)
    except (SyntaxError, UnicodeError, LookupError) as error:
        message = f"{path}: Python could not decode this file ({error}). Save it as UTF-8."
        raise UnreadableScriptError(message) from error


def _code_cells(path: Path, content: bytes) -> Iterator[tuple[int, str, str]]:
    try:
        notebook = json.loads(content)
        if not _is_python(notebook.get("metadata", {})):
            return
        for number, cell in enumerate(notebook["cells"], 1):
            if cell["cell_type"] == "code":
                yield number, re.sub(r"\r\n?", "\n", "".join(cell["source"])), _result(cell)
    except (ValueError, RecursionError) as error:
        message = f"{path}: this notebook is not valid JSON ({error}). Repair or restore it."
        raise UnreadableScriptError(message) from error
    except (AttributeError, KeyError, TypeError) as error:
        message = f"{path}: not a notebook in format 4. Open it in Jupyter and save it again."
        raise UnreadableScriptError(message) from error


def _result(cell: dict[str, Any]) -> str:
    match cell.get("outputs"):
        case [*_, {"output_type": "execute_result", "data": {"text/html": html}}]:
            return ("".join(map(str, html)) if isinstance(html, list) else str(html))[:_LONGEST_RESULT]
    return ""


def _is_python(metadata: dict[str, Any]) -> bool:
    language = metadata.get("kernelspec", {}).get("language") or metadata.get("language_info", {}).get("name")
    return "python" in str(language or "python").lower()


def _parse(path: Path, number: int | None, text: str) -> Cell:
    try:
        with warnings.catch_warnings(action="ignore"):  # such as invalid escapes: not ours to report
            try:
                return Cell(number, text, ast.parse(text))
            except SyntaxError:  # only now, so that valid Python is never mistaken for a magic
                return Cell(number, text := as_python(text), ast.parse(text))
    except SyntaxError as error:
        line, cause = error.lineno, error.msg
    except ValueError as error:
        line, cause = None, str(error)
    except (RecursionError, MemoryError):
        line, cause = None, "nested too deeply"
    raise _ParseError(Location(path=str(path), cell=number, line=line), cause)
