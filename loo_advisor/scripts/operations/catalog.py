"""What is known about transformers, searches and wrappers, by class name. Predictors are in `concepts.models`."""

import re

from loo_advisor.concepts.models import kind_of
from loo_advisor.core.code import StepKind


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_STEPS: dict[StepKind, str] = {
    "scaling": "StandardScaler MinMaxScaler MaxAbsScaler RobustScaler PowerTransformer QuantileTransformer",
    "imputation": "SimpleImputer KNNImputer IterativeImputer Imputer MeanMedianImputer",
    "projection": "PCA KernelPCA IncrementalPCA SparsePCA TruncatedSVD FastICA NMF FactorAnalysis Isomap TSNE UMAP "
    "LatentDirichletAllocation LocallyLinearEmbedding SpectralEmbedding FeatureAgglomeration KMeans MiniBatchKMeans "
    "GaussianMixture Nystroem",
    "vocabulary": "TfidfVectorizer TfidfTransformer CountVectorizer",
    "binning": "KBinsDiscretizer Winsorizer",
    "filtering": "VarianceThreshold",
    "selection": "SelectKBest SelectPercentile SelectFpr SelectFdr SelectFwe GenericUnivariateSelect SelectFromModel "
    "RFE RFECV SequentialFeatureSelector ExhaustiveFeatureSelector BorutaPy",
    "target-encoding": "TargetEncoder LeaveOneOutEncoder CatBoostEncoder WOEEncoder MEstimateEncoder "
    "JamesSteinEncoder MeanEncoder",
    "supervised-features": "LinearDiscriminantAnalysis PLSRegression PLSCanonical PLSSVD CCA "
    "NeighborhoodComponentsAnalysis Xdawn",
    "oversampling": "SMOTE SMOTENC SMOTEN ADASYN BorderlineSMOTE SVMSMOTE KMeansSMOTE RandomOverSampler SMOTEENN "
    "SMOTETomek",
    "undersampling": "RandomUnderSampler NearMiss TomekLinks EditedNearestNeighbours ClusterCentroids "
    "InstanceHardnessThreshold NeighbourhoodCleaningRule OneSidedSelection",
}
STEP_KINDS = {name: kind for kind, names in _STEPS.items() for name in names.split()}
SCALING_FUNCTIONS = words("scale minmax_scale maxabs_scale robust_scale power_transform quantile_transform zscore")
TARGET_TESTS = words(
    "f_classif f_regression r_regression chi2 mutual_info_classif mutual_info_regression ttest_ind mannwhitneyu "
    "f_oneway kruskal ranksums pearsonr spearmanr pointbiserialr kendalltau corrcoef corrwith permutation_importance "
    "linregress"
)
"""Functions that rate a column by how it goes with the target."""
RATINGS = re.compile(
    r"(get_)?(\w+_)?(coef|importance|f?scores|fscore|[pt]values|ranking|support)s?_?|get_score|top_features_"
    r"|x_(weights|loadings)_|[ab]ic|rsquared(_adj)?"
)
"""What a fitted model calls its rating of the columns."""

SEARCHES = words(
    "GridSearchCV RandomizedSearchCV HalvingGridSearchCV HalvingRandomSearchCV BayesSearchCV OptunaSearchCV"
)
SELF_TUNING = words(
    "RidgeCV RidgeClassifierCV LassoCV LassoLarsCV LarsCV ElasticNetCV MultiTaskLassoCV MultiTaskElasticNetCV "
    "OrthogonalMatchingPursuitCV LogisticRegressionCV"
)
SELF_VALIDATING = words("RFECV SequentialFeatureSelector")
"""They choose columns by an inner cross-validation, scored like a search."""
CROSS_FITTING = words("CalibratedClassifierCV StackingClassifier StackingRegressor TunedThresholdClassifierCV")
"""They fit a second stage to predictions from an inner cross-validation."""
SCORED_BY_FOLD = SEARCHES | SELF_VALIDATING | words("RidgeCV RidgeClassifierCV LogisticRegressionCV")
SCORE_AS_THEY_TUNE = SEARCHES | {"LogisticRegressionCV"}
"""Their `score` method uses their own `scoring`."""
TUNED_ATTRIBUTES = words("best_params_ best_index_ alpha_ l1_ratio_ C_ n_nonzero_coefs_")
PIPELINES = words("Pipeline make_pipeline")
UNIONS = words("ColumnTransformer make_column_transformer FeatureUnion make_union")
WRAPPERS = SEARCHES | PIPELINES | SELF_VALIDATING | words("RFE TransformedTargetRegressor")
"""They predict as their last step does."""

DETERMINISTIC_STEPS = (
    PIPELINES
    | UNIONS
    | words(_STEPS["scaling"]) - {"QuantileTransformer"}
    | words(
        "SimpleImputer KNNImputer PolynomialFeatures OneHotEncoder OrdinalEncoder Normalizer SelectKBest "
        "VarianceThreshold TfidfVectorizer CountVectorizer GridSearchCV"
    )
)


def remembers(name: str) -> bool:
    """Whether a warm start changes what it learns. A convex model reaches the same optimum from any start."""
    return kind_of(name).trees or name.startswith(("MLP", "SGD", "Bagging", "Perceptron", "PassiveAggressive"))
