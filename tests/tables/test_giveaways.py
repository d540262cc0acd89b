import numpy as np
import pandas as pd
import pytest

from loo_advisor.core.target_facts import Censoring, Confounder
from tests.tables.synthetic import WORDS, measurement, noise, profile_of


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def amounts(rng):
    return pd.DataFrame(rng.uniform(20, 90, (200, 4)), columns=list("abcd"))


def formulas(frame, **options):
    """The inputs of each give-away, and whether it is a proof."""
    return [("".join(sorted(each.columns)), each.exact) for each in profile_of(frame, **options).target_formulas]


@pytest.mark.parametrize(
    ("expression", "inputs"),
    [
        ("b", "b"),
        ("1.8 * b + 32", "b"),
        ("log(b)", "b"),
        ("exp(b / 30)", "b"),
        ("b ** 2", "b"),
        ("(a + c) / 2", "ac"),
        ("d - a", "ad"),
        ("a + b + c + d", "abcd"),
        ("0.2 * a + 0.3 * b + 0.5 * d", "abd"),
        ("a * b", "ab"),
        ("1000 * a / b ** 2", "ab"),
        ("100 * (c - b) / b", "bc"),
        ("(a + d) / c", "acd"),
    ],
)
def test_a_formula_is_proven_through_rounding_and_gaps(rng, amounts, expression, inputs):
    frame = amounts.assign(y=amounts.eval(expression)).round({"y": 3, **dict.fromkeys("abcd", 2)})
    frame.loc[::20, "b"] = np.nan
    assert formulas(frame.assign(e=rng.normal(size=200), f=rng.integers(2, size=200))) == [(inputs, True)]


def test_a_formula_with_a_few_patched_rows_is_found_among_many_inputs(rng):
    frame = pd.DataFrame(rng.gamma(2, size=(400, 60)).round(2)).add_prefix("x")
    frame["y"] = frame["x3"] - frame["x40"] + 2 * frame["x41"]
    frame.loc[:4, "y"] = 30
    assert formulas(frame) == [("x3x40x41", True)]


def test_the_size_of_an_input_is_found(rng):
    bias = rng.normal(0, 5, 200).round(2)
    assert formulas(noise(rng, 200).assign(b=bias, y=abs(bias))) == [("b", True)]


@pytest.mark.parametrize("expression", ["a + c", "a", "a * b / 50"])
def test_a_close_relation_with_real_noise_is_no_proof(rng, amounts, expression):
    y, errors = amounts.eval(expression), rng.normal(size=200)
    assert [exact for _, exact in formulas(amounts.assign(y=y + 0.3 * errors).round(2))] == [False]
    assert not formulas(amounts.assign(y=y + 3 * errors).round(2))


@pytest.mark.parametrize("settings", [np.repeat([0, 5, 10, 20, 40, 80], 3), np.arange(2, 100, 2), np.arange(60) * 1.5])
def test_a_precise_calibration_curve_is_no_proof(rng, settings):
    frame = noise(rng, len(settings)).assign(
        c=settings, y=(2.5 * settings + rng.normal(3, 0.2, len(settings))).round(1)
    )
    assert not any(exact for _, exact in formulas(frame.sample(frac=1, random_state=0)))


def test_prices_of_one_day_do_not_give_each_other_away(rng):
    close = 500 + np.arange(600) + rng.normal(size=600).cumsum()
    frame = pd.DataFrame({"high": close + rng.exponential(size=600), "low": close - rng.exponential(size=600)})
    assert not formulas(frame.assign(date=pd.date_range("2020", periods=600), y=close).round({"y": 2}))


def test_a_mean_that_was_rounded_to_whole_numbers_is_found(amounts):
    frame = amounts.round()
    assert formulas(frame.assign(y=((frame["a"] + frame["b"]) / 2).round())) == [("ab", True)]


@pytest.mark.parametrize(
    ("classes", "inputs"),
    [
        (lambda t: t["b"] > 70, "b"),
        (lambda t: pd.cut(t["c"], [0, 35, 60, 99], labels=["low", "middle", "high"]).astype(object), "c"),
        (lambda t: (t["a"] - 55).abs() < 15, "a"),
        (lambda t: t["a"] > t["d"], "ad"),
        (lambda t: t["a"] + t["b"] + t["c"] >= 160, "abc"),
    ],
)
def test_classes_that_were_cut_from_inputs_are_proven(amounts, classes, inputs):
    frame = amounts.round(2)
    assert formulas(frame.assign(y=classes(frame))) == [(inputs, True)]


def test_kinds_that_lie_far_apart_keep_their_measurement(rng, amounts):
    kind = rng.integers(2, size=200)
    assert formulas(amounts.assign(a=rng.normal(12 * kind), y=kind)) == [("a", False)]


def test_spectra_that_tell_two_kinds_apart_give_nothing_away(rng):
    kind = np.arange(60) % 2
    spectra = pd.DataFrame(rng.normal(size=(60, 300)) + kind[:, None] * rng.gamma(2, size=300)).add_prefix("nm")
    assert not formulas(spectra.assign(y=kind))


def test_a_cut_with_exceptions_is_suspect_and_a_strong_measurement_is_not(rng):
    frame = noise(rng, 1500)
    assert formulas(frame.assign(y=(frame["x0"] > 0) ^ (rng.random(1500) < 0.02))) == [("x0", False)]
    assert not formulas(frame.assign(y=frame["x0"] + rng.normal(0, 0.1, 1500) > 0))


@pytest.mark.parametrize(
    "filled", [lambda rng: rng.normal(size=200), lambda rng: rng.choice(["p", "q"], 200), lambda _: 1]
)
def test_an_input_that_is_filled_for_one_class_is_proven(rng, amounts, filled):
    placed = rng.random(200) < 0.4
    assert formulas(amounts.assign(e=pd.Series(filled(rng), range(200)).where(placed), y=placed)) == [("e", True)]


def test_a_class_that_is_any_of_several_flags_is_proven(rng, amounts):
    flags = pd.DataFrame(rng.random((200, 3)) < 0.1, columns=list("efg"))
    assert formulas(amounts.assign(**flags, y=flags.any(axis=1))) == [("efg", True)]


@pytest.mark.parametrize(
    "derived", [lambda y: pd.cut(y, 4, labels=list("pqrs")).astype(object), lambda y: y.rank() * 3]
)
def test_a_band_or_a_rank_of_the_target_is_suspect(rng, derived):
    frame = noise(rng, 200)
    assert formulas(frame.assign(e=derived(frame["y"]))) == [("e", False)]


def test_ordinary_tables_give_nothing_away():
    for seed in range(12):
        rng = np.random.default_rng(seed)
        latent = rng.normal(size=rng.integers(15, 400))
        frame = pd.DataFrame({f"c{place}": measurement(rng, latent) for place in range(rng.integers(2, 25))})
        assert not formulas(frame.assign(y=latent > np.quantile(latent, 0.8) if seed % 2 else latent.round(1))), seed


def test_a_dropped_input_gives_nothing_away(amounts):
    assert not formulas(amounts.assign(y=amounts["a"] + amounts["b"]), drop="a")


def test_tiny_tables_of_small_numbers_match_no_formula(rng):
    for rows in [4, 6, 9, 14, 20] * 3:
        assert not formulas(pd.DataFrame(rng.integers(5, size=(rows, 25))).assign(y=np.arange(rows) % 4))


def test_a_target_that_is_mostly_zero_is_not_every_product_with_zero(rng, amounts):
    frame = amounts.assign(
        a=np.arange(200) % 70 == 0, y=np.where(np.arange(200) % 40 == 1, amounts["d"] / 9 + rng.random(200), 0)
    )
    assert not formulas(frame)


def test_relabelled_and_merged_classes_are_recodings(rng, amounts):
    grade = rng.integers(5, size=200)
    frame = amounts.assign(grade=grade, flag=(grade > 1) * 7, y=np.where(grade > 1, "pass", "fail"))
    assert formulas(frame) == [("grade", True), ("flag", True)]


def test_an_attribute_of_a_few_patients_is_no_recoding_of_their_diagnosis(rng):
    patient = np.arange(300) // 50
    assert not formulas(noise(rng, 300).assign(patient=patient, age=40 + 3 * patient, y=patient % 2), group="patient")


def test_lags_are_found_within_each_entity_whatever_the_row_order(rng):
    store, week = np.indices((6, 40)).reshape(2, -1)
    frame = noise(rng, 240).assign(store=store, week=week)
    lags = {f"back{steps}": frame.groupby("store")["y"].shift(steps) for steps in (1, 7, -1)}
    profile = profile_of(frame.assign(**lags).iloc[rng.permutation(240)], group="store", time="week")
    assert [(lag.column, lag.steps) for lag in profile.target_lags] == [("back1", 1), ("back7", 7), ("back-1", -1)]


@pytest.mark.parametrize("stores", [1, 8])
@pytest.mark.parametrize(
    ("statistic", "steps", "window"),
    [
        (lambda y: y.rolling(3).mean(), 0, 3),
        (lambda y: y.shift(1).rolling(28).mean(), 1, 28),
        (lambda y: y.rolling(7, center=True).mean(), -3, 7),
        (lambda y: y.shift(2).rolling(4, min_periods=1).sum(), 2, 4),
        (lambda y: y.shift(1).rolling(5).std(), 1, 5),
        (lambda y: y.rolling(4).max(), 0, 4),
        (lambda y: y.rolling(5).median(), 0, 5),
        (lambda y: y.ewm(span=6).mean(), 0, 6),
        (lambda y: y.diff(), 0, 2),
    ],
)
def test_a_rolling_statistic_of_the_target_is_found_with_its_reach(rng, stores, statistic, steps, window):
    store, week = np.indices((stores, 90)).reshape(2, -1)
    frame = noise(rng, len(week)).assign(store=store, week=week, y=rng.normal(100, 10, len(week)).round(1))
    frame["rolled"] = frame.groupby("store")["y"].transform(statistic).round(2)
    profile = profile_of(frame, time="week", group="store" if stores > 1 else None)
    assert [(lag.column, lag.steps, lag.window) for lag in profile.target_lags] == [("rolled", steps, window)]


@pytest.mark.parametrize("length", [2, 5, 20])
@pytest.mark.parametrize("stocks", [1, 4])
def test_labels_that_span_several_steps_need_a_gap(rng, length, stocks):
    prices = rng.normal(size=(stocks, 400 + length)).cumsum(axis=1)
    stock, day = np.indices((stocks, 400)).reshape(2, -1)
    frame = noise(rng, len(day)).assign(stock=stock, t=day, y=(prices[:, length:] - prices[:, :-length]).ravel())
    assert profile_of(frame, time="t", group="stock" if stocks > 1 else None).time.label_overlap == length - 1


def test_the_name_of_a_label_that_was_cut_into_classes_gives_its_length(rng):
    price = rng.normal(size=410).cumsum()
    frame = noise(rng, 400).assign(t=np.arange(400), up_next_10d=price[10:] > price[:-10])
    assert profile_of(frame, time="t", target="up_next_10d").time.label_overlap == 9


def test_walks_seasons_and_noise_need_no_gap():
    for seed in range(30):
        rng = np.random.default_rng(seed)
        steps = np.arange(rng.integers(30, 600))
        season = rng.normal(0, 3 * (seed % 2), period := rng.choice([4, 7, 12, 24]))[steps % period]
        y = season + rng.normal(size=len(steps)).cumsum() * (seed % 3) + rng.normal(size=len(steps)) * (seed % 3 < 2)
        assert not profile_of(pd.DataFrame({"t": steps, "y": y}), time="t").time.label_overlap, seed


def followed(rng, duration, event):
    death, end = rng.exponential(150, 300), rng.uniform(60, 285, 300)
    return noise(rng, 300).drop(columns="y").assign(**{duration: np.minimum(death, end).round(), event: death < end})


@pytest.mark.parametrize(
    ("duration", "event"), [("time", "status"), ("OS_MONTHS", "OS_STATUS"), ("survival_days", "Dead"), ("T", "E")]
)
def test_a_follow_up_time_and_its_flag_are_found_from_either_half(rng, duration, event):
    frame = followed(rng, duration, event).sort_values(duration)
    for target in (duration, event):
        assert profile_of(frame, target=target).censoring == Censoring(duration=duration, event=event)
    assert not profile_of(frame, target=event).time


def test_a_time_that_is_named_after_its_flag_is_a_question(rng):
    frame = followed(rng, "t.met", "e.met").assign(**{"e.met": lambda t: t["e.met"] & (t["t.met"] < 90)})
    assert profile_of(frame, target="e.met").censoring == Censoring(duration="t.met", event="e.met", certain=False)


def test_a_covariate_beside_a_follow_up_is_not_its_flag(rng):
    assert not profile_of(followed(rng, "futime", "death").assign(y=rng.integers(2, size=300))).censoring


def test_a_flag_with_no_telling_name_is_a_question_only_if_its_times_are_shorter(rng):
    frame = followed(rng, "weeks", "y").assign(y=lambda t: t["y"] & (t["weeks"] < 90))
    assert not profile_of(frame).censoring.certain
    assert not profile_of(frame.assign(weeks=300 - frame["weeks"])).censoring


@pytest.mark.parametrize("columns", [{"time": np.arange(300) / 10}, {"years_at_company": np.arange(300) % 23 * 1.5}])
def test_a_clock_or_another_length_of_time_is_no_follow_up(rng, columns):
    assert not profile_of(noise(rng, 300).assign(**columns, event=rng.integers(2, size=300)), target="event").censoring


def test_a_batch_that_nearly_equals_the_class_is_confounded(rng):
    case = np.arange(120) % 2
    frame = noise(rng, 120).assign(y=case, plate=rng.integers(3, size=120), batch=case ^ (np.arange(120) < 8))
    assert profile_of(frame).confounders == (Confounder(column="batch", agreeing_rows=112),)


@pytest.mark.parametrize("gaps", ["blank targets", "blank targets on trading days", "blanked later", "absent rows"])
def test_lags_and_windows_are_found_across_gaps(rng, gaps):
    days = pd.date_range("2021-01-04", periods=300, freq="B" if "trading" in gaps else "D")
    frame = pd.DataFrame({"date": days, "y": (50 + rng.normal(size=300).cumsum()).round(2)})
    kept = rng.random(300) > 0.05
    if gaps == "absent rows":
        frame = frame[kept]
    elif gaps != "blanked later":
        frame["y"] = frame["y"].where(kept)
    y = frame["y"]
    frame = frame.assign(
        rows=y.rolling(14, min_periods=1).mean(),
        days=frame.rolling("7D", on="date")["y"].mean(),
        decayed=y.ewm(span=5).mean(),
        middle=y.rolling(5, min_periods=1).median(),
        later=y.shift(-10),
        y=y.where(pd.Series(kept)),
    )
    steps = {lag.column: np.sign(lag.steps) for lag in profile_of(frame, time="date").target_lags}
    assert steps == {"rows": 0, "days": 0, "decayed": 0, "middle": 0, "later": -1}


def test_lags_are_found_within_the_series_of_a_composite_key(rng):
    cells = pd.MultiIndex.from_product([range(12), ["tea", "rye", "oil"], pd.date_range("2021", periods=30)])
    frame = cells.to_frame(index=False, name=["store", "item", "date"]).assign(y=rng.normal(size=len(cells)))
    [lag] = profile_of(frame.assign(back=frame.groupby(["store", "item"])["y"].shift(2))).target_lags
    assert (lag.column, lag.steps) == ("back", 2)


def test_an_amount_that_is_zero_in_one_class_is_suspect(rng, amounts):
    bought = rng.random(200) < 0.5
    spent = bought * (rng.random(200) < 0.95) * rng.uniform(1, 90, 200)
    assert formulas(amounts.assign(e=spent, y=bought)) == [("e", False)]


def test_a_small_count_that_is_mostly_one_is_proven_a_sum(rng):
    medals = pd.DataFrame(rng.multinomial(1 + rng.poisson(0.1, 900), [0.3, 0.3, 0.4]), columns=list("abc"))
    assert formulas(medals.assign(y=medals.sum(axis=1)), task="regression") == [("abc", True)]


def test_a_band_that_sets_few_rows_apart_is_no_giveaway(rng, amounts):
    y = rng.normal(size=200)
    assert formulas(amounts.assign(e=y > 0, y=y)) == [("e", False)]
    assert not formulas(amounts.assign(e=y > np.quantile(y, 0.05), y=y))


def test_rare_flags_are_no_lags_of_a_rare_target(rng):
    flags = pd.DataFrame(rng.random((1000, 12)) < 0.08).add_prefix("f").astype(int)
    assert not profile_of(flags.assign(t=np.arange(1000), y=rng.random(1000) < 0.1), time="t").target_lags


def test_a_slow_target_is_not_lagged_by_every_slow_input():
    steps = np.arange(400)
    frame = pd.DataFrame({"t": steps, "zero": steps == 3, "other": (steps // 70) % 2, "y": (steps // 31) % 2})
    assert not profile_of(frame, time="t").target_lags


@pytest.mark.parametrize("code", [-200, -999.9, -1, 999, 9999, 99999])
@pytest.mark.parametrize("column", ["a", "y"])
def test_a_code_far_outside_the_values_is_found(rng, amounts, code, column):
    frame = amounts.assign(y=rng.uniform(20, 90, 200)).round(1)
    frame.loc[:11, column] = code
    assert [(each.column, each.code, each.rows) for each in profile_of(frame).missing_codes] == [(column, code, 12)]
    assert not profile_of(frame, na=str(code)).missing_codes


@pytest.mark.parametrize(
    "values",
    [
        [-1, 1],
        [-1, 0, 1],
        [199, 299, 499, 699, 999],
        [1, 10, 100, 1000],
        list(range(60, 100)),
        [0, *range(70, 110)],
        [-10, -5, 0, 5, 10],
    ],
)
def test_real_values_that_look_like_codes_are_not(rng, values):
    assert not profile_of(noise(rng, 400).assign(a=rng.choice(values, 400))).missing_codes


def test_the_edge_of_an_unevenly_spaced_design_is_no_missing_code():
    settings = np.repeat([-9, -4.2, -4.1, -4, 0], 20)
    assert not profile_of(noise(np.random.default_rng(0), 100).assign(offset=settings)).missing_codes


def test_inputs_that_are_filled_after_the_outcome_are_one_suspect(rng, amounts):
    claimed = rng.random(200) < 0.45
    late = amounts[["a", "b"]].set_axis(["e", "f"], axis=1)[claimed | (np.arange(200) % 40 == 0)]
    assert formulas(amounts.join(late).assign(y=claimed)) == [("ef", False)]


def test_empty_cells_that_tell_one_large_class_from_the_rest_are_suspect(rng, amounts):
    y = rng.choice(["kept", "mended", "scrapped"], 200, p=[0.5, 0.25, 0.25])
    assert formulas(amounts.assign(e=amounts["a"].where(y != "kept"), y=y)) == [("e", False)]


def test_cells_that_are_only_more_often_empty_in_one_class_give_nothing_away(rng, amounts):
    ill = rng.random(200) < 0.5
    assert not formulas(amounts.assign(e=amounts["a"].where(rng.random(200) < 0.2 + 0.6 * ill), y=ill))


def test_factors_that_spell_the_class_are_proven_only_if_they_tell_all_classes_apart(rng, amounts):
    arm = rng.integers(6, size=200)
    frame = amounts.assign(e=np.array(["low", "mid", "high"])[arm // 2], y=[f"arm {each}" for each in arm])
    assert formulas(frame.assign(f=arm % 2)) == [("ef", True)]
    assert formulas(frame.assign(f=arm == 0)) == [("e", False)]
    assert not formulas(frame.assign(e=arm == 0))


def test_many_labels_that_each_have_one_class_are_suspect(rng):
    kind = rng.permutation(np.repeat(np.arange(45), 2 + 120 // np.arange(1, 46)))
    frame = noise(rng, len(kind)).assign(e=np.array(WORDS)[kind], y=np.array(["p", "q", "r"])[kind % 3])
    assert formulas(frame) == [("e", False)]
    assert not formulas(frame.assign(y=rng.permutation(frame["y"])))


@pytest.mark.parametrize("kept", [0.85, 0.5])
def test_windows_are_found_after_rows_were_dropped(rng, kept):
    frame = noise(rng, 600).assign(date=pd.date_range("2020", periods=600))
    y = frame["y"]
    frame = frame.assign(own=y.rolling(30).mean().round(4), past=y.shift(2).rolling(20).sum())[rng.random(600) < kept]
    frame = frame.assign(days=frame.rolling("7D", on="date")["y"].mean(), other=frame["x0"].rolling(30).mean())
    lags = {lag.column: (np.sign(lag.steps), lag.window) for lag in profile_of(frame, time="date").target_lags}
    assert lags == {"own": (0, 30), "past": (1, 20), "days": (0, 7)}


def test_a_still_input_is_no_window_of_a_quiet_target(rng):
    level = (rng.choice([-0.1, 0, 0.1], 600) + (rng.random(600) < 0.05) * 50).cumsum().round(1)
    frame = pd.DataFrame({"date": pd.date_range("2020", periods=600), "level": level, "y": rng.normal(size=600)})
    assert not profile_of(frame[rng.random(600) < 0.9], time="date").target_lags


def test_two_steady_counts_are_no_windows_of_each_other(rng):
    counts = pd.DataFrame((np.arange(700)[:, None] / 2 + rng.normal(0, 0.2, (700, 3))).round(), columns=list("aby"))
    frame = counts.assign(date=pd.date_range("2020", periods=700))
    assert not profile_of(frame[rng.random(700) < 0.9], time="date").target_lags


def test_a_precise_spectrum_keeps_its_channels_but_not_a_copy_of_the_target(rng):
    shares = rng.dirichlet([1, 1, 1], 100)
    spectra = pd.DataFrame(shares @ rng.gamma(2, 50, (3, 300))).round(4).add_prefix("nm").assign(y=shares[:, 0])
    assert not formulas(spectra)
    assert formulas(spectra.assign(percent=100 * spectra["y"])) == [("percent", True)]


def test_gaps_do_not_give_away_a_rare_class_of_a_long_table(rng):
    frame = noise(rng, 10_000).assign(y=rng.random(10_000) < 0.07)
    assert not formulas(frame.assign(e=frame["x0"].mask(rng.random(10_000) < np.where(frame["y"], 0.4, 0.6))))


def test_flags_that_miss_a_few_rows_of_their_class_are_suspect(rng):
    flags = pd.DataFrame(rng.random((5_000, 3)) < 0.02, columns=list("efg"))
    y = flags.any(axis=1) | (np.arange(5_000) % 500 == 0)
    assert formulas(noise(rng, 5_000).assign(**flags, y=y)) == [("efg", False)]


def test_a_few_wild_targets_do_not_make_a_poor_fit_close(rng):
    frame = noise(rng, 400).assign(e=rng.uniform(1_000, 3_000, 400), y=rng.uniform(0.5, 1, 400))
    frame.loc[:7, ["e", "y"]] = frame.loc[:7, ["y", "e"]].to_numpy()  # typed into each other's column
    assert not formulas(frame)


def test_the_sign_of_a_difference_is_found_beside_inputs_that_repeat_each_other(rng):
    goals = pd.DataFrame(rng.poisson(1.5, (300, 2)), columns=list("ab"))
    odds = pd.DataFrame(rng.normal(size=(300, 1)) + rng.normal(0, 0.01, (300, 12))).add_prefix("odds")
    assert formulas(goals.join(odds).assign(y=np.sign(goals["a"] - goals["b"]).map("r{}".format))) == [("ab", True)]


def test_an_input_that_equals_the_target_in_most_rows_is_suspect(rng):
    y = rng.integers(20_000, 200_000, 400)
    frame = noise(rng, 400).assign(y=y, local=y * rng.choice([1, 0.8, 70], 400, p=[0.7, 0.15, 0.15]))
    [formula] = profile_of(frame).target_formulas
    assert (formula.columns, formula.exact) == (("local",), False)
    zeros = frame[["y", "local"]].mul(rng.random(400) < 0.3, axis=0).assign(local=lambda t: 1.5 * t["local"] ** 0.9)
    assert not profile_of(zeros).target_formulas


def test_a_duration_can_give_the_target_away(rng):
    seconds = rng.integers(7_000, 20_000, 300)
    frame = noise(rng, 300).assign(finish=pd.to_timedelta(seconds, "s"), y=seconds / 60)
    assert [formula.columns for formula in profile_of(frame).target_formulas] == [("finish",)]


def test_many_classes_under_other_names_give_the_target_away(rng):
    kind = rng.integers(40, size=600)
    frame = noise(rng, 600).assign(code=rng.permutation(40)[kind], y=np.array(WORDS)[kind])
    assert [(each.columns, each.exact) for each in profile_of(frame).target_formulas] == [(("code",), True)]


def test_a_time_at_whose_end_one_class_piles_up_may_be_a_follow_up(rng):
    month = rng.geometric(0.06, 600)
    frame = noise(rng, 600).assign(month=month.clip(max=12), y=(month <= 12).astype(int))
    censoring = profile_of(frame).censoring
    assert (censoring.duration, censoring.certain) == ("month", False)
    assert not profile_of(frame.assign(month=rng.integers(1, 13, 600))).censoring


def test_a_sum_that_takes_empty_cells_for_zero_is_found(rng, amounts):
    parts = amounts.mask(rng.random(amounts.shape) < 0.5)
    assert formulas(parts.assign(y=parts[["a", "b", "c"]].sum(axis=1))) == [("abc", True)]


def test_empty_cells_tell_nothing_of_a_target_whose_values_occur_once(rng):
    assert not formulas(noise(rng, 30).assign(x0=lambda rows: rows["x0"].mask(np.arange(30) % 2 == 0)))


def test_a_chance_of_survival_is_not_the_follow_up(rng):
    frame = followed(rng, "time", "death").assign(surv6m=rng.random(300))
    assert profile_of(frame, target="death").censoring.duration == "time"


def test_a_named_event_may_be_the_commoner_value(rng):
    frame = followed(rng, "cycles", "failed")
    assert frame["failed"].mean() > 0.5
    assert profile_of(frame, target="failed").censoring.duration == "cycles"


def test_the_column_before_an_event_flag_may_be_its_follow_up(rng):
    frame = noise(rng, 300).assign(stay=rng.exponential(20, 300), event=rng.integers(2, size=300))
    censoring = profile_of(frame, target="event").censoring
    assert (censoring.duration, censoring.certain) == ("stay", False)
    assert not profile_of(frame.rename(columns={"event": "sold"}), target="sold").censoring
    assert not profile_of(frame.rename(columns={"stay": "age"}), target="event").censoring
