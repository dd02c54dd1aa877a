"""Simulated panels for timing."""

import numpy as np
import pandas as pd


def monthly_sales(n_series: int, n_periods: int = 100, seed: int = 0) -> pd.DataFrame:
    """Positive series with a wandering level, a season of varied strength, and noise."""
    generator = np.random.default_rng(seed)

    def each(low: float, high: float) -> np.ndarray:
        return generator.uniform(low, high, (n_series, 1))

    shocks = generator.normal(size=(2, n_series, n_periods))
    level = each(3, 8) + np.cumsum(each(-0.004, 0.008) + each(0, 0.04) * shocks[0], axis=1)
    season = each(0, 0.3) * np.sin(2 * np.pi * (np.arange(n_periods) / 12 + each(0, 1)))
    values = np.exp(level + season + each(0.02, 0.15) * shocks[1]).round(2)
    months = pd.date_range(end="2024-12-01", periods=n_periods, freq="MS").strftime("%Y-%m-%d")
    ids = [f"item{number:06}" for number in range(n_series)]
    return pd.DataFrame(
        {
            "unique_id": pd.Categorical.from_codes(np.arange(n_series).repeat(n_periods), ids),
            "ds": pd.Categorical.from_codes(np.tile(np.arange(n_periods), n_series), months),
            "y": values.ravel(),
        }
    )
