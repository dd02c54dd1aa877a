import json
import subprocess
import sys
from dataclasses import replace

from rich.console import Console

from fcast.cli.leaderboard import show
from fcast.outcome import Outcome
from fcast.scoring.evaluate import evaluate
from tests.helpers import seasonal_values
from tests.trials import experiment_of, noisy, outcome_of, trial_of, with_models


def screen(trial, folder, **keys):
    evaluate([trial], experiment_of(**keys), folder)
    console = Console(width=80, record=True)
    show(json.loads((folder / "summary.json").read_text()), console)
    return console.export_text()


def test_leaderboard_fits_80_columns_without_cutting_a_figure(tmp_path):
    trial = trial_of(seasonal_values(1, 120) * 1e5)
    names = ["a_model_with_a_name_that_goes_on_and_on", "short"]
    trial = with_models(
        trial, *(outcome_of(n, noisy(trial, 1e6, at)) for at, n in enumerate(names))
    )
    text = screen(trial, tmp_path, metrics=["rmse", "mse", "mae", "r2"])
    assert max(map(len, text.splitlines())) <= 80
    assert "…" not in text
    row = next(line for line in text.splitlines() if " short " in line)
    assert row.split()[-6:] == ["1.0", "ms", "80", "MiB", "2.0", "kB"]


def test_a_title_is_kept_on_one_line_where_there_is_room(tmp_path):
    trial = trial_of()
    trial = with_models(trial, outcome_of("a", noisy(trial, 1)))
    assert "peak similarity" in screen(trial, tmp_path, metrics=["mae", "peak_similarity"])


def test_names_stay_text_and_failed_models_are_named(tmp_path):
    trial = replace(trial_of(), name="[red]x:smile:")
    slow = Outcome("slow", "arima", "native", "timeout", "over 10 s")
    text = screen(with_models(trial, slow, outcome_of("[/bold]", noisy(trial, 1))), tmp_path)
    assert "[red]x:smile:" in text
    assert "Use [/bold]" in text
    assert "slow ran out of time" in text


def test_leaderboard_and_compare_load_without_numpy():
    check = "import sys, fcast.cli.leaderboard, fcast.cli.compare; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check], check=False).returncode == 0
