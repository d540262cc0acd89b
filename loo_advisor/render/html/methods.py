"""A methods paragraph for a paper. It states only what the run did, or what the recommendation will do."""

import re
from collections.abc import Iterator, Sequence

from loo_advisor.concepts.metrics import find_metric, known_metrics
from loo_advisor.concepts.models import RECIPES
from loo_advisor.concepts.schemes import SCHEMES, inner_scheme, scheme_of
from loo_advisor.concepts.tasks import TASKS
from loo_advisor.core.comparison import Compared
from loo_advisor.core.design import Design
from loo_advisor.core.outcome import Outcome
from loo_advisor.core.profile import Profile
from loo_advisor.core.report import Recommendation
from loo_advisor.core.scores import Score, interval_sentence
from loo_advisor.core.words import counted, joined, quoted, short_name, shortened
from loo_advisor.render.figures import figure, interval_text
from loo_advisor.render.notes import metrics_by

_METRICS = {
    "mean_squared_error": "mean squared error",
    "root_mean_squared_error": "root mean squared error",
    "mean_absolute_error": "mean absolute error",
    "r2_score": "R²",
    "roc_auc_score": "ROC AUC",
    "brier_score_loss": "Brier score",
    "ppv": "positive predictive value",
    "npv": "negative predictive value",
    "mase": "mean absolute scaled error",
}
_AGGREGATIONS = {
    "mean over rows": "averaged over the held-out rows",
    "mean over groups": "averaged within each group and then over groups",
    "root of the mean over rows": "the root of the mean over the held-out rows",
    "root of the mean over groups": "the root of the mean over groups, each weighted equally",
    "pooled": "computed on the pooled held-out predictions",
    "pooled, which biases it": "computed on the pooled held-out predictions, which is a biased estimate",
    "mean over folds": "computed on each test set and averaged",
}


def run_methods(outcome: Outcome) -> str:
    results = [
        *_nesting(outcome),
        *_scores(outcome),
        *_intervals(outcome.scores),
        *_comparisons(outcome),
        *_final_model(outcome),
    ]
    return _paragraph(outcome, _model(outcome.design) if outcome.scheme.fits else "", results)


def comparison_methods(compared: Compared) -> str:
    outcome, models = compared.reference, quoted([each.model for each in compared.outcomes])
    results = [f"Each model was compared with {quoted([outcome.model])} on the same held-out rows."]
    if compared.wins:
        results.append(f"The settings of {quoted(list(compared.wins))} were chosen within each training set.")
    if methods := {_metric(each.metric): each.interval_method for each in compared.differences if each.interval_method}:
        results.append(interval_sentence(methods))
    if len(compared.outcomes) > 2:
        results.append("P-values were adjusted by Holm's method for each metric, and intervals were not.")
    return _paragraph(outcome, f"The models were {models}, each fitted anew for each split.", results)


def _paragraph(outcome: Outcome, model: str, results: Sequence[str]) -> str:
    design, data, is_ours = outcome.design, outcome.design.required_data, bool(outcome.scheme.fits)
    versions = joined([f"{name} {version}" for name, version in outcome.versions.items()])
    splits = outcome.scheme.splits // design.plan.repeats
    how = f"by {_described(design, splits)}" if design.folds or splits > 1 else "on these rows as one test set"
    sentences = [
        *_data(data),
        *_given_away(outcome, data),
        model if is_ours else "The predictions were made elsewhere, and were taken to be held out.",
        f"Performance was estimated {how}.",
        *_caveats(outcome),
        *results,
        f"The analysis used {versions}" + (f", with random seed {outcome.seed}." if is_ours else "."),
    ]
    return " ".join(sentences)


def _final_model(outcome: Outcome) -> Iterator[str]:
    if test := outcome.permutation:
        yield f"A permutation test of {test.shuffled}, with {counted(test.draws, 'draw')}, gave p = {test.p_value:.2g}."
    if outcome.scheme.fits:
        rows = "the training table" if outcome.design.options.test else "all rows"
        yield f"The final model was fitted separately, by the same procedure, on {rows}."


def planned_methods(design: Design, advice: Recommendation) -> str:
    """For a protocol or a preregistration."""
    sentences = [
        f"Performance will be estimated by {_described(design, advice.splits // advice.repeats)}.",
        "All preprocessing will be learned from the training rows of each split.",
    ]
    if design.plan.candidates != 1 and design.data and design.goal:
        inner = inner_scheme(design.data, design.goal).inner_prose(design.plan.inner_folds)
        sentences.append(f"Candidates will be compared within each training set, {inner}.")
    pooled = [metric.name for metric in known_metrics(design.plan) if metric.aggregation == "pooled"]
    if pooled and advice.aggregate == "pooled":
        sentences.append(f"The {_metrics(pooled)} will be computed on the pooled held-out predictions.")
    if scheme_of(design.plan).uses_seed:
        sentences.append(f"The splits will be drawn with random seed {design.options.seed}.")
    return " ".join(sentences)


def _described(design: Design, splits: int) -> str:
    text, repeats = scheme_of(design.plan).prose(design, splits), design.plan.repeats
    return f"{text}, repeated {repeats:,} times" if repeats > 1 else text


def _data(data: Profile) -> Iterator[str]:
    classes = f" ({len(data.class_counts):,} classes)" if data.class_counts else ""
    inputs = f" from {counted(len(data.features), 'input')}" if data.features else ""
    yield f"We predicted {quoted([data.target or 'the target'])}{classes}{inputs} in {counted(data.rows, 'row')}."
    if data.rows_without_target:
        yield f"We excluded a further {counted(data.rows_without_target, 'row')} with no value of the target."


def _given_away(outcome: Outcome, data: Profile) -> Iterator[str]:
    if columns := [name for finding in outcome.left_out for name in finding.columns if name != data.target]:
        yield f"We left out {quoted(list(dict.fromkeys(columns)))}, as not known before the target is."
    if outcome.suspects:
        yield f"The inputs included {quoted(outcome.suspects)}, which may give the target away."


def _model(design: Design) -> str:
    models, options = design.plan.models, design.options
    titles = [RECIPES[each.name].title if each.name in RECIPES else short_name(each.name) for each in models]
    names = joined(list(dict.fromkeys(titles)), "or")
    settings = f" ({shortened('; '.join(options.param))})" if options.param else ""
    if not all(each.name in RECIPES for each in models):
        return f"The model was {names}{settings}, fitted anew on the training rows of each split."
    steps = ["scaling"] if design.data and design.data.plain_inputs else ["scaling", "any imputation or encoding"]
    if options.top_features:
        kept = joined([f"{count:,}" for count in options.top_features], "or")
        steps.append(f"the selection of the {kept} best inputs by F-statistic")
    learned = f"all preprocessing ({joined(steps)}) learned from the training rows of each split"
    return f"The model was {names}{settings}, with {learned}."


def _caveats(outcome: Outcome) -> Iterator[str]:
    design = outcome.design
    if outcome.chosen == "forced":
        yield "These splits are unsound for this data, so the scores are not valid estimates of performance."
    elif outcome.scored_with_leak:
        yield "These splits let related rows fall on both sides, so the scores may be optimistic."
    elif outcome.goal.future:
        yield "The inputs were assumed to be known at the time of prediction."
    time = design.required_data.time
    if time and time.undated and scheme_of(design.plan).forward and design.plan.reshuffled:
        yield f"The backtest left out {counted(time.undated, 'row')} with no time."
    space = design.required_data.space
    if space and space.unplaced and "space" in scheme_of(design.plan).axes and design.plan.reshuffled:
        yield f"The regions left out {counted(space.unplaced, 'row')} with no position."


def _nesting(outcome: Outcome) -> Iterator[str]:
    if not (selection := outcome.selection):
        return
    plan = outcome.design.plan
    among = f"among {plan.candidates:,} candidates" if plan.candidates and plan.candidates > 1 else "among the settings"
    how = f"{_metric(outcome.scores[0].metric)} {SCHEMES[outcome.inner_scheme].inner_prose(plan.inner_folds)}"
    if plan.inner and outcome.candidates == 1:  # a single estimator that searches, with its own folds and score
        how = plan.inner.owner if "Search" in plan.inner.owner else "the model's own search"
    yield (
        f"The choice {among} was nested: it was made within each training set, by {how}, and no test row took part "
        f"in it. On all rows it fell on {quoted([selection.final])}."
    )


def _metric(name: str) -> str:
    if not (metric := find_metric(name)):
        return short_name(name)
    words = _METRICS.get(metric.function) or _METRICS.get(metric.name) or metric.name.replace("_", " ")
    details = ["one class against another"] if "ovo" in metric.name else []
    if metric.function == "roc_auc_score" and metric.average == "weighted":
        details.append("weighted by class size")
    if keywords := re.search(r"\((.*)\)", name):  # with max_fpr=0.1, say, it is another quantity
        details.append(keywords[1])
    return f"{words} ({', '.join(details)})" if details else words


def _metrics(names: Sequence[str]) -> str:
    return joined([_metric(name) for name in names])


def _scores(outcome: Outcome) -> Iterator[str]:
    for score in outcome.scores:
        interval = f"; 95% interval {interval_text(score.interval)}" if score.interval else ""
        how = _AGGREGATIONS.get(score.aggregation, score.aggregation)
        yield f"The {_metric(score.metric)} was {figure(score.value, score.interval)} ({how}{interval})."
    if outcome.design.plan.repeats > 1:
        roots = any(score.aggregation.startswith("root") for score in outcome.scores)
        yield f"Scores were averaged over the repeats{', before any root was taken' if roots else ''}."
    data, metrics = outcome.report.design.data, {score.metric for score in outcome.scores}
    if data and len(data.class_counts) > 2 and metrics & {"auc", "roc_auc_ovr"}:
        yield "The ROC AUC is the unweighted mean over classes, each against the rest."
    if outcome.positive is not None:
        cut_off = "" if outcome.threshold is None else f", predicted from a probability of {outcome.threshold:g}"
        yield f"The positive class was {quoted([outcome.positive])}{cut_off}."
    if column := outcome.design.options.sample_weight:
        yield f"Rows were weighted by {quoted([column])}, in the fit and in the scores."


def _intervals(scores: Sequence[Score]) -> Iterator[str]:
    if methods := {_metric(score.metric): score.interval_method for score in scores if score.interval_method}:
        yield interval_sentence(methods)
    for reason, names in metrics_by(scores, lambda score: score.no_interval).items():
        yield f"No interval is given for {_metrics(names)} ({reason})."


def _comparisons(outcome: Outcome) -> Iterator[str]:
    score, data = outcome.scores[0], outcome.design.required_data
    of_group = " of each group" if data.entities else ""
    naive = TASKS[data.task or "regression"].baseline
    figures = {
        f"predicting the training {naive}": score.baseline,
        f"carrying forward the last training value{of_group}": score.last_value,
        "carrying forward the last training value from the same point of the season": score.seasonal,
    }
    if known := [f"{figure(value, score.interval)} when {how}" for how, value in figures.items() if value is not None]:
        yield f"On the same splits, the {_metric(score.metric)} was {joined(known)}."
    for use in outcome.other_uses:
        if (value := getattr(score, use.field)) is not None:
            yield f"Assessed {use.setting}, by {use.scheme}, it was {figure(value, score.interval)}."
