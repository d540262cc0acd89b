"""A table in hand with its plan: the one place where a dataset meets real folds."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from loo_advisor.advice.folds import folds_of
from loo_advisor.advice.goal import default_unseen, goal_of
from loo_advisor.concepts.metrics import known_metrics
from loo_advisor.concepts.models import DEFAULT_RECIPE, is_own_model
from loo_advisor.concepts.schemes import SCHEMES, parse_scheme, scheme_of
from loo_advisor.core.design import Design, FoldFacts, Plan
from loo_advisor.core.errors import AdvisorError
from loo_advisor.core.options import Options
from loo_advisor.core.record import Location
from loo_advisor.core.scheme_spec import SchemeSpec
from loo_advisor.evaluate.folds.base import Folds
from loo_advisor.evaluate.folds.drawing import draw
from loo_advisor.evaluate.folds.inspection import inspect_folds
from loo_advisor.evaluate.folds.splitters import FixedSplitter
from loo_advisor.evaluate.layout import Layout
from loo_advisor.inputs.audit import audit_of
from loo_advisor.inputs.given_folds import given_folds, with_given_plan
from loo_advisor.inputs.live import frozen_notices, grids_of, live_plan, models_of, with_obstacles
from loo_advisor.inputs.plans import lacking, task_of
from loo_advisor.inputs.request import Request
from loo_advisor.inputs.rows import layout_of, rows_in_file
from loo_advisor.inputs.sources import Source, load_source
from loo_advisor.inputs.test_file import PART_COLUMN, load_with_test_rows
from loo_advisor.tables.dataset import Dataset


@dataclass(frozen=True)
class TableInput:
    request: Request
    source: Source
    models: tuple[Any, ...]
    """Estimators and names."""
    grids: tuple[Mapping[str, Any], ...]
    dataset: Dataset
    layout: Layout
    design: Design
    given: list[Folds] | None
    """The folds of a splitter, index pairs or a fold column. They are drawn once: those checked are those run."""
    _drawn: dict[SchemeSpec, list[Folds]] = field(default_factory=dict, init=False)
    _inspected: dict[SchemeSpec, FoldFacts] = field(default_factory=dict, init=False)

    @property
    def options(self) -> Options:
        return self.design.options

    @property
    def has_plan(self) -> bool:
        return self.options.cv is not None or self.request.cv is not None

    @property
    def models_to_fit(self) -> tuple[Any, ...]:
        return self.models or (DEFAULT_RECIPE[self.layout.task],)

    @property
    def buffer(self) -> float:
        """How far training rows stay from a tested region."""
        return self.dataset.spatial_range / 2

    def complete(self, spec: SchemeSpec) -> SchemeSpec:
        """`spec` with the arguments that only the values can give."""
        return replace(spec, buffer=self.buffer) if "space" in SCHEMES[spec.name].axes else spec

    def draw(self, spec: SchemeSpec) -> list[Folds]:
        if spec not in self._drawn:
            self._drawn[spec] = draw(self.complete(spec), self.layout)
        return self._drawn[spec]

    def is_given(self, design: Design) -> bool:
        """Whether the design's plan is the user's own folds, which no name could draw."""
        return self.given is not None and (design.plan.assigned or not design.plan.reshuffled)

    def folds_of(self, design: Design) -> list[Folds]:
        return self.given if self.given and self.is_given(design) else self.draw(design.spec)

    def splitter(self, folds: Sequence[Folds]) -> FixedSplitter:
        if self.options.test:  # the test table's rows follow the training table's
            return FixedSplitter(folds, self.dataset.rows, len(self.source.table.frame))
        return FixedSplitter(folds, self.dataset.file_rows, rows_in_file(self.source))

    def measured(self, design: Design) -> Design:
        """The design with the facts about the real folds of its named scheme."""
        spec, folds = design.spec, self.draw(design.spec)
        if spec not in self._inspected:
            facts = inspect_folds(folds, self.layout, self.dataset.groupings, spec)
            # A short block is nearly all edge, but it is what was asked for.
            self._inspected[spec] = facts.replace(kept_apart=(*(facts.kept_apart or ()), *SCHEMES[spec.name].axes))
        if spec.horizon_seconds and SCHEMES[spec.name].forward:  # only the dates tell how many origins there are
            design = design.replace(plan=design.plan.replace(k=int(folds[0].scoring_fold.max()) + 1))
        return design.replace(folds=self._inspected[spec])

    def measured_if_unsure(self, design: Design) -> Design:
        """Drawing most folds loads scikit-learn, so `check` does it only where the profile cannot settle a scheme."""
        needs_variety = any(metric.needs_variety for metric in known_metrics(design.plan))
        unsure = folds_of(design).test_lacks_variety is None and (needs_variety or scheme_of(design.plan).forward)
        return self.measured(design) if unsure else design

    def without(self, columns: Sequence[str]) -> "TableInput":
        """The same table with these columns left out of the inputs."""
        options = self.options.replace(drop=(*self.options.drop, *columns))
        dataset = _dataset(self.source, options.replace(unseen=self._settled_unseen), self.design.plan, self.models)
        return replace(self, dataset=dataset, design=self.design.replace(options=options, data=dataset.profile))

    @property
    def _settled_unseen(self) -> str | None:
        """The goal, where the plan has made it another than the options alone would."""
        unseen = goal_of(self.design).unseen
        return self.options.unseen if unseen == default_unseen(self.dataset.profile, self.options) else unseen

    def with_options(self, options: Options) -> "TableInput":
        """The same rows as these options would give them, without the user's own folds."""
        if fold_column := parse_scheme(self.options.cv).column:
            options = options.replace(drop=(*options.drop, fold_column))
        source = replace(self.source, options=options.replace(cv=None))
        return table_from(replace(self.request, cv=None), source, self.models)


@contextmanager
def naming(source: Source) -> Iterator[None]:
    """Errors name the file that they are about."""
    try:
        yield
    except AdvisorError as error:
        if source.given is not None or str(error).startswith(source.name):
            raise
        raise AdvisorError(f"{source.name}: {error}") from error.__cause__


def load_table(request: Request, *, load_models: bool = False) -> TableInput:
    """Only with `load_models` is the user's own code run."""
    models = models_of(request, load=load_models)
    source = load_source(request) if request.test_data is None else load_with_test_rows(request)
    return table_from(request, source, models)


def table_from(request: Request, source: Source, models: tuple[Any, ...] = ()) -> TableInput:
    plan = live_plan(replace(request, options=request.options.replace(cv=source.options.cv)), models)
    with naming(source):
        dataset = _dataset(source, source.options, plan, models)
        if problem := lacking(source.options, plan, dataset.profile):
            raise AdvisorError(problem)
        design = Design(location=Location(path=source.name), options=source.options, plan=plan, data=dataset.profile)
        layout = layout_of(source, dataset, design)
        if given := given_folds(request.cv, source, dataset, layout):
            design = design.replace(folds=inspect_folds(given, layout, dataset.groupings, design.spec))
            design = with_given_plan(design, request.cv, given, layout)
            design = design.replace(audit=audit_of(given[0], dataset, layout, design) if design.plan.assigned else None)
        if dataset.y is not None:
            design = with_obstacles(design, request.cv, models, layout)
        table = TableInput(request, source, models, grids_of(request), dataset, layout, design, given)
        # What is known in use is an input, so a plan that changes the goal changes the inputs.
        return table if table._settled_unseen == source.options.unseen else table.without(())


def _takes_text(model: Any) -> bool:
    if isinstance(model, str):
        return not is_own_model(model)
    from loo_advisor.evaluate.models.text_for_trees import is_bare_tree_model

    return is_bare_tree_model(model)


def _dataset(source: Source, options: Options, plan: Plan, models: Sequence[Any]) -> Dataset:
    takes_text = all(map(_takes_text, models))
    dataset = source.dataset(options, task_of(options, plan.metrics, plan.models), encodes_categories=takes_text)
    left_out = tuple(each for each in dataset.profile.left_out if each.column != PART_COLUMN)
    profile = dataset.profile.replace(left_out=left_out)
    return replace(dataset, profile=profile, notices=(*dataset.notices, *frozen_notices(models)))
