"""The one table of models: what is known about each estimator class, and the recipes that are built from them.

Recipes, live estimators and scanned scripts all get their `ModelFacts` here, by class name.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

from loo_advisor.core.design import ModelFacts
from loo_advisor.core.errors import AdvisorError, did_you_mean
from loo_advisor.core.record import Task


@dataclass(frozen=True)
class ModelKind:
    """Estimator classes that behave alike."""

    regressors: str = ""
    """Class names, separated by spaces."""
    classifiers: str = ""
    recipe: str | None = None
    """The recipe that costs about as much."""
    random: bool = False
    """Another seed gives another model, even with the default settings."""
    trees: bool = False
    """The scale of the inputs does not matter, and one row more or less can change the predictions a lot."""
    shortcut: bool = False
    """An exact shortcut can replace its leave-one-out refits."""


KINDS = (
    ModelKind("LinearRegression", recipe="linear", shortcut=True),
    ModelKind("Ridge RidgeCV", recipe="ridge", shortcut=True),
    ModelKind("", "RidgeClassifier RidgeClassifierCV", "ridge"),
    ModelKind("KernelRidge", recipe="svm", shortcut=True),
    ModelKind("Lasso ElasticNet", recipe="lasso", shortcut=True),
    ModelKind("", "LogisticRegression", "logistic", shortcut=True),
    ModelKind("PLSRegression", recipe="pls", shortcut=True),
    ModelKind("", "PLSClassifier", "pls"),
    ModelKind("KNeighborsRegressor", "KNeighborsClassifier", "knn", shortcut=True),
    ModelKind("", "LinearDiscriminantAnalysis", "lda", shortcut=True),
    ModelKind("SVR NuSVR", "SVC NuSVC", "svm"),
    ModelKind(
        "RandomForestRegressor ExtraTreesRegressor",
        "RandomForestClassifier ExtraTreesClassifier",
        "forest",
        random=True,
        trees=True,
    ),
    ModelKind(
        "HistGradientBoostingRegressor GradientBoostingRegressor XGBRegressor LGBMRegressor CatBoostRegressor",
        "HistGradientBoostingClassifier GradientBoostingClassifier XGBClassifier LGBMClassifier CatBoostClassifier",
        "boosting",
        random=True,
        trees=True,
    ),
    ModelKind(
        "DecisionTreeRegressor ExtraTreeRegressor AdaBoostRegressor",
        "DecisionTreeClassifier ExtraTreeClassifier AdaBoostClassifier",
        random=True,
        trees=True,
    ),
    ModelKind(
        "LassoCV LassoLars LassoLarsCV LassoLarsIC Lars LarsCV ElasticNetCV MultiTaskLasso MultiTaskLassoCV "
        "MultiTaskElasticNet MultiTaskElasticNetCV OrthogonalMatchingPursuit OrthogonalMatchingPursuitCV BayesianRidge "
        "ARDRegression HuberRegressor PoissonRegressor IsotonicRegression GaussianProcessRegressor DummyRegressor",
        "LogisticRegressionCV NearestCentroid GaussianNB BernoulliNB MultinomialNB ComplementNB CategoricalNB "
        "QuadraticDiscriminantAnalysis",
    ),
    ModelKind("LinearSVR SGDRegressor MLPRegressor", "LinearSVC SGDClassifier MLPClassifier Perceptron", random=True),
)
_BY_CLASS = {name: kind for kind in KINDS for name in f"{kind.regressors} {kind.classifiers}".split()}
_UNKNOWN = ModelKind(random=True)

HIDDEN_LOO = ("RidgeCV", "RidgeClassifierCV")
"""With `cv=None` these leave one row out, at the cost of one fit; other estimators take 5 folds."""
SHORTCUT_STEPS = frozenset(
    {"ColumnTransformer", "MaxAbsScaler", "MinMaxScaler", "OneHotEncoder", "SimpleImputer", "StandardScaler"}
)
"""The preprocessing that an exact shortcut can see through."""
_EXACT_SOLVERS = ("auto", "lbfgs", "liblinear", "newton-cg", "newton-cholesky", "cholesky", "svd", "lsqr", "eigen")
_DRAWS_UNLESS: Mapping[str, Collection[object]] = {
    "probability": (False, "deprecated"),
    "selection": ("cyclic",),
    "solver": _EXACT_SOLVERS,
    "svd_solver": ("auto", "full", "covariance_eigh"),
}
"""Settings that make an otherwise deterministic model draw random numbers, and the values with which they do not."""


def kind_of(class_name: str) -> ModelKind:
    return _BY_CLASS.get(class_name, _UNKNOWN)


def task_of_class(class_name: str) -> Task | None:
    """What it predicts, by the table or by scikit-learn's naming convention."""
    kind = kind_of(class_name)
    if class_name in kind.regressors.split() or class_name.endswith("Regressor"):
        return "regression"
    if class_name in kind.classifiers.split() or class_name.endswith(("Classifier", "ClassifierCV")):
        return "classification"
    return None


def may_draw(settings: Mapping[str, object]) -> bool:
    """Whether these arguments bring in random numbers. A value that is not known may."""
    return any(settings[name] not in harmless for name, harmless in _DRAWS_UNLESS.items() if name in settings)


def class_facts(class_name: str, steps: Iterable[str] = ()) -> ModelFacts:
    """The facts for an unseeded model of this class, behind preprocessing `steps` (class names, without pipelines)."""
    kind = kind_of(class_name)
    return ModelFacts(
        name=class_name,
        recipe=kind.recipe,
        task=task_of_class(class_name),
        deterministic=None if kind is _UNKNOWN else not kind.random,
        unstable=kind.trees,
        shortcut=kind.shortcut and SHORTCUT_STEPS.issuperset(steps),
    )


@dataclass(frozen=True)
class Recipe:
    """A model that users can ask for by name."""

    name: str
    title: str
    module: str
    """Where in scikit-learn its classes are."""
    regressor: str | None
    classifier: str | None

    @property
    def classes(self) -> dict[Task, str]:
        both: dict[Task, str | None] = {"regression": self.regressor, "classification": self.classifier}
        return {task: name for task, name in both.items() if name}

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(self.classes)

    @property
    def facts(self) -> ModelFacts:
        facts = class_facts(self.classes[self.tasks[0]])
        return facts.replace(name=self.name, task=facts.task if len(self.tasks) == 1 else None)


RECIPES = {
    recipe.name: recipe
    for recipe in (
        Recipe("linear", "least-squares linear regression", "linear_model", "LinearRegression", None),
        Recipe("ridge", "ridge regression", "linear_model", "Ridge", None),
        Recipe("lasso", "lasso regression", "linear_model", "Lasso", None),
        Recipe("logistic", "penalised logistic regression", "linear_model", None, "LogisticRegression"),
        Recipe("pls", "partial least squares", "cross_decomposition", "PLSRegression", "PLSClassifier"),
        Recipe("knn", "k-nearest neighbours", "neighbors", "KNeighborsRegressor", "KNeighborsClassifier"),
        Recipe("lda", "linear discriminant analysis", "discriminant_analysis", None, "LinearDiscriminantAnalysis"),
        Recipe("svm", "a support vector machine", "svm", "SVR", "SVC"),
        Recipe("forest", "a random forest", "ensemble", "RandomForestRegressor", "RandomForestClassifier"),
        Recipe(
            "boosting",
            "gradient-boosted trees",
            "ensemble",
            "HistGradientBoostingRegressor",
            "HistGradientBoostingClassifier",
        ),
    )
}
DEFAULT_RECIPE: dict[Task, str] = {"regression": "ridge", "classification": "logistic"}


def has_shortcut(model: ModelFacts, task: Task | None) -> bool:
    """A recipe's class, and so its shortcut, may depend on the task."""
    recipe = RECIPES.get(model.name)
    return kind_of(recipe.classes[task]).shortcut if recipe and task in recipe.classes else model.shortcut


def is_own_model(name: str) -> bool:
    return ":" in name


def named_model(name: str) -> ModelFacts:
    """What a name tells. The user's own model is not loaded."""
    if is_own_model(name):
        return ModelFacts(name=name)
    if not (recipe := RECIPES.get(name.lower())):
        raise AdvisorError(
            f"Unknown model {name!r}.{did_you_mean(name, RECIPES)} The recipes are: {', '.join(RECIPES)}. "
            "Give your own as file.py:name or module:name."
        )
    return recipe.facts


CELLS_PER_COLUMN = 10_000_000
"""One text column may grow to this many numbers, 80 MB, before it is encoded more compactly."""
LEVELS_ALWAYS_KEPT = 60
"""Enough for states or weeks of the year, however long the table."""
LEVELS_EVER_KEPT = 500
"""A linear fit's cost grows with the square of the width, and levels beyond these have few rows to learn from."""


def most_levels(rows: int) -> int:
    """The most numbers that a recipe turns one text column into."""
    return min(max(CELLS_PER_COLUMN // max(rows, 1), LEVELS_ALWAYS_KEPT), LEVELS_EVER_KEPT)
