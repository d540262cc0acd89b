"""Paths, and what a script saves and loads again."""

import posixpath
import re
from fnmatch import fnmatchcase
from pathlib import PureWindowsPath

from loo_advisor.scripts.context import Call, Context
from loo_advisor.scripts.data import Data, Value
from loo_advisor.scripts.facts import ScriptModel
from loo_advisor.scripts.marks import Choice, ScoreStage
from loo_advisor.scripts.operations import scores
from loo_advisor.scripts.operations.catalog import words
from loo_advisor.scripts.operations.masks import folds_in
from loo_advisor.scripts.rows import FileRead
from loo_advisor.scripts.values import Const, Instance, all_marks, constant, contents, marked, only

_LONGEST_PATH = 4_096
_SUFFIX = re.compile(r"\w\.\w+$")
_PICKING_ROWS = words("sheet_name key skiprows skipfooter skip_header nrows n_rows max_rows filters where **")
_MOST_NAMESAKES = 32
"""Files of one name that are told apart when they are read again. A bound keeps time linear."""


def template_of(*pieces: Value | None, separator: str = "") -> str:
    """These texts joined, with `*` for what is not known."""
    texts = [piece.template if isinstance(piece, Data) else constant(piece, str) for piece in pieces]
    return separator.join("*" if text is None else text for text in texts)[-_LONGEST_PATH:]


def partly_known(*pieces: Value, separator: str = "") -> Data:
    return Data("labels", frozenset(), marks=all_marks(*pieces), template=template_of(*pieces, separator=separator))


def known_ending(path: Value | None) -> str | None:
    """The path or, if some folder on it is not known, what follows that folder."""
    if not isinstance(path, Data):
        return constant(path, str)
    return "/".join(re.split(r"[/\\]", template_of(path).rpartition("*")[2])[1:]) or None


def _file_name(path: Value | None) -> str:
    """Without the suffix that NumPy adds if it is missing."""
    return re.sub(r"(?<=.)\.np[yz]$", "", re.split(r"[/\\]", template_of(path))[-1])


def source_of(call: Call, path: Value | None) -> FileRead:
    """A file that is read twice is one source, also by two scripts in different folders."""
    picks = {key: getattr(value, "value", value) for key, value in call.kwargs.items() if key in _PICKING_ROWS}
    context, written = call.context, constant(path, str) or ""
    read = FileRead(written, (picks, call.args[1:]), context.script, resolved(context, written))
    if not _SUFFIX.search(read.path):  # a placeholder such as "..." is no file
        return read
    reads = context.reads[_file_name(path)]
    for earlier in reads:
        if _are_one_read(earlier, read):
            return earlier
    if len(reads) < _MOST_NAMESAKES:
        reads.append(read)
    return read


def resolved(context: Context, path: str) -> str:
    return posixpath.normpath(PureWindowsPath(context.folder, path).as_posix())[-_LONGEST_PATH:]


def _are_one_read(first: FileRead, second: FileRead) -> bool:
    if first.selection != second.selection or not _are_one_path(first.path, second.path):
        return False
    return first.script != second.script or _are_one_path(first.resolved, second.resolved)


def _are_one_path(*paths: str) -> bool:
    """As `data/t.csv`, `../data/t.csv` and `/home/lab/data/t.csv` are."""
    parts = (tuple(part for part in PureWindowsPath(path).parts if part != "..") for path in paths)
    short, long = sorted(parts, key=len)
    is_absolute = any(PureWindowsPath(path).anchor for path in paths)
    return short == long or (is_absolute and len(short) > 1 and long[-len(short) :] == short)


def save(context: Context, path: Value | None, content: Value, shows: bool = True) -> Value:
    """Write a value to a file. A holdout whose test rows are saved is scored by some other script."""
    name = _file_name(path)
    context.saved[name] = marked(content.but(), only(Choice, context.control))
    written = constant(path, str)
    context.reads[name] = [each for each in context.reads[name] if written and not _are_one_path(each.path, written)]
    if shows:
        scores.show(context, content)
        scores.announce(context, content)
    for leaf, _ in contents(content):
        for split, side in folds_in(leaf) if isinstance(leaf, Data) and not only(ScoreStage, leaf.marks) else ():
            if side == "test" and split.training and split.script == context.script:
                context.presumed_evaluation(split).shown = True
    return Const(None)


def loaded(context: Context, path: Value | None) -> Value | None:
    """What was saved under this name, by this script or by another of the project."""
    name = _file_name(path)
    value = context.saved.get(name)
    if not re.search(r"\w", name.partition(".")[0]):  # only a model is likely to be the one that was just saved
        return value.but() if isinstance(value, ScriptModel | Instance) else None
    if not (value := value or context.saved_elsewhere(name)):
        return None
    # Files get moved, so a name is enough, unless it is also that of an original: `raw/train.csv`, `clean/train.csv`.
    is_original = any(_are_one_path(each.path, template_of(path)) for each in context.reads[name])
    return None if is_original else value.but()


def saved_as(saved: dict[str, Value], name: str) -> Value | None:
    """The value for this name, or for the one pattern that fits it."""
    fitting = [value for pattern, value in saved.items() if pattern[0:1] != "*" and fnmatchcase(name, pattern)]
    return saved.get(name) or (fitting[0] if len(fitting) == 1 else None)


def join(*parts: Value) -> Const | None:
    texts = [constant(part, str) for part in parts]
    if not texts or None in texts or sum(len(text or "") for text in texts) > _LONGEST_PATH:
        return None
    return Const(posixpath.join(*(text or "" for text in texts)))


def parent(path: str, levels: int = 1) -> Const:
    return Const(posixpath.normpath(posixpath.join(path, *[".."] * levels)))


def path_method(call: Call, path: str) -> Value | None:
    if call.name in ("resolve", "absolute", "as_posix"):
        return Const(path)
    if call.name == "joinpath":
        return join(Const(path), *call.args)
    return join(parent(path), *call.args) if call.name == "with_name" else None
