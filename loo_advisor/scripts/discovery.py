"""Finding the scripts and notebooks in a folder."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loo_advisor.core.errors import AdvisorError

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

SUFFIXES = (".py", ".ipynb")
_NEVER_SOURCE = {".git", ".hg", ".ipynb_checkpoints", ".nox", ".tox", "__pycache__", "node_modules", "site-packages"}
_ENVIRONMENT_MARKERS = {"pyvenv.cfg", "conda-meta"}


class _Patterns(NamedTuple):
    """Gitignore-style patterns, and the folder that they are relative to."""

    folder: Path
    spec: "GitIgnoreSpec"

    def verdict(self, path: Path, is_folder: bool) -> bool | None:
        """True to leave it out, False where a `!` pattern takes it back in, None where no pattern speaks."""
        if path == self.folder or not path.is_relative_to(self.folder):
            return None
        return self.spec.check_file(path.relative_to(self.folder).as_posix() + "/" * is_folder).include


def find_scripts(folder: Path, exclude: Sequence[str], root: Path) -> list[Path]:
    """The scripts and notebooks under a folder, but for those that git ignores or `exclude` names."""
    start = folder.resolve()
    excluded = [_exclusions(exclude, root)] if exclude else []
    found = []
    pending = [(start, [patterns for above in _folders_above(start) for patterns in _gitignore(above)])]
    while pending:
        current, ignored = pending.pop()
        entries = _entries(current)
        if current != start and any(entry.name in _ENVIRONMENT_MARKERS for entry in entries):
            continue
        ignored = [*_gitignore(current), *ignored]
        for entry in entries:
            is_folder = entry.is_dir(follow_symlinks=False)
            if not (entry.name not in _NEVER_SOURCE if is_folder else entry.name.endswith(SUFFIXES)):
                continue
            path = current / entry.name
            if _left_out(path, is_folder, excluded) or _left_out(path, is_folder, ignored):
                continue
            if is_folder:
                pending.append((path, ignored))
            elif entry.is_file():
                found.append(folder / path.relative_to(start))
    return sorted(found)


def is_excluded(path: Path, exclude: Sequence[str], root: Path) -> bool:
    """Whether gitignore-style patterns, relative to `root`, name this path."""
    return bool(exclude and _exclusions(exclude, root).verdict(path.parent.resolve() / path.name, path.is_dir()))


def _left_out(path: Path, is_folder: bool, nearest_first: list[_Patterns]) -> bool:
    verdicts = (patterns.verdict(path, is_folder) for patterns in nearest_first)
    return next((verdict for verdict in verdicts if verdict is not None), False)


def _entries(folder: Path) -> list[os.DirEntry[str]]:
    try:
        return list(os.scandir(folder))
    except OSError as error:
        raise AdvisorError(f"{folder}: cannot list this folder: {error.strerror}.") from error


def _folders_above(folder: Path) -> list[Path]:
    """The nearest first, up to the top of the repository. Outside a repository, git would read none of them."""
    chain = [folder, *folder.parents]
    top = next((depth for depth, above in enumerate(chain) if (above / ".git").exists()), 0)
    return chain[1 : top + 1]


def _gitignore(folder: Path) -> Iterator[_Patterns]:
    try:
        lines = (folder / ".gitignore").read_text("utf-8-sig", errors="replace").splitlines()
    except OSError:
        return
    from pathspec import GitIgnoreSpec

    yield _Patterns(folder, GitIgnoreSpec.from_lines(filter(_is_valid, lines)))  # git skips malformed lines too


def _is_valid(pattern: str) -> bool:
    try:
        _compiled((pattern,))
    except AdvisorError:
        return False
    return True


def _exclusions(exclude: Sequence[str], root: Path) -> _Patterns:
    return _Patterns(root.resolve(), _compiled(tuple(exclude)))


@lru_cache
def _compiled(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        return GitIgnoreSpec.from_lines(patterns)
    except (ValueError, re.error) as error:
        raise AdvisorError(f"Not a gitignore-style pattern: {error}") from error
