"""LOO205 for a level that occurs once, against what scikit-learn does with the same model."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import KFold, cross_val_score

import loo_advisor

IMPORTS = """import pandas as pd
from sklearn.compose import ColumnTransformer, make_column_transformer
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
"""
TABLE = pd.DataFrame(
    {"common": [*"ab"] * 30, "rare": ["z", *"ccd" * 20][:60], "outcome": np.random.default_rng(0).normal(size=60)}
)


@pytest.mark.filterwarnings("ignore:Scoring failed")
@pytest.mark.parametrize(
    "step",
    [
        "OneHotEncoder()",
        "make_column_transformer((OneHotEncoder(), ['rare']))",
        "make_column_transformer((OneHotEncoder(), ['common']))",
        "make_column_transformer((OneHotEncoder(), [0, 1]))",
        "ColumnTransformer([('a', make_pipeline(OneHotEncoder()), ['common', 'rare'])])",
        "ColumnTransformer([('a', OneHotEncoder(), ['common']),"
        " ('b', OneHotEncoder(handle_unknown='ignore'), ['rare'])])",
    ],
)
def test_a_lone_level_fails_only_where_it_reaches_a_strict_encoder(project, step):
    building, names = f"{IMPORTS}model = make_pipeline({step}, Ridge())\n", {}
    exec(building, names)
    inputs, target = TABLE[["common", "rare"]], TABLE["outcome"]
    lacks_a_score = np.isnan(cross_val_score(names["model"], inputs, target, cv=KFold())).any()

    scoring = "t = pd.read_csv('t.csv')\nprint(cross_val_score(model, t[['common', 'rare']], t['outcome'], cv=KFold()))"
    called = project({"t.csv": TABLE.to_csv(index=False), "s.py": building + scoring}, "s.py")
    report = loo_advisor.check(TABLE, target="outcome", model=names["model"], cv=KFold())
    assert ("LOO205" in called.stdout) == lacks_a_score
    assert ("LOO205" in [finding.code for finding in report.findings]) == lacks_a_score
