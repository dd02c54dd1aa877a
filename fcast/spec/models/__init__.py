"""Every model type. Importing a family's module is what makes its types known."""

from fcast.spec.models import (  # noqa: F401
    arima,
    auto,
    baselines,
    composite,
    external,
    learners,
    smoothing,
    structural,
)
