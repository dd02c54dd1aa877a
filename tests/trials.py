"""Trials made from arrays, for tests of scoring and reporting."""

from dataclasses import replace

import numpy as np

from fcast.dataset import Dataset
from fcast.outcome import Costs, Outcome, Trial
from fcast.schedule import rolling
from fcast.spec.experiment import Experiment
from tests.helpers import panel_of, seasonal_values


def costs_of(ms=1.0, mib=80.0, kb=2.0, n_fits=1, **fields):
    times = np.array([0.99, 1.01]) * ms / 2000
    return replace(Costs(times, times, n_fits, 0.1, 0.5, mib, 50.0, kb, ["box"]), **fields)


def outcome_of(model, points, **fields):
    """A series without any forecast has failed."""
    failed = np.flatnonzero(np.isnan(points).all(axis=(1, 2)))
    defaults = {
        "type": model,
        "engine": "native",
        "status": "partial" if len(failed) else "ok",
        "failures": {int(row): "too short" for row in failed},
        "costs": costs_of(),
    }
    return Outcome(model=model, points=points, **defaults | fields)


def trial_of(values=None, test=60, horizon=1, season=12, schedule=None, keys=None, **fields):
    """A trial without outcomes, whose baseline is the seasonal naive."""
    panel = panel_of(seasonal_values(1, 120) if values is None else values, season)
    schedule = schedule or rolling(panel.n_periods, test, horizon, horizon, refit=0)
    back = season * (np.arange(schedule.horizon) // season + 1)
    baseline = np.where(schedule.columns >= 0, panel.values[:, schedule.columns - back], np.nan)
    defaults = {"name": "sales", "align": "calendar", "levels": (), "outcomes": ()}
    dataset = Dataset(panel, "units", keys or {})
    return Trial(dataset=dataset, schedule=schedule, baseline=baseline, **defaults | fields)


def actuals(trial):
    return trial.schedule.actuals(trial.dataset.panel.values)


def noisy(trial, deviation, seed=0):
    """Forecasts that miss by independent normal errors."""
    actual = actuals(trial)
    return actual + np.random.default_rng(seed).normal(0, deviation, actual.shape)


def with_models(trial, *outcomes, **points):
    named = [outcome_of(model, forecasts) for model, forecasts in points.items()]
    return replace(trial, outcomes=[*outcomes, *named])


def experiment_of(**keys):
    datasets = [{"source": {"path": "sales.csv"}}]
    return Experiment.model_validate({"datasets": datasets, "models": ["naive"], **keys})
