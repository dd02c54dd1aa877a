"""The metrics that a spec may ask for."""

from typing import Annotated

from pydantic import BeforeValidator

from fcast.spec.base import Options, typed_mapping


class MetricOptions(Options):
    type: str
    name: str | None = None

    @property
    def label(self) -> str:
        return self.name or self.type


Metric = Annotated[MetricOptions, BeforeValidator(typed_mapping)]
