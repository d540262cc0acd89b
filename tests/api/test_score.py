"""`score` against `run`, against scikit-learn's metrics, and on predictions as other tools write them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.metrics import accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import StratifiedKFold, cross_val_predict

import loo_advisor
from loo_advisor import AdvisorError

FIGURES = ("metric", "value", "interval", "no_interval", "aggregation", "baseline", "last_value", "seasonal")


def table(rows=240):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(rows, 3)), columns=["a", "b", "c"])
    frame["amount"] = frame.a + random.normal(size=rows)
    return frame.assign(weight=random.uniform(0.2, 2, rows).round(2), site=random.choice(["n", "s"], rows))


def with_target(kind):
    frame = table()
    targets = {
        "amount": frame.amount,
        "two": np.where(frame.amount > 0.5, "ill", "well"),
        "three": np.digitize(frame.amount, [-0.6, 0.6]),
    }
    return frame.drop(columns="amount").assign(y=targets[kind])


PATIENTS = {"patient": np.repeat([f"P{n}" for n in range(40)], [3, 9] * 20)}
DAYS = {"day": pd.date_range("2024-01-01", periods=240)}
PANEL = {"store": np.repeat([f"S{n}" for n in range(12)], 20), "day": np.tile(DAYS["day"][:20], 12)}
SCANS = [f"{patient}-{number}" for number, patient in enumerate(PATIENTS["patient"])]
CROSSED = {"user": np.arange(240) // 15, "item": np.arange(240) % 15}
PLACES = dict(zip("pq", np.random.default_rng(2).uniform(0, 500, (2, 240)), strict=True))
LATE = np.where(np.random.default_rng(3).random(240) < np.repeat([0.1, 0.7], 120), "ill", "well")
RUNS = {
    "repeats": ("amount", {}, {"cv": "kfold:5", "repeats": 5}, {}),
    "two classes": ("two", {}, {"cv": "stratified-kfold:5", "repeats": 2}, {}),
    "three classes": ("three", {}, {"cv": "stratified-kfold:5"}, {}),
    "leave one out": ("two", {}, {"cv": "loo"}, {}),
    "margins": ("two", {}, {"cv": "stratified-kfold:5", "model": RidgeClassifier(), "features": ["a", "b"]}, {}),
    "threshold": ("two", {}, {"cv": "stratified-kfold:5"}, {"threshold": 0.3}),
    "groups": ("amount", PATIENTS, {"group": "patient", "cv": "group-kfold:5", "repeats": 2}, {}),
    "groups weigh the same": ("amount", PATIENTS, {"group": "patient", "cv": "logo"}, {"weight": "group"}),
    "weights": ("amount", {}, {"cv": "kfold:5"}, {"sample_weight": "weight", "by": "site"}),
    "holdout": ("two", {}, {"cv": "holdout"}, {}),
    "backtest": ("amount", DAYS, {"time": "day", "cv": "rolling:10"}, {}),
    "backtest of classes": ("two", DAYS, {"time": "day", "cv": "rolling:4", "gap": 3}, {}),
    "panel": ("amount", PANEL, {"time": "day", "group": "store", "unseen": "future"}, {}),
    "new stores later": ("amount", PANEL, {"time": "day", "group": "store", "unseen": "group-future"}, {}),
    "an order with no telling name": ("amount", {"k": np.arange(240) // 3}, {"time": "k"}, {"metric": "mase"}),
    "a group with no telling name": ("amount", {"g": np.arange(240) * 7 % 31}, {"group": "g", "repeats": 1}, {}),
    "a composite key": ("amount", {"g": np.arange(240) % 15}, {"group": "g+site", "cv": "group-kfold:5"}, {}),
    "blocks": ("amount", {}, {"cv": "blocked-kfold:10", "unseen": "block"}, {}),
    "blocks of a nameless order": ("amount", {"k": np.arange(240) * 7 % 240}, {"time": "k", "unseen": "block"}, {}),
    "a few groups held out": ("amount", PATIENTS, {"group": "patient", "cv": "group-holdout"}, {}),
    "known groups": ("amount", PATIENTS, {"group": "patient", "unseen": "row", "cv": "kfold:5"}, {}),
    "blocks of classes": ("three", {}, {"unseen": "block"}, {}),
    "a split that ignores time": ("amount", DAYS | {"k": np.arange(240) % 3 // 2 - 1}, {"cv": "column:k"}, {}),
    "a group inside an ID": ("amount", {"file": SCANS}, {"group": "file", "group_pattern": r"(\w+)-"}, {}),
    "crossed": ("amount", CROSSED, {"group": ["user", "item"]}, {}),
    "areas": ("amount", PLACES, {"coordinates": "p,q", "unseen": "area"}, {}),
    "a threshold beside baselines": ("two", DAYS, {"time": "day", "cv": "rolling:4"}, {"threshold": 0.3}),
    "the rarer class is commoner later": ("two", DAYS | {"y": LATE}, {"time": "day"}, {"metric": "f1"}),
}


@pytest.mark.parametrize("name", RUNS)
def test_the_predictions_of_a_run_give_its_figures(name, tmp_path):
    kind, keys, plan, scoring = RUNS[name]
    result = loo_advisor.run(with_target(kind).assign(**keys), "y", **plan, **scoring)
    result.predictions.to_csv(tmp_path / "held_out.csv", index=False)
    [scored], ran = loo_advisor.score(tmp_path / "held_out.csv", **scoring).to_dict()["models"], result.to_dict()

    for own, expected in zip(scored["scores"], ran["scores"], strict=True):
        assert {key: own[key] for key in FIGURES} == {key: pytest.approx(expected[key]) for key in FIGURES}
    assert [each["rows"] for each in scored["by"]] == [each["rows"] for each in ran["by"]]
    assert scored["breakdown"]["worst_rows"][0]["row"] == ran["breakdown"]["worst_rows"][0]["row"]


def test_a_holdout_that_cannot_be_audited_claims_no_new_patient():
    frame = with_target("amount").assign(**PATIENTS)
    scored = loo_advisor.score(loo_advisor.run(frame[::2], "y", test=frame[1::2], group="patient").predictions)
    assert "held out" in repr(scored) and "new patient" not in repr(scored)


@pytest.fixture
def held_out():
    random = np.random.default_rng(1)
    chance = random.uniform(0.02, 0.98, 120)
    label = (random.random(120) < chance).astype(int)
    return pd.DataFrame({"label": label, "prob": chance, "fold": np.arange(120) % 4})


def values(comparison):
    return {score.metric: score.value for score in next(iter(comparison.models.values()))}


def by_hand(frame, folds=True):
    parts = [part for _, part in frame.groupby("fold")] if folds else [frame]
    return {
        "auc": pytest.approx(np.mean([roc_auc_score(part.label, part.prob) for part in parts])),
        "accuracy": pytest.approx(accuracy_score(frame.label, frame.prob > 0.5)),
        "log_loss": pytest.approx(log_loss(frame.label, frame.prob)),
    }


def test_one_column_of_probabilities_with_and_without_folds(held_out):
    assert values(loo_advisor.score(held_out, "label", "prob")) == by_hand(held_out)
    alone = loo_advisor.score(held_out.drop(columns="fold"), "label", "prob")
    assert values(alone) == by_hand(held_out, folds=False)
    assert "No folds were audited" in repr(alone)
    assert "cannot show that these rows were really held out" in repr(alone)


def test_the_name_of_a_column_says_whose_probability_it_is(held_out):
    words = held_out.assign(label=held_out.label.map({1: "spam", 0: "not_spam"}))
    words[".pred_not_spam"], words[".pred_spam"] = 1 - words.prob, words.prob
    for predicted in (".pred_not_spam", ".pred_spam", ".pred_*", ".pred_spam,.pred_not_spam"):
        assert values(loo_advisor.score(words, "label", predicted)) == by_hand(held_out)
    assert values(loo_advisor.score(held_out.assign(seed_0=held_out.prob), "label", "seed_0")) == by_hand(held_out)


@pytest.mark.parametrize(("rare", "common"), [("rare", "common"), (1, 2)])
def test_a_probability_of_the_commoner_class_is_not_scored_upside_down(held_out, rare, common):
    rarer = held_out.label.value_counts().idxmin()
    words = held_out.assign(label=np.where(held_out.label == rarer, rare, common), prob=abs(rarer - held_out.prob))
    with pytest.raises(AdvisorError, match="which class it is the probability of"):
        loo_advisor.score(words, "label", "prob")
    assert values(loo_advisor.score(words, "label", "prob", positive=common)) == by_hand(held_out)


def test_labels_get_the_metrics_that_need_no_probabilities(held_out):
    labelled = held_out.assign(label=held_out.label == 1, guess=(held_out.prob > 0.5) * 1.0)
    assert values(loo_advisor.score(labelled, "label", "guess")) == {"accuracy": by_hand(held_out)["accuracy"]}


@pytest.mark.parametrize("tool", ["caret", "tidymodels", "own"])
def test_repeats_are_not_further_rows(held_out, tool):
    lines = pd.concat([held_out.assign(number=number, key=held_out.index + 1) for number in (1, 2, 3)])
    fold, number = lines.pop("fold").astype(str), lines.pop("number").astype(str)
    columns = {
        "caret": {"rowIndex": lines.key, "Resample": "Fold" + fold + ".Rep" + number},
        "tidymodels": {".row": lines.key, "id": "Repeat" + number, "id2": "Fold" + fold},
        "own": {"image_id": "img" + lines.key.astype(str), "repeat": number, "cv_fold": fold},
    }
    lines = lines.drop(columns="key").assign(**columns[tool]).sample(frac=1, random_state=0)
    repeated, once = (loo_advisor.score(each, "label", "prob").to_dict() for each in (lines, held_out))
    assert (repeated["scheme"]["repeats"], repeated["scheme"]["splits"]) == (3, 12)
    for own, expected in zip(*(each["models"][0]["scores"] for each in (repeated, once)), strict=True):
        assert own["interval"] == pytest.approx(expected["interval"])


def test_training_rows_need_no_prediction_and_give_the_baseline():
    frame = table().assign(split=["train"] * 200 + ["test"] * 40)
    frame["guess"] = frame.a.where(frame.split == "test")
    [score] = loo_advisor.score(frame, "amount", "guess", metric="mae").models["guess"]
    train, test = frame[:200], frame[200:]
    assert score.value == pytest.approx((test.amount - test.a).abs().mean())
    assert score.baseline == pytest.approx((test.amount - train.amount.mean()).abs().mean())


def test_validation_rows_are_not_scored(held_out):
    parts = held_out.assign(fold=np.where(held_out.fold == 0, "val", "test"))
    assert values(loo_advisor.score(parts, "label", "prob")) == by_hand(parts[parts.fold == "test"])


def test_arrays_and_a_splitter():
    frame, cv = with_target("three"), StratifiedKFold(4)
    X, y = frame[["a", "b"]].to_numpy(), frame.y.to_numpy()
    chances = cross_val_predict(LogisticRegression(), X, y, cv=cv, method="predict_proba")
    expected = np.mean([roc_auc_score(y[test], chances[test], multi_class="ovr") for _, test in cv.split(X, y)])
    assert values(loo_advisor.score(X, y, chances, cv=cv))["auc"] == pytest.approx(expected)
    labels = {"model": chances.argmax(axis=1), "worse": np.roll(y, 1)}
    assert loo_advisor.score(X, y, labels).differences[0].better == "reference"


def test_folds_that_split_a_patient_are_found_and_fail(cli, tmp_path):
    frame = table().assign(**PATIENTS, leaky=np.arange(240) % 5)
    frame.assign(sound=pd.factorize(frame.patient)[0] % 5).to_csv(tmp_path / "oof.csv", index=False)
    command = ["score", tmp_path / "oof.csv", "--target", "amount", "--predicted", "a", "--group", "patient"]
    leaky, sound = (cli(*command, "--cv", f"column:{name}", "--format", "json") for name in ("leaky", "sound"))
    assert (leaky.exit_code, leaky.codes, leaky.json["report"]["overlap"][0]["shared"]) == (1, {"LOO101"}, 40)
    assert (sound.exit_code, sound.codes) == (0, set())
    assert sound.json["models"][0]["scores"][0]["interval_method"]["units"] == [{"kind": "group", "count": 40}]


@pytest.mark.parametrize(
    ("change", "options", "cause"),
    [
        ({"prob": lambda f: f.prob * 3 - 1}, "--predicted prob", "outside 0 to 1"),
        ({"prob": lambda f: f.prob.mask(f.index == 7)}, "--predicted prob", "missing in 1 row, first in row 7"),
        ({"p_0": 0.9, "p_1": lambda f: f.prob}, "--predicted p_*", "do not sum to 1"),
        ({"p_0": 0.5, "p_1": 0.3, "p_value": 0.2}, "--predicted p_*", "p_value does not end in a class"),
        ({"guess": lambda f: f.label.map({0: "0", 1: "ill"})}, "--predicted guess", "no class of the target"),
        ({"guess": "cat"}, "--predicted guess", "no class of the target"),
        ({"guess": lambda f: f.label}, "--predicted guess --metric auc", "labels, not probabilities"),
        ({"repeat": lambda f: f.index % 2}, "--predicted prob", "no column says which lines are the same row"),
        ({"row": lambda f: f.label}, "--predicted prob", "several predictions"),
        ({"split": lambda f: f.index % 3}, "--predicted prob", "fold or split could hold the folds"),
        ({"fold": "train"}, "--predicted prob", "none was held out"),
        ({}, "--predicted prob --cv kfold:5", "draws no folds"),
        ({}, "--predicted label", "is the target"),
        ({}, "--predicted prop", "no column 'prop'"),
        ({}, "", "--predicted"),
    ],
)
def test_bad_input_names_its_cause(cli, held_out, tmp_path, change, options, cause):
    held_out.assign(**change).to_csv(tmp_path / "oof.csv", index=False)
    called = cli("score", tmp_path / "oof.csv", "--target", "label", *options.split())
    assert called.exit_code == 2
    assert cause in called.stderr


def test_a_number_that_counts_seeds_is_no_class(held_out):
    frame = held_out.assign(prob_seed0=held_out.prob, prob_class_0=1 - held_out.prob)
    for column in ("prob_seed0", "prob_class_0"):
        assert values(loo_advisor.score(frame, "label", column)) == by_hand(held_out)


def test_a_pattern_may_also_match_the_predicted_labels(held_out):
    columns = {".pred_class": np.where(held_out.prob > 0.5, "b", "a"), ".pred_a": 1 - held_out.prob}
    frame = held_out.assign(label=held_out.label.map({0: "a", 1: "b"}), **columns, **{".pred_b": held_out.prob})
    assert values(loo_advisor.score(frame, "label", ".pred_*")) == by_hand(held_out)


def test_lines_that_were_trained_on_are_never_scored(held_out):
    log = pd.concat([held_out.assign(phase="val"), held_out.assign(phase="train", prob=held_out.label * 0.9)])
    with pytest.raises(AdvisorError, match="'phase' marks 120 lines as trained on"):
        loo_advisor.score(log, "label", "prob")
    [auc] = loo_advisor.score(log.drop(columns="fold"), "label", "prob", metric="auc").models["prob"]
    assert auc.value == pytest.approx(roc_auc_score(held_out.label, held_out.prob))


def test_one_test_set_under_several_models_is_counted_once(held_out):
    lines = pd.concat([held_out.assign(fold=fold, row=range(120)) for fold in range(3)])
    by_row = loo_advisor.score(lines, "label", "prob")
    for key in ("idx", "id", "image_id"):
        keyed = loo_advisor.score(lines.rename(columns={"row": key}), "label", "prob")
        assert values(keyed) == by_hand(held_out, folds=False)
        assert (keyed.models["prob"][0].interval, keyed.report.findings) == (by_row.models["prob"][0].interval, [])
    visits = loo_advisor.score(lines.rename(columns={"row": "patient_id"}), "label", "prob")
    assert [each.code for each in visits.report.findings] == ["LOO101"]


@pytest.mark.parametrize("classes", [["ant", "bee", "cat", "dog"], [1, 2, 3, 10]])
@pytest.mark.parametrize("held", [[0, 2, 3], [1, 2]])
def test_a_test_set_may_lack_classes_of_the_model(classes, held):
    random, classes = np.random.default_rng(0), np.array(classes)
    chances = random.dirichlet([1, 1, 1, 0.01], 90)  # the last class is never predicted
    y, guess = classes[random.choice(held, 90)], classes[chances.argmax(axis=1)]
    named = pd.DataFrame(chances, columns=classes).iloc[:, ::-1]
    frame, metrics = named.add_prefix("p_").assign(y=y), ["log_loss", "accuracy", "f1_macro"]
    expected = [log_loss(y, chances, labels=classes), accuracy_score(y, guess), f1_score(y, guess, average="macro")]
    for predicted in ("p_*", named):
        scored = loo_advisor.score(frame, "y", predicted, metric=metrics)
        assert list(values(scored).values()) == pytest.approx(expected)
        assert "a class that no row has" in scored.to_html()
    assert "There is no auc" in repr(loo_advisor.score(frame, "y", "p_*"))


def test_labels_may_name_a_class_that_the_test_set_lacks():
    frame = pd.DataFrame({"y": list("aabbb") * 6, "guess": list("acbba") * 6})
    assert values(loo_advisor.score(frame, "y", "guess")) == {"accuracy": pytest.approx(3 / 5)}


def test_a_runs_test_rows_may_lack_a_class():
    frame = with_target("three")
    test = frame[120:].query("y != 1")
    result = loo_advisor.run(frame[:120], "y", test=test, metric=["log_loss", "f1_macro"])
    scored = loo_advisor.score(result.predictions, metric=["log_loss", "f1_macro"])
    assert list(values(scored).values()) == pytest.approx([each.value for each in result.scores])


def test_blank_ids_are_no_levels_of_a_crossed_interval():
    frame = with_target("amount").assign(user=np.arange(240) // 20, item=np.arange(240) % 20)
    frame = frame.assign(item=frame.item.mask(frame.item >= 17), user=frame.user.mask(frame.index % 40 == 0))
    result = loo_advisor.run(frame, "y", group=["user", "item"], cv="crossed-kfold:3")
    units = result.to_dict()["scores"][0]["interval_method"]["units"]
    assert [each["count"] for each in units] == [12, 17, frame[["user", "item"]].isna().any(axis=1).sum()]


def test_overlapping_horizons_are_a_backtest_and_shuffled_folds_are_not():
    walk = pd.DataFrame({"ds": DAYS["day"], "y": np.random.default_rng(0).normal(size=240).cumsum()})
    lines = pd.concat([walk[at : at + 20].assign(yhat=walk.y[at - 1], fold=at) for at in range(60, 220, 10)])
    backtest = loo_advisor.score(lines, "y", "yhat", time="ds")
    assert (backtest.report.findings, backtest.models["yhat"][0].no_interval) == ([], "the test periods overlap")
    shuffled = walk.assign(yhat=0.5, fold=np.arange(240) % 5)
    assert [each.code for each in loo_advisor.score(shuffled, "y", "yhat", time="ds").report.findings] == ["LOO102"]


def test_the_page_claims_no_fit(held_out):
    for frame in (held_out, held_out.drop(columns="fold")):
        page = loo_advisor.score(frame, "label", "prob").to_html()
        assert "made elsewhere" in page
        assert "Calibration" in page
        assert "final model" not in page


def test_predictions_in_another_order_than_the_table_are_refused():
    frame = pd.DataFrame({"y": np.arange(30.0) ** 1.5})
    with pytest.raises(loo_advisor.AdvisorError, match="another order"):
        loo_advisor.score(frame, "y", predicted=frame.y[::-1])


@pytest.mark.parametrize(("other", "column"), [("not ill", "p_not_ill"), ("well", "prob_non_ill"), ("well", "p.well")])
def test_a_name_may_give_the_probability_of_the_other_class(other, column):
    is_ill = np.arange(40) % 4 == 0
    frame = pd.DataFrame({"y": np.where(is_ill, "ill", other), column: np.where(is_ill, 0.2, 0.7)})
    assert loo_advisor.score(frame, "y", column, metric="auc").models[column][0].value == 1


def test_several_models_in_long_form_are_not_mixed(held_out):
    lines = pd.concat([held_out.assign(model="good"), held_out.assign(model="bad", prob=0.5)])
    with pytest.raises(AdvisorError, match="Give --by model"):
        loo_advisor.score(lines, "label", "prob")
    [each] = loo_advisor.score(lines, "label", "prob", by="model", metric="log_loss").to_dict()["models"]
    losses = {part["name"]: part["scores"][0]["value"] for part in each["by"]}
    assert losses == pytest.approx({"good": log_loss(held_out.label, held_out.prob), "bad": np.log(2)})
    cars = held_out.assign(model=np.where(held_out.index < 50, "Golf", "Polo"))
    assert values(loo_advisor.score(cars, "label", "prob")) == by_hand(held_out)
