"""A script or notebook as designs, one for each evaluation in it. The code is parsed, never imported or run."""

from dataclasses import dataclass
from pathlib import Path

from loo_advisor.core.design import Design
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location
from loo_advisor.scripts.ignores import Ignores, find_ignores
from loo_advisor.scripts.source import read_cells


@dataclass(frozen=True)
class Scan:
    designs: tuple[Design, ...]
    ignores: Ignores

    def is_ignored(self, code: str, location: Location) -> bool:
        """Whether a comment on the statement at this location ignores the code."""
        return code in self.ignores.get((location.cell, location.line), ())


def scan_file(path: Path, options: Options) -> Scan:
    cells = read_cells(path)
    return Scan((), find_ignores(cells))
