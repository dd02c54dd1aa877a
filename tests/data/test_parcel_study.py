"""The shipped configs of the parcel study: the real sample's counts, and the simulator's truth."""

import numpy as np
import pandas as pd
import pytest

from fcast.data.prepare import prepare
from fcast.data.simulated import simulate
from fcast.models.protocol import Setup
from fcast.spec.load import load_spec
from fcast.wrappers.build import build
from tests.helpers import ROOT

DRIVER = "departed_to_first_hub_hours lag 1"


def experiment(name):
    return load_spec(ROOT / "configs" / f"{name}.yaml")


def counts(dataset):
    return {note.kind: note.count for note in dataset.notes}


@pytest.fixture(scope="module")
def simulated():
    return prepare(experiment("parcel_delay_simulated").datasets[0].reading(), "calendar")


def findings(dataset, model, kind, **changes):
    """By series and term, for the config's model fitted one step ahead on the first 260 days."""
    options = next(m for m in experiment("parcel_delay_simulated").models if m.type == model)
    history = dataset.panel.between(0, 260, dataset.delay)
    fitted = build(options.model_copy(update=changes)).fit(history, Setup(1, dataset.delay))
    rows = [(f.series, f.term, f.value) for f in fitted.explain() if getattr(f, "kind", "") == kind]
    table = pd.DataFrame(rows).pivot(index=0, columns=1, values=2)
    return table.filter(regex="_(count|hours) lag")


@pytest.mark.usefixtures("mirror")
def test_olist_gives_the_known_counts_on_a_five_day_week():
    country = prepare(experiment("parcel_delay").datasets[0].reading(), "calendar")
    expected = {"delivered_late": 499, "overdue": 80, "never_shipped": 147, "on_time": 7773 - 499}
    assert counts(country).items() >= expected.items()
    assert (country.panel.season, country.panel.n_periods, country.delay) == (5, 385, 0)


@pytest.mark.usefixtures("mirror")
@pytest.mark.parametrize(
    ("state", "late", "delivered"), [("SP", 139, 3268), ("RJ", 111, 959), ("MG", 39, 891)]
)
def test_olist_gives_the_known_counts_for_each_state(state, late, delivered):
    options = experiment("parcel_delay").datasets[1].reading()
    dataset = prepare(options.model_copy(update={"where": {"customer_state": [state]}}), "calendar")
    found = counts(dataset)
    assert (found["delivered_late"], found["on_time"]) == (late, delivered - late)
    assert (dataset.panel.frequency, dataset.panel.n_periods) == ("weekly", 77)


def test_the_simulated_dataset_has_the_studys_design(simulated):
    panel = simulated.panel
    assert (panel.n_series, panel.n_periods, panel.season, len(panel.past)) == (23, 270, 6, 9)
    assert (simulated.simulated, simulated.delay) == (True, 2)
    assert min(counts(simulated)[fault] for fault in ("repeated", "absent", "out_of_order")) > 0
    assert np.isnan(panel.values).mean() == pytest.approx(0.013, abs=0.005)


def test_the_simulator_repeats_itself_for_one_seed_only():
    first, again, other = (simulate(seed, parcels_a_day=1)[1] for seed in (1, 1, 2))
    assert first.equals(again)
    assert not first.equals(other)


@pytest.mark.parametrize("dynamic", [True, False])
def test_bsts_includes_the_hop_that_drives_lateness_and_not_the_idle_ones(simulated, dynamic):
    inclusion = findings(simulated, "bsts", "inclusion_probability", draws=300, dynamic=dynamic)
    assert inclusion.shape == (23, 9)
    assert inclusion[DRIVER].min() > 0.9
    assert inclusion.drop(columns=DRIVER).mean().max() < 0.3


def test_the_gam_finds_the_hop_that_drives_lateness(simulated):
    p_values = findings(simulated, "gam", "p_value")
    assert p_values[DRIVER].max() < 0.001
    assert (p_values.idxmin(axis=1) == DRIVER).all()
