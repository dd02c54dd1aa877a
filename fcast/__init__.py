"""An experiment runner for forecasting: which model, how sure, at what cost."""

__version__ = "0.1.0"
