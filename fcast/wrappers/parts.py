"""Saying which part of a composite model a failure or a finding came from."""

from collections.abc import Mapping
from dataclasses import replace

from fcast.models.protocol import Fitted
from fcast.outcome import Curve, Finding
from fcast.panel import Forecast


def failures_of(parts: Mapping[str, Forecast]) -> dict[int, str]:
    """Each failed series with the first part that failed it."""
    failures: dict[int, str] = {}
    for name, forecast in parts.items():
        for row, reason in forecast.failures.items():
            failures.setdefault(row, f"{name}: {reason}")
    return failures


def findings_of(parts: Mapping[str, Fitted]) -> list[Finding | Curve]:
    return [
        replace(found, term=f"{name}: {found.term}")
        if isinstance(found, Finding)
        else replace(found, name=f"{name}: {found.name}")
        for name, fitted in parts.items()
        for found in fitted.explain()
    ]
