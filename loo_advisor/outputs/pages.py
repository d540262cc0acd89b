"""Reports and results as HTML."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.report import Verdict
from loo_advisor.render.html.exhibits import FoldMaps

if TYPE_CHECKING:
    from loo_advisor.inputs.table import TableInput
    from loo_advisor.stages.assessed import Assessed, FinishedComparison

MOST_MAPPED_TABLES = 8
"""Each pair of fold maps costs tens of kB and, on a large table, a second of drawing folds."""


def require_page_extra() -> None:
    if missing := [name for name in ("jinja2", "matplotlib") if not find_spec(name)]:
        raise AdvisorError(f"The HTML report needs {' and '.join(missing)}: pip install 'loo-advisor[report]'")


def reports_page(reports: Sequence[tuple[Verdict, "TableInput | None"]]) -> str:
    require_page_extra()
    from loo_advisor.render.html import page

    tables = [(place, verdict, table) for place, (verdict, table) in enumerate(reports) if table]
    tables.sort(key=lambda entry: not entry[1].fails())
    maps = {place: _fold_maps(verdict, table) for place, verdict, table in tables[:MOST_MAPPED_TABLES]}
    return page.reports_page([(verdict, maps.get(place)) for place, (verdict, _) in enumerate(reports)])


def _fold_maps(verdict: Verdict, table: "TableInput") -> FoldMaps:
    from loo_advisor.outputs.fold_maps import checked_maps

    return checked_maps(table, verdict)


def comparison_page(finished: "FinishedComparison") -> str:
    """One model has the page of a run."""
    if len(finished.models) == 1:
        return result_page(finished.models[0])
    require_page_extra()
    from loo_advisor.outputs.fold_maps import run_maps
    from loo_advisor.render.html import page

    return page.comparison_page(finished.compared, run_maps(finished.models[-1]))


def result_page(run: "Assessed") -> str:
    require_page_extra()
    from loo_advisor.outputs.fold_maps import run_maps
    from loo_advisor.outputs.prediction_figures import prediction_figures
    from loo_advisor.render.html import page

    return page.result_page(run.outcome, run_maps(run), prediction_figures(run))
