"""The other files of a script's project: the modules that it imports, and the scripts that save what it loads."""

import os
import re
import sys
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path

from loo_advisor.scripts.skimming import NO_VARIABLE, Skimmed, skim
from loo_advisor.scripts.source import read_source

MOST_MODULES = 24
"""Other files that one script is followed into. With a bound for each script, time is linear in a project's size."""
MOST_BORROWED_CODE = 400_000
"""Characters in those files, likewise."""
MOST_NEIGHBOURS = 100
"""Scripts that are searched for the one that saves a file, likewise."""
MOST_WRITERS = 2
MOST_FOLDERS, MOST_ENTRIES = 100, 1_000
"""Folders that are searched for a table that has moved, and the entries that are read in each."""
_NEARBY = ("*.py", "*.ipynb", "*/*.py", "*/*.ipynb")


def project_root(start: Path) -> Path | None:
    """The repository that holds this folder or, outside one, the nearest folder with a pyproject.toml."""
    folders = [start, *start.parents]
    return next((each for marker in (".git", "pyproject.toml") for each in folders if (each / marker).exists()), None)


class Project:
    """Parses a module once, however many scripts import it."""

    def __init__(self) -> None:
        self.read = lru_cache(maxsize=8 * MOST_MODULES)(read_source)
        self.root_of = lru_cache(maxsize=None)(_root_of)
        self._neighbours = lru_cache(maxsize=16)(self._scripts_near)
        self._skimmed = lru_cache(maxsize=4 * MOST_NEIGHBOURS)(skim)
        self._listing = lru_cache(maxsize=4 * MOST_FOLDERS)(_listing)
        self._top_folders = lru_cache(maxsize=None)(_top_folders)
        self.find_module = lru_cache(maxsize=None)(self._find_module)

    def _find_module(self, name: str, folder: Path, level: int = 0, added: tuple[str, ...] = ()) -> Path | None:
        """The file or package folder that an import in `folder` means. `added` is what the script put on sys.path."""
        if level:
            bases = [folder, *folder.parents][level - 1 : level]
        elif name.partition(".")[0] in sys.stdlib_module_names:
            return None
        else:
            root = self.root_of(folder)
            above = [each for each in (folder, *folder.parents) if each.is_relative_to(root)]
            bases = [*above, *(base / path for path in added for base in (folder, root)), root / "src"]
            bases.append(root / name.partition(".")[0])  # a package that is installed from a folder of its own name
        for base in bases:
            place = base.joinpath(*name.split("."))
            for path in (place / "__init__.py", place.parent / f"{place.name}.py", place):
                is_there = path.is_dir() if path == place else path.is_file()
                if is_there and (found := path.resolve()).is_relative_to(self.root_of(folder)):
                    return found
        is_moved = added and not level  # what it added may be a folder of another machine
        return self.only_file_named(f"{name.rpartition('.')[2]}.py", self.root_of(folder)) if is_moved else None

    def only_file_named(self, name: str, root: Path) -> Path | None:
        found = [folder / name for folder in self._top_folders(root) if os.access(folder / name, os.F_OK)]
        return found[0] if len(found) == 1 and found[0].is_file() and not found[0].is_symlink() else None

    def writers(self, name: str, folder: Path) -> list[Path]:
        """The nearby scripts that may save a file of this name, the likeliest first."""
        stem = name.rpartition(".")[0] or name
        word = max(re.findall(r"[A-Za-z_-]+", stem), key=len, default="")
        if len(word) <= 2:
            return []
        nearby = self._neighbours(folder)
        holders = {path: script.variables_for(stem) for path, script in nearby}
        constants = {variable for variables in holders.values() for variable in variables if variable.isupper()}
        in_full = [path for path, script in nearby if name in script.saving]
        in_part = [path for path, script in nearby if word in script.saving]
        by_variable = [path for path, script in nearby if not script.words.isdisjoint(holders[path] | constants)]
        passed_on = [path for path, script in nearby if script.saving and NO_VARIABLE in holders[path]]
        return list(dict.fromkeys(in_full + by_variable + in_part + passed_on))

    def _scripts_near(self, folder: Path) -> list[tuple[Path, Skimmed]]:
        """Those in this folder, the one above it and the folders in either, and then those nearest to the root."""
        root = self.root_of(folder)
        near = [(base, pattern) for base in (folder, folder.parent) if base.is_relative_to(root) for pattern in _NEARBY]
        far = ((base, pattern) for base in self._top_folders(root) for pattern in _NEARBY[:2])
        paths = (path for base, pattern in chain(near, far) for path in self._listing(base, pattern))
        nearby: dict[Path, None] = {}
        for path in (path for path in paths if not path.parent.name.startswith(".")):
            nearby[path] = None
            if len(nearby) == MOST_NEIGHBOURS:
                break
        return [(path, self._skimmed(path)) for path in nearby if not path.is_symlink()]


def _listing(folder: Path, pattern: str) -> list[Path]:
    return sorted(islice(folder.glob(pattern), MOST_NEIGHBOURS))


def _top_folders(root: Path) -> list[Path]:
    """The root and the folders near it, the highest first, without hidden and linked ones."""
    folders = [root]
    for folder in folders:
        with suppress(OSError), os.scandir(folder) as entries:
            inside = (each for each in islice(entries, MOST_ENTRIES) if not each.name.startswith("."))
            found = sorted(Path(each) for each in inside if each.is_dir(follow_symlinks=False))
            folders += found[: MOST_FOLDERS - len(folders)]
    return folders


def _root_of(folder: Path) -> Path:
    here = Path.cwd().resolve()
    return project_root(folder) or (here if folder.is_relative_to(here) else folder)
