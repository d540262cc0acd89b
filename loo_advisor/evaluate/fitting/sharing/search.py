"""GridSearchCV and RandomizedSearchCV on shared fits: the same splits, scores and winner."""

import warnings
from collections.abc import Iterator, Sequence
from copy import deepcopy
from typing import Any

import numpy as np
from joblib import effective_n_jobs
from sklearn.base import clone, is_classifier
from sklearn.exceptions import FitFailedWarning
from sklearn.model_selection import ParameterGrid, ParameterSampler
from sklearn.utils.parallel import Parallel, delayed

from loo_advisor.concepts.models import kind_of
from loo_advisor.evaluate.arrays import Rows
from loo_advisor.evaluate.fitting.refit import Responses, fit_on_copy, refit, responses, take
from loo_advisor.evaluate.fitting.sharing.near_ties import keeps_digits, near_best
from loo_advisor.evaluate.fitting.sharing.protocol import FoldData, SolutionPath
from loo_advisor.evaluate.fitting.sharing.search_scores import SearchScorer
from loo_advisor.evaluate.fitting.sharing.search_splits import SearchSplits
from loo_advisor.evaluate.fitting.sharing.tree import SharedFits, model_path
from loo_advisor.evaluate.fitting.shortcuts.protocol import Understood, Unsuitable
from loo_advisor.evaluate.fitting.shortcuts.steps import require_understood, split_pipeline

_COMMON = "estimator scoring n_jobs refit cv verbose pre_dispatch error_score return_train_score"
_SEARCHES = {
    "GridSearchCV": Understood(f"{_COMMON} param_grid"),
    "RandomizedSearchCV": Understood(f"{_COMMON} param_distributions n_iter random_state"),
}


def share(estimator: Any) -> SharedFits:
    """One estimator, as candidate 0. It may end in a search."""
    return SharedFits({0: clone(estimator)}, _search_or_model_path)


def _search_or_model_path(model: Any) -> SolutionPath | None:
    try:
        require_understood(model, _SEARCHES)
    except Unsuitable:
        return model_path(model)
    if not model.refit or callable(model.refit):
        return None
    return SolutionPath(SharedSearch(model), real_fits="each")


def _is_unseeded(model: Any) -> bool:
    return kind_of(type(model).__name__).random and getattr(model, "random_state", 0) is None


class SharedSearch:
    """The solver for one search. Whatever it raises, the real search then runs."""

    def __init__(self, search: Any) -> None:
        self.search = search
        self._grid: SearchGrid | None = None

    def grid(self) -> "SearchGrid":
        """An unseeded RandomizedSearchCV draws other candidates in every fold."""
        if self._grid is None or getattr(self.search, "random_state", 0) is None:
            self._grid = SearchGrid(self.search)
        return self._grid

    def __call__(self, searches: Sequence[Any], fold: FoldData) -> list[Responses | None]:
        if fold.weights is not None:
            raise Unsuitable("the search's scorer may use the weights")
        grid = self.grid()
        winner = grid.best_candidate(fold.X_train, fold.y_train)
        if not (answer := grid.only(winner).predict(fold).get(winner)):
            fitted = fit_on_copy(clone(grid.candidates[winner]), fold.X_train, fold.y_train)
            answer = responses(fitted, fold.X_test, fold.methods)
        return [answer._replace(settings=grid.settings[winner])]


class SearchGrid:
    """A search's candidates, and its choice among them."""

    def __init__(self, search: Any) -> None:
        self.search, self.is_classifier = search, is_classifier(search.estimator)
        if hasattr(search, "param_grid"):
            self.settings = list(ParameterGrid(search.param_grid))
        else:
            seed = deepcopy(search.random_state)
            self.settings = list(ParameterSampler(search.param_distributions, search.n_iter, random_state=seed))
        self.candidates = [clone(search.estimator).set_params(**clone(one, safe=False)) for one in self.settings]
        if any(_is_unseeded(split_pipeline(candidate)[1]) for candidate in self.candidates):
            raise Unsuitable("an unseeded model would draw other random numbers than in the real search")
        self.scorer = SearchScorer(search, self.candidates)
        self.fits = SharedFits(dict(enumerate(self.candidates)))
        self.splits = SearchSplits(search.cv, self.is_classifier)
        self._alone: dict[tuple[int, ...], SharedFits] = {}

    def best_candidate(self, X: Any, y: Any) -> int:
        scorer, splits = self.scorer, self.splits.draw(X, y)
        may_round = scorer.method == "predict" if self.is_classifier else bool(scorer.formula) and keeps_digits(y)
        scores, by_split = np.empty((len(self.candidates), len(splits))), []
        for place, answers in enumerate(self._shared_answers(X, y, splits, may_round)):
            scores[:, place] = self._scores(X, y, *splits[place], answers)
            if not (place or np.isfinite(scores[:, 0]).any()):  # as under leave-one-out with R²: spare the other splits
                raise Unsuitable("no candidate has a score")
            by_split.append(answers)
        means = np.fmax(scores.mean(axis=1), -np.inf)  # NaN comes last
        if not np.isfinite(means.max()):
            raise Unsuitable("no candidate has a score")
        if self.is_classifier or not scorer.formula or len(close := near_best(-means, y, scorer.is_loss)) == 1:
            return int(means.argmax())
        for place, ((train, test), answers) in enumerate(zip(splits, by_split, strict=True)):
            real = [answers[one] if answers[one].is_exact else self._refit(one, X, y, train, test) for one in close]
            scores[close, place] = scorer.exact(take(y, test), real)
        return int(close[scores.mean(axis=1)[close].argmax()])

    def _shared_answers(
        self, X: Any, y: Any, splits: Sequence[tuple[Rows, Rows]], may_round: bool
    ) -> Iterator[dict[int, Responses]]:
        folds = (
            FoldData.cut(self.candidates[0], X, y, *rows, [self.scorer.method], None, may_round) for rows in splits
        )
        if self.search.n_jobs in (None, 1) or effective_n_jobs(self.search.n_jobs) == 1 or self.fits.is_light:
            yield from map(self.fits.predict, folds)
            return
        # The search asked for workers. Small tasks keep them all busy, at the price of fitting steps again.
        parts = [self.only(*stage.candidates) for stage in self.fits.all_stages() if stage.is_model]
        results = iter(Parallel(self.search.n_jobs)(delayed(part.predict)(fold) for fold in folds for part in parts))
        for _ in splits:
            yield {number: answer for _ in parts for number, answer in next(results).items()}

    def _scores(self, X: Any, y: Any, train: Rows, test: Rows, answers: dict[int, Responses]) -> list[float]:
        """Fits the candidates that `answers` lacks, and adds them to it."""
        for number in range(len(self.candidates)) - answers.keys():
            try:
                answers[number] = self._refit(number, X, y, train, test)
            except Exception as error:
                if self.search.error_score == "raise":
                    raise
                message = f"{self.settings[number]} failed, and scores {self.search.error_score}: {error}"
                warnings.warn(message, FitFailedWarning, stacklevel=1)
        scores = dict(zip(answers, self.scorer.quick(take(y, test), list(answers.values())), strict=True))
        return [scores.get(number, self.search.error_score) for number in range(len(self.candidates))]

    def _refit(self, number: int, X: Any, y: Any, train: Rows, test: Rows) -> Responses:
        return refit(self.candidates[number], X, y, train, test, [self.scorer.method], {})

    def only(self, *numbers: int) -> SharedFits:
        if numbers not in self._alone:
            self._alone[numbers] = SharedFits({number: self.candidates[number] for number in numbers})
        return self._alone[numbers]
