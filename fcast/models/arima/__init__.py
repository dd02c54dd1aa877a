"""ARIMA on three engines: `native`, `statsmodels` and `pmdarima`. Each gives an `Estimate`."""
