"""What the recommended model may cost."""

from fcast.spec.base import Options
from fcast.spec.units import Duration, Size


class Budget(Options):
    """A model over any of these is ranked as usual, but is not recommended."""

    latency: Duration | None = None
    """The time to fit and to forecast once, for each series, such as 50ms."""
    predict_latency: Duration | None = None
    """The time to forecast once from a fitted model, for each series."""
    memory: Size | None = None
    """Peak RAM, such as 500MB."""
    size: Size | None = None
    """The size of the saved model, such as 1MB."""
