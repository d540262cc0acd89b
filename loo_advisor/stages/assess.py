"""Stage 4: from held-out predictions to the record of what ran, why, and how it scored."""

from collections.abc import Iterator, Sequence

from loo_advisor.advice.engine import apply_rules, verdict_of
from loo_advisor.advice.goal import goal_of
from loo_advisor.advice.phrasing import as_options, structure, unseen_option
from loo_advisor.concepts.axes import AXES, heading, setting
from loo_advisor.concepts.metrics import Metric, find_metric
from loo_advisor.concepts.schemes import title_of
from loo_advisor.core.outcome import OtherUse, Outcome, Selection
from loo_advisor.core.record import Severity
from loo_advisor.core.report import Finding, Verdict
from loo_advisor.core.words import listed
from loo_advisor.evaluate.models.estimators import model_settings
from loo_advisor.evaluate.scoring import assess as scoring
from loo_advisor.evaluate.scoring.breakdown import RowLosses
from loo_advisor.evaluate.scoring.subgroups import scores_by
from loo_advisor.inputs.rows import row_names
from loo_advisor.stages.assessed import library_versions
from loo_advisor.stages.choose import Schedule
from loo_advisor.stages.command import repeating_command
from loo_advisor.stages.execute import Executed
from loo_advisor.stages.experiment import experiment_of
from loo_advisor.stages.leaking_inputs import suspects
from loo_advisor.stages.prepare import Prepared


def assess(schedule: Schedule, executed: Executed, left_out: Sequence[Finding]) -> Outcome:
    """`left_out` holds the findings about inputs that were taken away before the run."""
    main, settled, validation = schedule.main, schedule.settled, executed.main
    prepared = main.prepared
    dataset, measures = prepared.table.dataset, prepared.metrics.measures
    names = row_names(dataset)
    experiment = experiment_of(prepared.table, main.design, main.folds, forced=settled.chosen == "forced")
    tuned_by = _tuning_metrics(prepared)
    scores = scoring.assess(experiment, measures, validation.repeats, executed.others, tuned_by=tuned_by)
    losses = RowLosses(experiment, measures[0], validation.repeats)

    influence = losses.influence(names, prepared.X, dataset.profile.features, main.folds[0])
    reported = settled.reported.replace(influence=influence, carrying_inputs=executed.carrying_inputs)
    verdict = verdict_of(reported, settled.advice)
    avoided, standing = _sorted_out(schedule, verdict)
    findings = (*left_out, *sorted([*avoided, *standing], key=lambda finding: (finding.rank, finding.code)))
    verdict = verdict.replace(
        findings=findings,
        passed=tuple(code for code in verdict.passed if all(code != finding.code for finding in findings)),
        notices=(*dataset.notices, *settled.notices, *executed.notices),
    )
    wins = dict(sorted(validation.wins.items(), key=lambda entry: (-entry[1], entry[0])))
    unnested = dict(sorted(executed.unnested.items(), key=lambda entry: measures[0].metric.shortfall(entry[1])))
    return Outcome(
        report=verdict,
        design=main.as_run,
        model=_model_name([candidate.name for candidate in prepared.candidates]),
        settings={} if executed.final_model is None else model_settings(executed.final_model),
        candidates=len(prepared.candidates),
        scheme=main.scheme,
        inner_scheme=main.procedure.inner.name,
        chosen=settled.chosen,
        plan_fault=settled.fault,
        settled=tuple(dict.fromkeys([*left_out, *avoided])),
        left_out=tuple(left_out),
        planned_scheme=title_of(schedule.others["planned"].design) if "planned" in executed.others else None,
        other_uses=tuple(_other_uses(schedule, executed)),
        suspects=tuple(suspects(prepared.table)),
        engine="refit" if validation.why_refit else "shortcut",
        why_refit=validation.why_refit,
        scores=scores,
        by=scores_by(experiment, measures, validation.repeats, *dataset.by) if dataset.by else (),
        positive=prepared.metrics.positive,
        selection=Selection(wins=wins, final=executed.winner, unnested=unnested) if executed.winner else None,
        breakdown=losses.breakdown(names, experiment.layout.entity),
        warnings=executed.warnings,
        estimated_seconds=executed.estimated_seconds,
        seconds=executed.seconds,
        seed=prepared.table.options.seed,
        versions=library_versions(),
        command=repeating_command("run", prepared.table, main.design, settled.chosen),
    )


def _model_name(candidates: list[str]) -> str:
    models = listed(list(dict.fromkeys(name.partition(" ")[0] for name in candidates)), 3)
    return f"best of {len(candidates):,} candidates of {models}" if len(candidates) > 1 else candidates[0]


def _sorted_out(schedule: Schedule, verdict: Verdict) -> tuple[list[Finding], list[Finding]]:
    """The findings about the plan that the run avoided, and those that apply to what ran."""
    if schedule.settled.chosen == "forced":
        return [], list(verdict.findings)
    ran, reported = schedule.main.as_run, verdict.design
    # A run aggregates each metric soundly and draws the inner splits itself, whatever the plan said.
    plan = ran.plan.replace(stated=False, inner=None, groups_passed=False, obstacles=())
    after = apply_rules(ran.replace(plan=plan, influence=reported.influence, carrying_inputs=reported.carrying_inputs))
    unknown = {entry.code for entry in after.not_checked}
    ran_another = schedule.settled.chosen != "as planned"

    avoided, standing = [], []
    for finding in verdict.findings:
        threshold: Severity = "warning" if finding.reaches("warning") else "note"
        same = (each for each in after.findings if (each.code, each.columns) == (finding.code, finding.columns))
        if again := next((each for each in same if each.reaches(threshold)), None):
            standing.append(again if ran_another else finding)
        elif finding.code in unknown:
            standing.append(finding)
        else:
            avoided.append(finding)
    raised = {finding.code for finding in verdict.findings}
    return avoided, [*standing, *(each for each in after.findings if ran_another and each.code not in raised)]


def _other_uses(schedule: Schedule, executed: Executed) -> Iterator[OtherUse]:
    for axis in AXES.values():
        if axis.score_field and axis.score_field in executed.others:
            design = schedule.others[axis.score_field].design
            entities = design.required_data.entities if goal_of(design).new_groups else ()
            yield OtherUse(
                field=axis.score_field,
                heading=heading(design.data, goal_of(design)),
                setting=setting(design.data, goal_of(design)),
                scheme=title_of(design),
                options=as_options(structure(design) | unseen_option(design)),
                held_out=entities[0].columns if entities else (),
            )


def _tuning_metrics(prepared: Prepared) -> list[Metric | None]:
    """The metric that chose among candidates, if there was a choice; None if it is not known."""
    if len(prepared.candidates) > 1:
        return [prepared.metrics.measures[0].metric]
    plan = prepared.table.design.plan  # the user's own search
    if plan.candidates == 1:
        return []
    return [find_metric(plan.inner.metric.name) if plan.inner and plan.inner.metric else None]
