"""A quick look at a script's text for the files that it may save. Only those that may are then parsed."""

import re
from fnmatch import fnmatchcase
from pathlib import Path
from typing import NamedTuple

_LARGEST_FILE = 20_000_000
_SAVING = re.compile(
    r"(?:save\w{0,40}|\.dump|\.to_(?:csv|parquet|pickle|excel|feather))\([^\n]{0,300}"
    r"|(?:open|File)\([^\n]{0,200}?\bwb?\b"
)
_FILE_NAME = re.compile(r"""\.(?:csv|parquet|feather|xlsx|np[yz]|pkl|pickle|joblib|mat|h5|hdf5)\\?['"]""")
_MENTION = re.compile(r"""(?!.*(?:read|load)\w*\()(?:[\s"]*(?:\w+\.)?(\w+)(?:: ?\w+)? *=)?.*['"/\\]([^'"/\\]+)$""")
_SLOT = re.compile(r"\{[^{}]*\}|%\d*[sd]")
_LONGEST_LINE = 300
NO_VARIABLE = ""
"""Holds a file's name that is passed to a function, or is a default."""


class Skimmed(NamedTuple):
    saving: str = ""
    """The calls that save or open a file."""
    words: frozenset[str] = frozenset()
    """The words in those calls."""
    paths: tuple[tuple[str, str], ...] = ()
    """The files that it names without reading them there: the variable that gets each, and the template of its stem."""

    def variables_for(self, stem: str) -> set[str]:
        return {variable for variable, template in self.paths if fnmatchcase(stem, template)}


def as_template(text: str) -> str:
    """A format string, with `*` for what is filled in."""
    return _SLOT.sub("*", text)


def skim(path: Path) -> Skimmed:
    try:
        text = path.read_text("utf-8", "replace") if path.stat().st_size < _LARGEST_FILE else ""
    except OSError:
        return Skimmed()
    saving = "\n".join(_SAVING.findall(text))
    before = (text[max(0, each.start() - _LONGEST_LINE) : each.start()] for each in _FILE_NAME.finditer(text))
    mentions = filter(None, (_MENTION.match(each.rpartition("\n")[2]) for each in before))
    paths = ((each[1] or NO_VARIABLE, as_template(each[2])) for each in mentions)
    return Skimmed(saving, frozenset(re.findall(r"\w+", saving)), tuple(each for each in paths if each[1].strip("*_")))
