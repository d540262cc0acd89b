"""A script or notebook as designs, one for each evaluation in it. The code is parsed, never imported or run."""

import re
from dataclasses import dataclass
from pathlib import Path

from loo_advisor.core.design import Design
from loo_advisor.core.options import Options
from loo_advisor.core.paths import shown_path
from loo_advisor.core.record import Location
from loo_advisor.scripts.ignores import Ignores, find_ignores
from loo_advisor.scripts.project import Project
from loo_advisor.scripts.source import read_source

_MAY_EVALUATE = re.compile(
    r"fit|split|cross_val|\.score|predict|_curve|permutation_test|metrics|backward|train|eval|\.cv\("
)
"""Most files in a project have none of these words, and need only be parsed."""


@dataclass(frozen=True)
class Scan:
    designs: tuple[Design, ...]
    ignores: dict[str, Ignores]
    """For the file, and for each that it was followed into."""
    notices: tuple[str, ...] = ()
    fault: str | None = None
    """Why some of the script's statements do not parse."""

    def is_ignored(self, code: str, location: Location) -> bool:
        """Whether a comment on the statement at this location ignores the code."""
        return code in self.ignores.get(location.path, {}).get((location.cell, location.line), ())


def scan_file(path: Path, options: Options, project: Project | None = None) -> Scan:
    cells, notices, fault = read_source(path)
    if not any(_MAY_EVALUATE.search(cell.text) for cell in cells):
        return Scan((), {}, notices, fault)
    from loo_advisor.scripts.designs import designs_of
    from loo_advisor.scripts.flow.interpreter import interpret

    script = interpret(path, cells, project or Project())
    designs = designs_of(script, options)
    others = script.followed if designs else {}
    ignores = {str(shown_path(other)): find_ignores(others[other]) for other in others} | {
        str(path): find_ignores(cells)
    }
    return Scan(designs, ignores, (*notices, *script.notices), fault)
