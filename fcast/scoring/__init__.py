"""From forecasts to scores, their uncertainty and the verdict."""
