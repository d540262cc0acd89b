import re
import subprocess
import sys
from collections import Counter

import matplotlib
import pytest

import loo_advisor
from loo_advisor.core.record import Location
from loo_advisor.outputs.pages import reports_page
from loo_advisor.render.figures import figure, with_interval
from loo_advisor.render.html.notebook import result_view
from tests.html import tables
from tests.html.markup import Parsed

TWO_MB = 2_000_000


def test_pages_are_offline_and_users_text_makes_no_elements(pages):
    for name, page in pages.items():
        parsed = Parsed(page)
        assert not parsed.tags & {"script", "img", "iframe", "a"}, name
        attributes = [pair for _, each in parsed.elements for pair in each.items()]
        assert not [key for key, _ in attributes if key.startswith("on")], name
        links = [value for key, value in attributes if key.endswith(("href", "src"))]
        assert all(link.startswith(("#", "data:")) for link in links), name
        ids = Counter(value for key, value in attributes if key == "id")
        assert set(ids.values()) <= {1}, name
        assert {link[1:] for link in links if link.startswith("#")} <= ids.keys(), name


def test_hostile_names_are_shown_as_typed(pages):
    text = Parsed(pages["hostile"]).text
    assert f"{tables.HOSTILE} is the group" in text
    assert "<b>$x$" in text
    assert "\x07" not in pages["hostile"]


def test_dollar_signs_in_a_figure_are_not_mathematics():
    frame = tables.visits(3, 9)
    page = loo_advisor.check(frame.assign(shop="$^$" + frame.shop), "y", group="shop").to_html()
    assert ">$^$S01</text>" in page


def test_the_verdict_comes_first_and_the_command_last(results, pages):
    result, text = results["groups"], Parsed(pages["groups"]).text
    score = result.scores[0]
    parts = [
        f"has an rmse of {with_interval(score.value, score.interval)}. Predicting the mean",
        f"seem to be {figure(score.planned, score.interval)}",
        "trains on 5 rows that it should not see",
        "Against actual values",
        "rmse by shop",
        "avoided LOO101 repeated-groups",
        "Not checked",
        "We predicted",
        result.outcome.command,
    ]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)


def test_a_forced_score_is_disowned(pages):
    text = Parsed(pages["hostile"]).text
    assert text.startswith("Do not report this score")
    assert "avoided" not in text


def test_a_finding_that_still_holds_is_in_the_verdict():
    frame = tables.visits()
    frame.loc[::5, "x"] = -9999
    result = loo_advisor.run(frame, "y", group="shop", cv="kfold:3")
    text = Parsed(result.to_html()).text
    assert re.search(r"before you trust this score: 1 \w+ \(missing-value-code\)", text)
    assert "avoided LOO101" in text
    assert "avoided LOO107" not in text


def test_jupyter_shows_an_avoided_leak_only_when_asked_for_detail(results):
    assert "repeated-groups" not in results["groups"]._repr_html_()
    verbose = loo_advisor.run(tables.visits(), "y", group="shop", verbose=True)
    assert "avoided LOO101 repeated-groups" in verbose._repr_html_()


@pytest.mark.parametrize(("metric", "baseline", "beaten"), [("rmse", 9, True), ("rmse", 0, False), ("r2", 1, False)])
def test_the_verdict_says_when_the_baseline_wins(results, metric, baseline, beaten):
    result = results["groups"]
    scores = tuple(
        score.replace(baseline=baseline, against_baseline=None) for score in result.scores if score.metric == metric
    )
    view = result_view(result.outcome.replace(scores=scores))
    assert ("no better" not in view) == beaten


def test_scripts_share_a_page(pages):
    text = Parsed(pages["scripts"]).text
    assert "Checked 2 evaluations in 3 files" in text
    assert "<img src=x onerror=window.ran=1>.py:3" in text
    assert re.search(r"No cross-validation\S*helper\.py", text)


def test_a_page_repeats_whatever_the_users_matplotlib_settings(results, pages):
    with matplotlib.rc_context({"font.size": 30, "text.usetex": True, "svg.image_inline": False}):
        before = matplotlib.rcParams.copy()
        assert results["dense"].to_html() == pages["dense"]
        assert dict.items(matplotlib.rcParams) == dict.items(before)


def test_a_large_run_makes_a_small_page():
    result = loo_advisor.run(tables.visits(20_000, 3), "y", group="shop", cv="group-kfold:2", metric="mse")
    assert len(result.to_html().encode()) < TWO_MB / 10


def test_thousands_of_inputs_make_a_page_that_says_what_it_leaves_out():
    verdict = loo_advisor.check(n_rows=1_000, n_groups=50, metric="r2").verdict
    clean = loo_advisor.check(n_rows=30).verdict
    last = verdict.replace(design=verdict.design.replace(location=Location(path="last.profile.json")))
    page = reports_page([(clean, None)] * 3_000 + [(last, None)])
    assert len(page.encode()) < TWO_MB
    assert "leaves out 2,901 further designs" in page
    assert "last.profile.json: 1,000 rows" in page


def test_the_commands_write_pages(cli, examples, tmp_path):
    profile, page = tmp_path / "visits.profile.json", tmp_path / "page.html"
    cli("profile", examples / "visits.csv", "--target", "severity", "-o", profile)
    assert cli("check", profile, examples / "visits.csv", "--target", "severity", "--html", page).exit_code == 1
    parsed = Parsed(page.read_text(encoding="utf-8"))
    assert (parsed.text.count("The plan leaks"), len(parsed.figures)) == (2, 2)

    ran = cli("run", examples / "visits.csv", "--target", "severity", "--html", page, "--format", "json")
    assert ran.json["command"] in Parsed(page.read_text(encoding="utf-8")).text


@pytest.mark.parametrize("package", ["jinja2", "matplotlib"])
def test_without_the_extra_a_page_is_refused_and_the_notebook_view_works(cli, results, package, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, package, None)
    called = cli("check", "--n-rows", 50, "--html", tmp_path / "page.html")
    assert (called.exit_code, "loo-advisor[report]" in called.stderr) == (2, True)
    assert "95% interval" in results["groups"]._repr_html_()


def test_only_figures_load_matplotlib_and_only_pages_load_jinja():
    code = """
import sys, loo_advisor
report = loo_advisor.check(n_rows=50)
report._repr_html_()
assert "jinja2" not in sys.modules
report.to_html()
assert not {"matplotlib", "numpy"} & sys.modules.keys()
import loo_advisor.render.html.figures
assert "matplotlib.pyplot" not in sys.modules
"""
    subprocess.run([sys.executable, "-c", code], check=True)


def test_notebook_views_style_nothing_but_themselves(results):
    for shown in (results["hostile"], results["hostile"].report, results["hostile classes"]):
        view = Parsed(shown._repr_html_())
        assert view.tags <= {"div", "table", "tr", "th", "td", "pre"}
        assert set(re.findall(r"(?<![-\w])color:(\w+|#)", shown._repr_html_())) == {"inherit"}
    assert tables.HOSTILE in Parsed(results["hostile"].report._repr_html_()).text


def test_a_profiles_page_holds_no_values(cli, examples, tmp_path):
    table, profile, page = examples / "sales.csv", tmp_path / "sales.profile.json", tmp_path / "page.html"
    cli("profile", table, "--target", "units", "-o", profile)
    for source, holds_values in ((table, True), (profile, False)):
        cli("check", source, "--target", "units", "--unseen", "group", "--html", page)
        assert ("S01" in page.read_text(encoding="utf-8")) == holds_values


def test_a_profile_for_other_roles_is_not_headed_as_clean(cli, examples, tmp_path):
    profile, page = tmp_path / "visits.profile.json", tmp_path / "page.html"
    cli("profile", examples / "visits.csv", "--target", "severity", "-o", profile)
    for others in ([], [examples / "visits.csv"]):
        cli("check", profile, *others, "--target", "gait", "--unseen", "row", "--metric", "mae", "--html", page)
        [title] = re.findall(r"<h1.*?</h1>", page.read_text(), re.DOTALL)
        assert "not checked against any data" in title
