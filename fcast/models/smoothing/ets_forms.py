"""The forms of exponential smoothing: which ones a model tries, and how they are weighed."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress, product

import numpy as np

from fcast.models.seasonality import require_season
from fcast.outcome import Finding
from fcast.panel import Floats, Ints
from fcast.spec.models.smoothing import EtsOptions, HoltWintersOptions, SesOptions

SmoothingOptions = SesOptions | HoltWintersOptions | EtsOptions

WEIGHTS = ("alpha", "beta", "gamma", "phi")

_LETTERS = {"none": "N", "additive": "A", "multiplicative": "M"}
# Candidates below this share of the weight are not worth saving.
_LEAST_WEIGHT = 0.01


@dataclass(frozen=True)
class Form:
    """Error, trend and season in Hyndman's letters: N, A, Ad (damped) or M."""

    error: str
    trend: str
    seasonal: str

    def __str__(self) -> str:
        return f"ETS({self.error},{self.trend},{self.seasonal})"

    def among(self, names: Sequence[str]) -> list[str]:
        """Of the names for level, trend, season and damping, those that this form has."""
        present = True, self.trend != "N", self.seasonal != "N", self.trend == "Ad"
        return list(compress(names, present))

    def finding(self, share: float, series: str = "") -> Finding:
        if share < 1:
            return Finding("weight", str(self), share, series)
        return Finding("chosen", "form", str(self), series)

    def n_parameters(self, season: int) -> int:
        """Weights and initial states. The indices have a fixed mean, which takes one away."""
        return {"N": 2, "A": 4, "Ad": 5}[self.trend] + (season if self.seasonal != "N" else 0)

    def fewest_values(self, season: int) -> int:
        return max(self.n_parameters(season) + 1, 2 * season if self.seasonal != "N" else 0)

    @property
    def needs_positive(self) -> bool:
        return "M" in (self.error, self.seasonal)

    def refusal(self, y: Floats, season: int) -> str:
        """Why a series cannot have this form; empty if nothing forbids it."""
        count, fewest = np.count_nonzero(~np.isnan(y)), self.fewest_values(season)
        if count < fewest:
            return f"too short: {self} needs {fewest} values, and it has {count}"
        if self.needs_positive and np.nanmin(y) <= 0:
            return f"{self} needs positive values, and it has {np.nanmin(y):g}: make it additive"
        return ""


def candidates(options: SmoothingOptions, season: int) -> list[Form]:
    """The forms that the options allow, the simplest first."""
    if isinstance(options, SesOptions):
        return [Form("A", "N", "N")]
    require_season(options.seasonal, season)
    trends = [] if options.trend == "additive" or options.damped else ["N"]
    if options.trend != "none":
        trends += {None: ["A", "Ad"], False: ["A"], True: ["Ad"]}[options.damped]
    seasonals = _LETTERS.get(options.seasonal, "NAM" if season > 1 else "N")
    if isinstance(options, HoltWintersOptions):
        return [Form("A", trends[0], "A" if len(seasonals) > 1 else seasonals)]
    forms = [
        Form(error, trend, seasonal)
        for seasonal, trend, error in product(seasonals, trends, _LETTERS.get(options.error, "AM"))
    ]
    # Additive errors under a multiplicative season are unstable, so they must be asked for.
    return [form for form in forms if (form.error, form.seasonal) != ("A", "M")] or forms


def aicc(log_likelihood: Floats, n_parameters: Ints, counts: Ints) -> Floats:
    """The corrected AIC, counting the variance too.

    Where a series is too short for the correction, a vast one lets only the simplest form win.
    """
    k = n_parameters + 1
    correction = 2 * k * (k + 1) / np.maximum(counts - k - 1, 1e-6)
    scores: Floats = -2 * log_likelihood + 2 * k + correction
    return scores


def weights(scores: Floats, average: bool) -> Floats:
    """Each form's share, from AICc by series and form. A row with no finite score gets none."""
    possible = np.isfinite(scores)
    scores = np.where(possible, scores, 1e300)
    if average:
        shares = np.exp((scores.min(axis=1, keepdims=True) - scores) / 2)
        shares[shares < _LEAST_WEIGHT * shares.sum(axis=1, keepdims=True)] = 0
    else:
        shares = np.eye(scores.shape[1])[scores.argmin(axis=1)]
    result: Floats = possible * shares / shares.sum(axis=1, keepdims=True)
    return result
