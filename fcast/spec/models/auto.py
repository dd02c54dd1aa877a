"""The model for someone who does not want to choose."""

from typing import Literal

from fcast.spec.models.base import CovariateOptions, Implementation


class AutoOptions(CovariateOptions):
    """Statistical models and pooled networks, picked and weighed to suit the data."""

    adapter = "fcast.wrappers.auto:Auto"
    libraries = ("numba",)
    own_intervals = True
    seconds = 0.02
    mebibytes = 600

    type: Literal["auto"] = "auto"

    @property
    def pooled(self) -> bool:
        return True

    def implementation(self) -> Implementation:
        return super().implementation().model_copy(update={"engine": "native"})
