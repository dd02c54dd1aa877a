"""Every model type. Importing a family's module is what makes its types known."""

from fcast.spec.models import arima, auto, baselines, external, learners, smoothing, structural

__all__ = ["arima", "auto", "baselines", "external", "learners", "smoothing", "structural"]
