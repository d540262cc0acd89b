"""A script or notebook as designs, one for each evaluation in it. The code is parsed, never imported or run."""

import re
from dataclasses import dataclass
from pathlib import Path

from loo_advisor.core.design import Design
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location
from loo_advisor.scripts.ignores import Ignores, find_ignores
from loo_advisor.scripts.source import read_cells

_MAY_EVALUATE = re.compile(r"fit|split|cross_val|predict|_curve|permutation_test|metrics")
"""Most files in a project have none of these words, and need only be parsed."""


@dataclass(frozen=True)
class Scan:
    designs: tuple[Design, ...]
    ignores: Ignores

    def is_ignored(self, code: str, location: Location) -> bool:
        """Whether a comment on the statement at this location ignores the code."""
        return code in self.ignores.get((location.cell, location.line), ())


def scan_file(path: Path, options: Options) -> Scan:
    cells = read_cells(path)
    if not any(_MAY_EVALUATE.search(cell.text) for cell in cells):
        return Scan((), {})
    from loo_advisor.scripts.designs import designs_of
    from loo_advisor.scripts.flow.interpreter import find_evaluations

    return Scan(designs_of(find_evaluations(path, cells), str(path), options), find_ignores(cells))
