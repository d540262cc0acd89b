"""What is simulated. A setting is one scenario with one of its metrics."""

from dataclasses import dataclass, replace

from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from benchmarks.coverage.populations import Population

EVEN, RARE, THREE = (0.5, 0.5), (0.85, 0.15), (0.4, 0.35, 0.25)
REGRESSORS = {
    "ridge": Ridge(),
    "5-NN": KNeighborsRegressor(),
    "1-NN": KNeighborsRegressor(1),
    "tree": DecisionTreeRegressor(),
}
CLASSIFIERS = {
    "logistic": LogisticRegression(),
    "5-NN": KNeighborsClassifier(),
    "1-NN": KNeighborsClassifier(1),
    "tree": DecisionTreeClassifier(),
}
GRIDS = {
    "ridge": {"alpha": [0.1, 10, 100]},
    "logistic": {"C": [0.01, 1]},
    "5-NN": {"n_neighbors": [1, 5, 15]},
}
NAMED_SCHEMES = {"groups": "logo", "series": "rolling:10"}
"""The recommended ones. Naming them spares a nested leave-one-out beside the score, which would cost 30 times more."""


@dataclass(frozen=True)
class Scenario:
    data: str
    population: Population
    learner: str
    tuned: bool = False
    tuned_by: str | None = None
    """Instead of the MSE or the accuracy."""

    @property
    def model_name(self) -> str:
        name = f"tuned {self.learner.replace('5-', 'k-')}" if self.tuned else self.learner
        return f"{name}, by {self.tuned_by}" if self.tuned_by else name

    @property
    def metrics(self) -> list[str]:
        """The bias of the first one is reported."""
        population = self.population
        if not population.class_shares:
            return ["mse", "mae", *["r2"] * (population.design in ("rows", "groups"))]
        metrics = ["accuracy", "log_loss", "brier"]
        if len(population.class_shares) == 2 and population.design != "series":
            metrics += ["auc", *["f1", "precision", "recall"] * (population.design == "rows")]
        return metrics

    @property
    def keywords(self) -> dict:
        models = CLASSIFIERS if self.population.class_shares else REGRESSORS
        tuner_first = sorted(self.metrics, key=lambda name: name != self.tuned_by)
        keywords = {"model": models[self.learner], "metric": tuner_first}
        if self.tuned:
            keywords |= {"params": GRIDS[self.learner], "repeats": 1, "cv": NAMED_SCHEMES.get(self.population.design)}
        elif self.population.design != "rows":
            keywords["cv"] = "loo"  # it leaks, so `run` scores it beside the scheme that it recommends
        return keywords


def _each(data: str, population: Population, *learners: str) -> list[Scenario]:
    return [Scenario(data, population, name.removeprefix("tuned "), name.startswith("tuned ")) for name in learners]


SCENARIOS = [
    *_each("30 rows", Population("rows", 30), "ridge", "1-NN", "tree"),
    *_each("200 rows", Population("rows", 200), "ridge", "1-NN", "tree"),
    *_each("60 rows, 30 inputs", Population("rows", 60, inputs=30), "ridge"),
    *_each("100 rows, heavy tails", Population("rows", 100, heavy_tails=True), "ridge"),
    *_each("80 rows, 12 inputs", Population("rows", 80, inputs=12), "tuned ridge", "tuned 5-NN"),
    *_each("12 groups", Population("groups", 12), "ridge", "1-NN", "tree"),
    *_each("40 groups", Population("groups", 40), "ridge", "5-NN", "1-NN"),
    *_each("12 groups, 12 inputs", Population("groups", 12, inputs=12), "ridge", "tuned ridge"),
    *_each("40 groups, 12 inputs", Population("groups", 40, inputs=12), "5-NN", "1-NN"),
    *_each("series of 100", Population("series", 100), "ridge", "1-NN", "tree"),
    *_each("series of 400", Population("series", 400), "ridge", "1-NN", "tuned ridge"),
    *_each("series of 200, φ = 0.9", Population("series", 200, autocorrelation=0.9), "ridge", "1-NN"),
    *_each("panel of 15 × 40", Population("panel", 40, entities=15), "ridge"),
    *_each("60 rows, 2 classes", Population("rows", 60, class_shares=EVEN), "logistic", "tree"),
    *_each("200 rows, 2 classes", Population("rows", 200, class_shares=EVEN), "logistic", "1-NN"),
    *_each("200 rows, 15% positive", Population("rows", 200, class_shares=RARE), "logistic"),
    *_each("150 rows, 2 classes", Population("rows", 150, class_shares=EVEN), "tuned 5-NN"),
    *_each("60 rows, 3 classes", Population("rows", 60, class_shares=THREE), "logistic"),
    *_each("200 rows, 3 classes", Population("rows", 200, class_shares=THREE), "logistic", "1-NN"),
    *_each("20 groups, 2 classes", Population("groups", 20, class_shares=EVEN), "logistic", "1-NN"),
    *_each("20 groups, 3 classes", Population("groups", 20, class_shares=THREE), "logistic"),
    *_each("40 groups, a label each", Population("groups", 40, class_shares=EVEN, label_per_group=True), "5-NN"),
    *_each("series of 200, 2 classes", Population("series", 200, class_shares=EVEN), "logistic", "1-NN"),
]
_LABELLED_GROUPS = Population("groups", 20, class_shares=EVEN, label_per_group=True)
FOLLOW_UPS = [
    *_each("20 groups, a label each", _LABELLED_GROUPS, "logistic"),
    *_each("20 groups, a label each, noise", replace(_LABELLED_GROUPS, pure_noise=True), "logistic"),
    *_each("series of 200, φ = 0.9, gap 20", Population("series", 200, autocorrelation=0.9, gap=20), "ridge", "1-NN"),
    *(
        Scenario("150 rows, 2 classes", Population("rows", 150, class_shares=EVEN), learner, True, metric)
        for learner, metric in (("logistic", "auc"), ("logistic", "log_loss"), ("5-NN", "auc"), ("5-NN", "log_loss"))
    ),
]
"""These were chosen to probe known weaknesses, so they are counted apart."""
