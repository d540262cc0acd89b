"""Reports and results as HTML."""

from collections.abc import Sequence
from importlib.util import find_spec
from typing import TYPE_CHECKING

from loo_advisor.api.report import Report
from loo_advisor.core.errors import AdvisorError
from loo_advisor.render.html.exhibits import FoldMaps

if TYPE_CHECKING:
    from loo_advisor.api.result import Result

MOST_MAPPED_TABLES = 8
"""Each pair of fold maps costs tens of kB and, on a large table, a second of drawing folds."""


def require_page_extra() -> None:
    if missing := [name for name in ("jinja2", "matplotlib") if not find_spec(name)]:
        raise AdvisorError(f"The HTML report needs {' and '.join(missing)}: pip install 'loo-advisor[report]'")


def reports_page(reports: Sequence[Report]) -> str:
    require_page_extra()
    from loo_advisor.render.html import page

    tables = sorted((report for report in reports if report.study), key=lambda report: not report.verdict.fails())
    maps = {report: _fold_maps(report) for report in tables[:MOST_MAPPED_TABLES]}
    return page.reports_page([(report.verdict, maps.get(report)) for report in reports])


def _fold_maps(report: Report) -> FoldMaps:
    from loo_advisor.api.page_folds import checked_maps

    assert report.study is not None
    return checked_maps(report.study, report.verdict)


def result_page(result: "Result") -> str:
    require_page_extra()
    from loo_advisor.api.page_folds import run_maps
    from loo_advisor.api.page_predictions import calibration, confusion, scatter
    from loo_advisor.render.html import page

    return page.result_page(result.outcome, run_maps(result), scatter(result), confusion(result), calibration(result))


def notebook_view(shown: "Report | Result") -> str:
    from loo_advisor.render.html.notebook import report_view, result_view

    return report_view(shown.verdict) if isinstance(shown, Report) else result_view(shown.outcome)
