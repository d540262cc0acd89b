"""Twenty pipelines like those that public repositories cross-validate, written for this benchmark.

They follow the first cross-validated scikit-learn or LightGBM model of twenty repositories in a random sample. Tables
are generated, in a shape like their field's. Every model is seeded and has one worker, and searches are nested in three
folds. The forest's grid has a tenth of its trees, and the Gaussian process's has three of its kernels and no restarts.
"""

from lightgbm import LGBMClassifier
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.gaussian_process import GaussianProcessClassifier
from sklearn.gaussian_process.kernels import RBF
from sklearn.impute import SimpleImputer
from sklearn.linear_model import ElasticNet, Lasso, LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, KFold, LeaveOneOut, RandomizedSearchCV
from sklearn.preprocessing import RobustScaler, StandardScaler
from sklearn.svm import SVC, SVR
from sklearn.tree import DecisionTreeClassifier

from benchmarks.shortcuts.searches import Case, chain

_SCALE, _FOREST = StandardScaler(), RandomForestClassifier(random_state=0)
_FIVE, _TEN = (KFold(folds, shuffle=True, random_state=0) for folds in (5, 10))
_ELASTIC_NET = GridSearchCV(
    ElasticNet(max_iter=100_000),
    {"alpha": [0.005, 0.001, 0.0008, 0.0005, 0.0003], "l1_ratio": [1.0, 0.8, 0.6]},
    scoring="neg_mean_squared_error",
    cv=3,
)
_SHALLOW = RandomForestClassifier(80, max_depth=5, min_samples_leaf=3, class_weight="balanced", random_state=0)
_BALANCED = RandomForestClassifier(class_weight="balanced", random_state=0)
_TREES = GridSearchCV(
    DecisionTreeClassifier(max_depth=5, random_state=0),
    {"criterion": ["gini", "entropy"], "min_samples_leaf": [6, 12, 18]},
    cv=LeaveOneOut(),
)
_NO_CHOICE = RandomizedSearchCV(
    chain(_SCALE, LogisticRegression()), {}, scoring=["f1", "accuracy"], refit="accuracy", random_state=0
)
_PROCESSES = GridSearchCV(
    GaussianProcessClassifier(random_state=0), {"kernel": [1.0 * RBF(size) for size in (1, 10, 20)]}, scoring="roc_auc"
)
_FORESTS = GridSearchCV(
    _FOREST,
    {"n_estimators": [10, 20, 30], "max_depth": [None, 5, 10], "min_samples_leaf": [1, 2]},
    scoring="f1_macro",
    cv=6,
)
_LOGISTIC = GridSearchCV(LogisticRegression(), {"C": [0.001, 0.005, 0.01, 0.05, 0.1, 0.5, 1, 1.25, 1.5]}, cv=10)

CASES = [
    Case("grid: elastic net", _ELASTIC_NET, 1_400, 200, 3),
    Case("SVR, spectra", SVR(C=1000, gamma=9e-5, epsilon=5e-6), 150, 300, _TEN),
    Case("LDA, LOO", LinearDiscriminantAnalysis(), 36, 8, classes=2),
    Case("logistic, voices", LogisticRegression(max_iter=1000), 400, 30, KFold(), classes=2),
    Case("grid: lasso", GridSearchCV(Lasso(), {"alpha": [1.0, 0.1, 0.01]}), 300, 100, 3),
    Case("imputer + balanced forest, LOO", chain(SimpleImputer(strategy="median"), _SHALLOW), 60, 8, classes=2),
    Case("ridge", Ridge(), 1_400, 5, _FIVE),
    Case("LightGBM", LGBMClassifier(n_jobs=1, random_state=0, verbose=-1), 3_000, 30, 5, classes=2),
    Case("least squares, LOO", LinearRegression(), 40, 4),
    Case("grid: tree, inner LOO", _TREES, 100, 12, 3, classes=2),
    Case("empty search: scaler + logistic", _NO_CHOICE, 300, 60, 3, classes=2),
    Case("selection + SVC", chain(SelectKBest(), SVC()), 120, 200, _FIVE, classes=2),
    Case("grid: Gaussian process", _PROCESSES, 100, 15, 3, classes=2),
    Case("SVR, molecules", SVR(C=10_000, gamma=1e-6), 300, 50, KFold(10)),
    Case("scaler + balanced forest", chain(_SCALE, _BALANCED), 600, 20, KFold(15), classes=2),
    Case("grid: forest", _FORESTS, 600, 20, 3, classes=3),
    Case("robust scaler + forest", chain(RobustScaler(), _FOREST), 195, 22, 5, classes=2),
    Case("grid: logistic", _LOGISTIC, 1_000, 30, 3, classes=2),
    Case("logistic, fraud", LogisticRegression(), 1_000, 30, 5, classes=2),
    Case("scaler + PCA + logistic", chain(_SCALE, PCA(50, random_state=0), LogisticRegression()), 300, 2_000, 10, 5),
]
