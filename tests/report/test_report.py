import re
from dataclasses import replace

import numpy as np
import pytest
from markdown_it import MarkdownIt
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select
from statsmodels.stats.diagnostic import acorr_ljungbox

from fcast.outcome import Curve, Finding, Outcome
from fcast.report import write
from fcast.report.future import draw_future
from fcast.report.images import draw_sheet
from fcast.report.markup import Cell, Table, latex_table, plain_markdown
from fcast.report.plots import Plot, Trace
from fcast.report.residuals import autocorrelations, ljung_box
from fcast.scoring.evaluate import evaluate
from tests.helpers import panel_of, seasonal_values
from tests.report.browser import open_browser, set_viewport
from tests.trials import actuals, costs_of, experiment_of, noisy, outcome_of, trial_of, with_models

MARKUP = "<b>x</b></script><img src=a onerror=alert(1)>"
MANIFEST = {
    "fcast": "1.0",
    "command": "fcast run spec.yaml",
    "seed": 42,
    "machine": "box",
    "versions": {"numpy": "2"},
    "data": {"sales": {"checksum": "abc123"}},
}


def report(trials, folder, **keys):
    (folder / "spec.yaml").write_text("name: '```'\n")
    experiment = experiment_of(**keys)
    write.write_report(evaluate(trials, experiment, folder), trials, experiment, MANIFEST, folder)
    return folder


@pytest.fixture
def without_images(monkeypatch):
    monkeypatch.setattr(write, "draw_figure", lambda figure, folder: [])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """Two datasets: one with everything that a report can show, and one where all failed."""
    values = seasonal_values(3, 120)
    ids = np.array(["north", MARKUP, r"$\bad$ ../x"])
    trial = trial_of(values, 60, 4, levels=[80], keys={"region": np.array(["a", "a", "b"])})
    trial = replace(
        trial, dataset=replace(trial.dataset, panel=replace(trial.dataset.panel, ids=ids))
    )
    x = np.linspace(0, 1, 20)
    found = {
        "findings": [Finding("p_value", "price", p, s) for p, s in ((0.01, "a"), (0.4, "b"))],
        "curves": [Curve(r"smooth of $\price$", x, x**2, x**2 - 1, x**2 + 1, "north")],
    }
    outcomes = [
        outcome_of(
            name,
            points,
            quantiles=points[..., None] + [-2, 2],
            train=values[:, :60] + np.random.default_rng(0).normal(size=(3, 60)),
            costs=costs_of(ms=ms),
            **found if name == "good" else {},
        )
        for name, points, ms in [
            ("good", noisy(trial, 1), 900),
            (MARKUP, noisy(trial, 3), 1000),
            ("poor", noisy(trial, 12), 5),
        ]
    ]
    broken = Outcome("broken", "lstm", "tensorflow", "failed", "no library")
    failed = with_models(replace(trial, name="../other"), broken)
    return report([with_models(trial, *outcomes), failed], tmp_path_factory.mktemp("report"))


@pytest.fixture(scope="module")
def browser():
    with open_browser() as opened:
        yield opened


@pytest.fixture
def page(browser, folder):
    set_viewport(browser, 1200, 900)
    browser.get((folder / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []


def find(page, selector):
    return page.find_elements(By.CSS_SELECTOR, selector)


def test_page_opens_offline_with_the_verdict_first_and_every_chart_drawn(page):
    assert find(page, "article h2")[0].text == "Use good: clearly the most accurate."
    assert len(find(page, ".js-plotly-plot")) == len(find(page, ".plot")) >= 10
    assert page.execute_script("return performance.getEntriesByType('resource').length") == 0


def test_leaderboard_sorts_by_value_in_both_directions(page):
    table = find(page, "article table")[0]

    def sorted_by(title):
        next(button for button in find(table, "th button") if button.text == title).click()
        return [cell.text.splitlines()[0] for cell in find(table, "td:first-child")]

    assert sorted_by("latency") == ["poor", "good", MARKUP]
    assert sorted_by("latency") == [MARKUP, "good", "poor"]
    assert sorted_by("MAE") == ["good", MARKUP, "poor"]


def test_selectors_change_the_model_and_the_series(page):
    figure = page.find_element(By.XPATH, "//section[h3='Forecasts against actuals']/figure")

    def drawn():
        script = "return arguments[0].querySelector('.plot').data.map(t => [t.name, t.y])"
        return dict(page.execute_script(script, figure))

    first = drawn()
    Select(figure.find_element(By.NAME, "model")).select_by_visible_text("poor")
    assert {"poor", "80% interval", "peak caught", "peak missed"} <= drawn().keys() - {"good"}
    assert drawn()["actual"] == first["actual"]
    Select(figure.find_element(By.NAME, "series")).select_by_visible_text(MARKUP)
    assert drawn()["actual"][-60:] == pytest.approx(seasonal_values(3, 120)[1, -60:])


def test_tabs_change_the_dataset(page):
    find(page, "nav button")[1].click()
    assert [heading.text for heading in find(page, "article h2")] == ["", "No model finished."]
    assert "broken failed: no library" in find(page, "article")[1].text


def test_markup_in_names_stays_text_in_tables_and_charts(page):
    assert not find(page, "main b, main img")
    assert MARKUP in [label.get_attribute("textContent") for label in find(page, ".legendtext")]


def test_page_does_not_scroll_sideways_on_a_phone(page):
    set_viewport(page, 375, 800)
    page.refresh()
    assert page.execute_script("return document.documentElement.scrollWidth") <= 375


def test_markdown_has_the_same_findings_with_figures_that_exist(folder):
    text = (folder / "report.md").read_text()
    headings = re.findall(r"<h3>(.*?)</h3>", (folder / "report.html").read_text())
    assert len(headings) >= 11
    assert all(f"## {heading}\n" in text for heading in headings)
    assert "under 0.05 in 1 of 2 series" in text
    assert "````\nname: '```'\n````" in text
    images = set(re.findall(r"!\[.*?\]\((.*?)\)", text))
    assert images == {f"figures/{path.name}" for path in (folder / "figures").iterdir()}
    assert "<b>" not in MarkdownIt().render(text)
    assert r"\textless{}b\textgreater{}x" in (folder / "tables/sales-leaderboard.tex").read_text()


@pytest.mark.parametrize(
    "text", ["[a](b)", "*a* _b_ `c`", "<i>&amp;", "# a", "1. a", "- a", r"a\|b", "seasonal_naive"]
)
def test_text_renders_in_markdown_as_written(text):
    (paragraph,) = MarkdownIt().parse(plain_markdown(text))[1:-1]
    assert [(part.type, part.content) for part in paragraph.children] == [("text", text)]


def test_text_is_escaped_in_latex():
    table = latex_table(Table(["R²"], [[Cell(r"\input{x} 5% a_b & $")]]))
    assert r"\textbackslash{}input\{x\} 5\% a\_b \& \$ \\" in table


def test_large_panel_is_shown_by_a_stated_selection_in_a_small_file(tmp_path, without_images):
    trial = trial_of(seasonal_values(10_000, 60), 12, 12, align="end")
    report([with_models(trial, a=noisy(trial, 1), b=noisy(trial, 2))], tmp_path, metrics=["mase"])
    page = (tmp_path / "report.html").read_text()
    assert len(page) < 6e6
    assert "Set <code>backtest.train_scores</code>" in page
    assert re.search(r"has \d\d of the 10,000 series", page)


@pytest.mark.parametrize(
    ("values", "test"),
    [([7.0] * 20, 12), ([0.0] * 20, 12), ([1.0, 2.0], 1), ([1, 2, 3, np.nan, np.nan], 2)],
    ids=["constant", "zeros", "two points", "no actuals"],
)
def test_degenerate_series_are_reported_without_a_warning(values, test, tmp_path, recwarn):
    trial = trial_of(values, test, season=1)
    points = np.nan_to_num(actuals(trial))
    train = trial.dataset.panel.values[:, trial.schedule.training]
    report([with_models(trial, outcome_of("a", points, train=train), b=points)], tmp_path)
    assert not re.search(r"\b(nan|inf|None)\b", (tmp_path / "report.md").read_text())
    assert [str(warning.message) for warning in recwarn] == []


def test_ljung_box_equals_statsmodels():
    errors = np.random.default_rng(0).normal(size=(1, 80))
    expected = acorr_ljungbox(errors[0], lags=[10])["lb_pvalue"].item()
    assert ljung_box(errors, autocorrelations(errors, 10)) == pytest.approx([expected])


@pytest.mark.parametrize(("n_series", "horizon"), [(1, 1), (11, 6)])
def test_future_chart_is_drawn_for_one_series_and_for_many(n_series, horizon, tmp_path):
    panel = panel_of(seasonal_values(n_series, 40 + horizon))
    points, times = panel.values[:, 40:], panel.times[:, 40:]
    quantiles = points[..., None] + [-3, 3]
    draw_future("$x", panel.between(0, 40), times, points, quantiles, [80], "m", tmp_path / "f.png")
    assert (tmp_path / "f.png").read_bytes().startswith(b"\x89PNG")


def test_dates_of_any_span_are_drawn_without_a_warning(tmp_path, recwarn):
    start = np.datetime64("2020-01-01T00:00:00")
    spans = [150, 9000, 60 * 3600, 70 * 86_400, 900 * 86_400]
    lines = [Trace("line", start + np.array([0, seconds]), np.arange(2.0)) for seconds in spans]
    draw_sheet([Plot("", [line]) for line in lines], tmp_path / "dates.png")
    assert not recwarn.list
