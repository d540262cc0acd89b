import pytest

import loo_advisor
from tests.html import tables


@pytest.fixture(scope="session")
def results(examples):
    hostile, group, target = tables.hostile_visits()
    return {
        "groups": loo_advisor.run(tables.visits(), "y", group="shop"),
        "panel": loo_advisor.run(tables.panel(), "y", group="shop", time="day", unseen="future"),
        "binary": loo_advisor.run(tables.classes(), "y", cv="stratified-kfold:3"),
        "many classes": loo_advisor.run(tables.classes(30, 600), "y", model="lda", cv="stratified-kfold:2"),
        "influential": loo_advisor.run(examples / "five_points.csv", "y", model="linear", metric="mse"),
        "dense": loo_advisor.run(tables.plain(3_000), "y", cv="kfold:2"),
        "hourly": loo_advisor.run(tables.hourly(), "y", time="hour", horizon=1),
        "hostile": loo_advisor.run(hostile, target, group=group, cv="kfold:3", force=True),
        "hostile classes": loo_advisor.run(tables.hostile_classes(), "y", model="lda", cv="stratified-kfold:2"),
    }


@pytest.fixture(scope="session")
def pages(results, cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    for name in ("<img src=x onerror=window.ran=1>", "long" * 40):
        (folder / f"{name}.py").write_text(
            "from sklearn.linear_model import Ridge\n"
            "from sklearn.model_selection import LeaveOneOut, cross_val_score\n"
            "print(cross_val_score(Ridge(), X, y, cv=LeaveOneOut(), scoring='r2').mean())\n"
        )
    (folder / "helper.py").write_text("answer = 42\n")
    cli("check", folder, "--html", folder / "scripts.html")
    hostile, group, target = tables.hostile_visits()
    reports = {
        "counts": loo_advisor.check(n_rows=1_000, n_groups=50, candidates=10, metric="r2"),
        "hostile check": loo_advisor.check(hostile, target, group=group),
    }
    made = {name: each.to_html() for name, each in (results | reports).items()}
    return made | {"scripts": (folder / "scripts.html").read_text(encoding="utf-8")}
