"""What a model costs to run, and whether that fits a budget."""

import numpy as np

from fcast import wording
from fcast.metrics.score import margin_of_error, mean_of_defined
from fcast.outcome import Outcome, Trial
from fcast.scoring.summary import Expense, defined
from fcast.spec.verdict import Budget


def expense_of(outcome: Outcome, trial: Trial) -> Expense | None:
    """A local model is called for each series and a global one for the panel.

    The latencies share a call's time among its series, so that the two kinds can be compared.
    """
    if (costs := outcome.costs) is None:
        return None
    origins = len(trial.schedule.origins)
    refits = sum(map(trial.schedule.refits_at, range(origins)))
    calls = max(costs.n_fits / refits, 1)
    calls_per_series = min(calls / max(trial.dataset.panel.n_series - len(outcome.failures), 1), 1)
    fit_ms, predict_ms = 1000 * np.asarray(costs.fit_s), 1000 * np.asarray(costs.predict_s)
    fit, predict = (defined(float(mean_of_defined(times))) for times in (fit_ms, predict_ms))
    return Expense(
        n_fits=costs.n_fits,
        fit_ms=fit,
        fit_ms_me=defined(margin_of_error(fit_ms)),
        predict_ms=predict,
        predict_ms_me=defined(margin_of_error(predict_ms)),
        cpu_s=costs.cpu_s,
        startup_s=costs.startup_s,
        peak_rss_mib=costs.peak_rss_mib,
        baseline_rss_mib=costs.baseline_rss_mib,
        model_kb=costs.model_kb,
        n_predictions=round(calls * origins),
        latency_ms=((fit or 0) + (predict or 0)) * calls_per_series,
        predict_latency_ms=(predict or 0) * calls_per_series,
        machines=sorted(set(costs.machines)),
        beside=costs.beside,
    )


def overruns(expense: Expense | None, budget: Budget | None) -> list[str]:
    """A phrase for each limit that is exceeded."""
    if expense is None or budget is None:
        return []
    limits = (
        ("latency", expense.latency_ms, budget.latency, 1e-3, wording.duration),
        (
            "predict latency",
            expense.predict_latency_ms,
            budget.predict_latency,
            1e-3,
            wording.duration,
        ),
        ("RAM", expense.peak_rss_mib, budget.memory, 2**20, wording.memory),
        ("size", expense.model_kb, budget.size, 1e3, wording.size),
    )
    return [
        f"{name} {show(used)} against {show(limit / unit)}"
        for name, used, limit, unit, show in limits
        if limit is not None and used * unit > limit
    ]
