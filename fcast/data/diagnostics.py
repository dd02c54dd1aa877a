"""Statistics of the training data: a summary, a decomposition, unit-root tests, correlations."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from statsmodels.tsa.seasonal import seasonal_decompose
from statsmodels.tsa.stattools import acf, adfuller, kpss, pacf

from fcast import wording
from fcast.panel import Floats, Panel
from fcast.tables import write_csv

MOST_PERIODS = 2000
FEWEST_PERIODS = 8
LEVEL = 0.05
SEASONS_DRAWN = 4
_BLUE, _ORANGE, _GREY = "#2563a8", "#d9730d", "#8a94a0"
_STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "text.parse_math": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _GREY,
    "axes.titlelocation": "left",
    "axes.titlesize": 9,
    "axes.titley": 1.0,
    "date.converter": "concise",
    "lines.linewidth": 1,
}


@dataclass(frozen=True)
class Diagnosis:
    """The tables of one series."""

    decomposition: pd.DataFrame
    stationarity: pd.DataFrame
    correlations: pd.DataFrame


def write_diagnostics(name: str, training: Panel, target: str, folder: Path) -> None:
    """Tables and a figure for the largest, middle and smallest series, by their mean."""
    chosen = _choose(training)
    everything = [_summary("all series", "", training.values)] if training.n_series > 1 else []
    rows = [_summary(training.ids[row], why, training.series(row).y) for why, row in chosen.items()]
    write_csv(pd.DataFrame([*everything, *rows]), folder / "summary.csv")
    diagnoses = {}
    for why, row in chosen.items():
        label = str(training.ids[row])
        diagnoses[label] = _diagnose(training.series(row))
        which = f", {label} (the {why} of {training.n_series:,} series)" * (training.n_series > 1)
        _draw(
            diagnoses[label],
            training.season,
            f"{name}: {target}{which}",
            folder / f"{why}_series.png",
        )
    for table in ("decomposition", "stationarity", "correlations") if diagnoses else ():
        frames = {label: getattr(found, table) for label, found in diagnoses.items()}
        write_csv(
            pd.concat(frames, names=["series"]).reset_index("series"), folder / f"{table}.csv"
        )


def _choose(panel: Panel) -> dict[str, int]:
    counts = np.count_nonzero(~np.isnan(panel.values), axis=1)
    means = np.nansum(panel.values, axis=1) / np.maximum(counts, 1)
    ranked = [row for row in np.argsort(-means, kind="stable").tolist() if counts[row]]
    if len(ranked) < 2:
        return dict(zip(["only"], ranked, strict=False))
    middle = {"middle": ranked[len(ranked) // 2]} if len(ranked) > 2 else {}
    return {"largest": ranked[0], **middle, "smallest": ranked[-1]}


def _summary(label: str, why: str, values: Floats) -> dict[str, object]:
    present = pd.Series(values[~np.isnan(values)])
    counts = {"values": len(present), "missing": values.size - len(present)}
    moments = present.agg(["mean", "std", "min", "median", "max", "skew"]).to_dict()
    return {"series": label, "chosen_as": why, **counts, "zeros": (present == 0).sum(), **moments}


def _diagnose(series: Panel) -> Diagnosis:
    """Gaps are bridged by straight lines. These figures reach no model."""
    recent = np.flatnonzero(~np.isnan(series.y))
    kept = slice(max(recent[0], recent[-1] + 1 - MOST_PERIODS), recent[-1] + 1)
    values = pd.Series(series.y[kept]).interpolate(limit_direction="both").to_numpy()
    forms = {"level": values, "differenced": np.diff(values)}
    decomposition = pd.DataFrame({"time": series.times[0, kept], "value": series.y[kept]})
    decomposition["trend"], decomposition["season"] = _decompose(values, series.season)
    decomposition["remainder"] = (
        decomposition["value"] - decomposition["trend"] - decomposition["season"]
    )
    return Diagnosis(
        decomposition,
        pd.DataFrame([row for form, data in forms.items() for row in _unit_roots(form, data)]),
        pd.concat([_correlations(form, data, series.season) for form, data in forms.items()]),
    )


def _decompose(values: Floats, season: int) -> tuple[Floats, Floats]:
    """Classical additive decomposition; a centred mean of five where there is no season to find."""
    if season > 1 and len(values) >= 2 * season:
        parts = seasonal_decompose(values, period=season)
        return parts.trend, parts.seasonal
    return pd.Series(values).rolling(5, center=True).mean().to_numpy(), np.zeros_like(values)


def _unit_roots(form: str, values: Floats) -> list[dict[str, object]]:
    """ADF's null is a unit root and KPSS's is stationarity, so a small p-value cuts both ways."""
    rows: list[dict[str, object]] = []
    for test, run, if_rejected in (("ADF", adfuller, True), ("KPSS", kpss, False)):
        statistic, p_value = _attempt(lambda data: run(data)[:2], values, 2)  # noqa: B023
        stationary = (p_value < LEVEL) == if_rejected
        verdict = (
            "undefined" if np.isnan(p_value) else "stationary" if stationary else "not stationary"
        )
        rows.append(
            {
                "form": form,
                "test": test,
                "statistic": statistic,
                "p_value": p_value,
                "verdict": verdict,
            }
        )
    return rows


def _correlations(form: str, values: Floats, season: int) -> pd.DataFrame:
    lags = max(min(max(2 * season + 1, 20), 200, len(values) // 2 - 1), 1)
    return pd.DataFrame(
        {
            "form": form,
            "lag": np.arange(1, lags + 1),
            "acf": _attempt(lambda data: acf(data, nlags=lags)[1:], values, lags),
            "pacf": _attempt(lambda data: pacf(data, lags, method="ldb")[1:], values, lags),
            "bound_95": 1.96 / np.sqrt(max(len(values), 1)),
        }
    )


def _attempt(statistic: Callable[[Floats], Any], values: Floats, size: int) -> Floats:
    """A statistic of the standardised values; NaN where they are too few or too regular for it."""
    if len(values) < FEWEST_PERIODS or np.ptp(values) <= 1e-12 * np.abs(values).max():
        return np.full(size, np.nan)
    with warnings.catch_warnings(action="ignore"):
        try:
            return np.asarray(statistic((values - values.mean()) / np.ptp(values)), float)
        except (ValueError, OverflowError, np.linalg.LinAlgError):
            return np.full(size, np.nan)


def _draw(diagnosis: Diagnosis, season: int, title: str, path: Path) -> None:
    # A name in a script that the font lacks is drawn as boxes, which is no cause for a warning.
    with rc_context(_STYLE), warnings.catch_warnings(action="ignore"):
        figure = Figure(figsize=(11, 6))
        margins = {"left": 0.07, "right": 0.99, "top": 0.89, "bottom": 0.08, "hspace": 0.5}
        axes = figure.subplots(3, 2, width_ratios=(3, 2), gridspec_kw=margins | {"wspace": 0.12})
        figure.suptitle(title[:130], x=0.07, ha="left", fontweight="bold")
        _draw_parts(axes[:, 0], diagnosis.decomposition, season)
        for row, (form, table) in enumerate(diagnosis.correlations.groupby("form", sort=False)):
            _draw_correlations(axes[row, 1], form, table)
        _draw_tests(axes[2, 1], diagnosis.stationarity)
        figure.savefig(path, dpi=100, pil_kwargs={"compress_level": 3})


def _draw_parts(column: list[Axes], parts: pd.DataFrame, season: int) -> None:
    """Hundreds of seasons side by side would be a solid block, so only the last are drawn."""
    titles = {"value": "Training values and trend", "season": "Season", "remainder": "Remainder"}
    recent = parts.tail(SEASONS_DRAWN * season) if season > 1 else parts
    for axes, (part, title) in zip(column, titles.items(), strict=True):
        rows = recent if part == "season" else parts
        axes.plot(rows["time"], rows[part], color=_BLUE, marker="." if len(rows) < 40 else "")
        axes.set_title(title if len(rows) == len(parts) else f"{title}: the last {SEASONS_DRAWN}")
        axes.locator_params("y", nbins=4)
        axes.yaxis.set_major_formatter("{x:,.10g}")
    column[0].plot(parts["time"], parts["trend"], color=_ORANGE, linewidth=1.6)


def _draw_correlations(axes: Axes, form: str, table: pd.DataFrame) -> None:
    bound = table["bound_95"].iloc[0]
    axes.axhspan(-bound, bound, color="#e9edf1")
    axes.vlines(table["lag"], 0, table["acf"], color=_BLUE, linewidth=1.6)
    axes.plot(table["lag"], table["pacf"], ".", color=_ORANGE, markersize=4)
    axes.set(ylim=(-1.05, 1.05), yticks=(-1, 0, 1))
    axes.locator_params("x", integer=True, nbins=6)
    axes.set_title(f"{form.capitalize()}: ACF (bars) and PACF (dots) by lag, 95% band")


def _draw_tests(axes: Axes, tests: pd.DataFrame) -> None:
    axes.set_axis_off()
    axes.set_title(f"Unit-root tests at {LEVEL:.0%} (KPSS's p is cut to 0.01 to 0.1)")
    for line, row in enumerate(tests.itertuples()):
        p_value = "" if np.isnan(row.p_value) else wording.p_value(row.p_value)
        for x, text in ((0, row.form), (0.25, row.test), (0.42, p_value), (0.66, row.verdict)):
            axes.text(x, 0.82 - 0.2 * line, text)
