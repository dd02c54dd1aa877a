"""A year of simulated parcels in the design of the parcel study. None of it is real.

Each region and service has a first hub whose congestion slows the first hop, from `departed` to
`first_hub`. The backlog holds up some of the parcels of the next shipping day, which makes them
late. Nothing else in the events bears on lateness. The log has a real one's faults.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
import pandas as pd

from fcast.panel import Bools, Floats, Ints, Times

CHAIN = ["departed", "first_hub", "destination_hub", "out_for_delivery", "delivered"]
REGIONS = [f"sim{number:02}" for number in range(1, 17)]
SERVICES = ["express", "standard"]

_FIRST_DAY, _DAYS, _SATURDAY = np.datetime64("2021-01-03"), 365, 6
_SHORT_SERIES, _SHORT_DAYS = 9, 90
# By service: the days from shipping to the due date, and the usual hours of each hop.
_PROMISES = np.array([1, 2])
_HOPS = np.array([[3, 12, 6, 4], [3, 28, 10, 5]])
_HELD_HOURS = 48
# How often a series ships nothing for a day, a parcel is lost, and a scan goes wrong.
_IDLE, _LOST, _ABSENT, _REPEATED, _MISTIMED = 0.013, 0.001, 0.01, 0.01, 0.002


def simulate(seed: int = 0, parcels_a_day: float = 30) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The shipments and their events, for series of about this many parcels a day."""
    random = np.random.default_rng(seed)
    days = np.flatnonzero(np.arange(_DAYS) % 7 != _SATURDAY)
    volumes = _volumes(random, len(days), parcels_a_day)
    congestion = _autoregression(random, volumes.shape, 0.4)
    risk = _risk_of_a_hold(random, congestion)

    series, day = np.divmod(np.repeat(np.arange(volumes.size), volumes.ravel()), len(days))
    region, service = np.divmod(series, len(SERVICES))
    hops = _HOPS[service] * random.lognormal(0, 0.15, (len(series), len(CHAIN) - 1))
    hops[:, 0] *= np.exp(0.25 * congestion[series, day])
    hops[:, 1] += _HELD_HOURS * (random.random(len(series)) < risk[series, day])
    departure = 24 * days[day] + random.uniform(8, 12, len(series))
    shipments = {
        "shipment": np.arange(len(series)),
        "region": pd.Categorical.from_codes(region, REGIONS),
        "service": pd.Categorical.from_codes(service, SERVICES),
        "ship_date": _stamps(24 * days[day]),
        "due": _stamps(24 * (days[day] + _PROMISES[service])),
    }
    return pd.DataFrame(shipments), _scans(random, np.column_stack([departure, hops]).cumsum(1))


def _volumes(random: np.random.Generator, days: int, usual: float) -> Ints:
    """Parcels by series and shipping day. Some series begin only in the last few months."""
    count = len(REGIONS) * len(SERVICES)
    rates = usual * random.uniform(0.6, 1.4, (count, 1)) * (random.random((count, days)) > _IDLE)
    rates[random.choice(count, _SHORT_SERIES, replace=False), :-_SHORT_DAYS] = 0
    return random.poisson(rates)


def _autoregression(random: np.random.Generator, shape: tuple[int, ...], memory: float) -> Floats:
    """Rows of variance 1."""
    values = random.normal(size=shape)
    for day in range(1, shape[1]):
        values[:, day] = memory * values[:, day - 1] + np.sqrt(1 - memory**2) * values[:, day]
    return values


def _risk_of_a_hold(random: np.random.Generator, congestion: Floats) -> Floats:
    """Its log odds have a level, a slow drift, a weekday effect, and the day before's backlog."""
    count, days = congestion.shape
    odds = random.normal(-2, 0.3, (count, 1)) + 0.4 * _autoregression(random, (count, days), 0.99)
    odds += random.normal(0, 0.3, (count, 6))[:, np.arange(days) % 6]
    odds[:, 1:] += 0.6 * congestion[:, :-1]
    return np.asarray(1 / (1 + np.exp(-odds)))


def _scans(random: np.random.Generator, hours: Floats) -> pd.DataFrame:
    """The log of the events at these hours, by parcel and event, up to the end of the year."""

    def now_and_then(chance: float, events: slice) -> Bools:
        chosen = np.zeros(hours.shape, bool)
        chosen[:, events] = random.random(chosen[:, events].shape) < chance
        return chosen

    hours = hours - 6 * now_and_then(_MISTIMED, np.s_[3:4])
    seen = ~now_and_then(_ABSENT, np.s_[:-1]) & ~now_and_then(_LOST, np.s_[-1:])
    again = seen & now_and_then(_REPEATED, np.s_[:])
    parcel, event = np.concatenate([np.nonzero(seen), np.nonzero(again)], axis=1)
    times = np.concatenate([hours[seen], hours[again] + 0.5])
    order = np.argsort(times)[: np.count_nonzero(times < 24 * _DAYS)]
    events = pd.Categorical.from_codes(event[order], CHAIN)
    return pd.DataFrame({"shipment": parcel[order], "event": events, "time": _stamps(times[order])})


def _stamps(hours: Floats | Ints) -> Times:
    return np.asarray(_FIRST_DAY + (3600 * hours).astype("m8[s]"))


_standard = cache(simulate)
TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "simulated_parcels": lambda: _standard()[0],
    "simulated_parcel_events": lambda: _standard()[1],
}
