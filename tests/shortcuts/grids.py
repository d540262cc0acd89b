"""Pipelines with the grids that a path serves, and the tables to try them on."""

from dataclasses import dataclass, field

import numpy as np
from sklearn.base import clone
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import (
    ExtraTreesClassifier,
    ExtraTreesRegressor,
    GradientBoostingClassifier,
    HistGradientBoostingRegressor,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.feature_selection import SelectKBest, SelectPercentile, f_regression
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import ParameterGrid
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR, NuSVC, NuSVR
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from tests.shortcuts import awkward


@dataclass
class Grid:
    steps: list
    values: dict = field(default_factory=dict)
    """A bare name is the model's; `s1__k` is the second step's."""
    classes: int = 0
    columns: int = 5
    rows: int = 36

    def __str__(self):
        return "+".join(type(step).__name__ for step in self.steps) + f"-{self.columns}-{self.classes}"

    @property
    def pipeline(self):
        *front, model = self.steps
        return Pipeline([*((f"s{place}", step) for place, step in enumerate(front)), ("model", model)])

    @property
    def parameters(self):
        return {name if "__" in name else f"model__{name}": values for name, values in self.values.items()}

    @property
    def candidates(self):
        return [clone(self.pipeline).set_params(**setting) for setting in ParameterGrid(self.parameters)]

    def table(self, seed):
        """In turn: faults of every kind, correlated and skewed, and a few tied values."""
        X, y = (awkward.plain if seed % 3 else awkward.awkward)(seed, self.rows, self.columns, self.classes)
        if seed % 3 == 1:
            X = np.exp(0.4 * X + 0.8 * X[:, :1])
        elif seed % 3 == 2:
            X, y = X.round(), y.round()
        return np.asfortranarray(X) if seed % 2 else X, y


SCALE, LDA = StandardScaler(), LinearDiscriminantAnalysis()
ALPHAS = {"alpha": [1e-6, 0.01, 1, 100]}
NEIGHBOURS = {"n_neighbors": [1, 2, 5], "weights": ["uniform", "distance"]}
KERNELS = {"C": [0.1, 10], "gamma": ["scale", 0.01, 3]}
SIZES = [1, 2, 4]
GRIDS = [
    Grid([Ridge()], ALPHAS),
    Grid([SimpleImputer(), SCALE, Ridge()], ALPHAS),
    Grid([SCALE, Ridge()], ALPHAS, columns=60),
    Grid([RobustScaler(), Ridge()], ALPHAS),
    Grid([PLSRegression()], {"n_components": [1, 2, 4, 5], "scale": [True, False]}),
    Grid([PLSRegression()], {"n_components": [1, 4, 9, 16]}, columns=60),
    Grid([MinMaxScaler(), KNeighborsRegressor()], NEIGHBOURS | {"p": [1, 2]}),
    Grid([StandardScaler(with_mean=False), KNeighborsClassifier()], NEIGHBOURS, classes=3),
    Grid([KNeighborsClassifier()], NEIGHBOURS, classes=2, columns=20),
    Grid([SCALE, SVC()], KERNELS, classes=2),
    Grid([SCALE, SVC(class_weight="balanced")], KERNELS, classes=3, columns=120),
    Grid([MinMaxScaler(), SVC(kernel="linear")], {"C": [0.1, 30]}, classes=3),
    Grid([SCALE, SVC(kernel="linear")], {"C": [0.001, 1]}, classes=2, columns=120),
    Grid([SCALE, NuSVC()], {"nu": [0.2, 0.5]}, classes=2),
    Grid([SCALE, SVR()], KERNELS),
    Grid([SCALE, SelectKBest(), LogisticRegression()], {"s1__k": [2, 9], "C": [0.1, 30]}, classes=2, columns=20),
    Grid([LogisticRegression(class_weight="balanced", max_iter=30)], {"C": [0.1, 30]}, classes=3),
    Grid([SelectPercentile(f_regression), LinearRegression()], {"s0__percentile": [20, 60]}, columns=20),
    Grid([LDA], {"tol": [1e-4, 0.5]}, classes=3),
    Grid([SCALE, PCA(), LDA], {"s1__n_components": [2, 6, 0.7]}, classes=3, columns=90),
    Grid([SCALE, PCA(random_state=1), LDA], {"s1__n_components": [2, 6]}, classes=2, columns=510),
    Grid([PCA(whiten=True), Ridge()], {"s0__n_components": [2, 6], "alpha": [0.1, 9]}, columns=90),
    Grid([PCA(), KNeighborsClassifier(3)], {"s0__n_components": [2, 6]}, classes=2, columns=90),
    Grid([PCA(), DecisionTreeRegressor(random_state=0)], {"s0__n_components": [1, 3], "s0__whiten": [True, False]}),
    Grid([PCA(), SVC()], {"s0__n_components": [1, 3]}, classes=2, rows=90),
    Grid([RandomForestRegressor(random_state=0)], {"n_estimators": SIZES}),
    Grid([ExtraTreesClassifier(random_state=0)], {"n_estimators": SIZES}, classes=3),
    Grid([GradientBoostingClassifier(subsample=0.7, random_state=0)], {"n_estimators": SIZES}, classes=3),
    Grid([HistGradientBoostingRegressor(min_samples_leaf=3, random_state=0)], {"max_iter": SIZES}),
    Grid([RandomForestClassifier(3, random_state=1)], {"max_depth": [2, None]}, classes=3),
    Grid([SCALE, ExtraTreesRegressor(random_state=1)], {"n_estimators": SIZES}),
    Grid([DecisionTreeClassifier(random_state=0)], {"max_depth": [1, 3], "splitter": ["best", "random"]}, classes=3),
    Grid([SCALE, SVC(kernel="poly")], {"degree": [2, 3], "coef0": [0, 1]}, classes=3),
    Grid([MinMaxScaler(), NuSVR()], {"nu": [0.2, 0.5], "gamma": ["auto", 1]}, columns=60),
]
