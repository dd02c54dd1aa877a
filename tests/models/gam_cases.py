"""Simulated series on which the GAM is compared with R's mgcv.

`python -m tests.models.gam_cases` needs R, and rewrites the reference figures beside this file.
"""

import itertools
import json
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from tests.helpers import ROOT

REFERENCE = Path(__file__).with_name("gam_mgcv.json")
CASES = list(itertools.product(["spline", "gp"], ["identity", "logit"], ["reml", "gcv"]))


def simulate(link, periods=150):
    """x0 has a curved effect, x1 is skewed and has a straight one, and x2 has none."""
    random = np.random.default_rng(0)
    time, (x0, x1, x2) = np.arange(periods), random.normal(size=(3, periods))
    x1 = np.exp(0.7 * x1)
    week = np.array([0.5, 0, -0.5, 0.2, 0, -0.2])[time % 6]
    signal = week + np.sin(time / 25) + np.sin(1.5 * x0) + 0.2 * x1
    noisy = signal + random.normal(0, 0.7, periods)
    y = noisy if link == "identity" else random.binomial(30, expit(0.7 * signal - 2.5)) / 30
    return pd.DataFrame({"series": 0, "time": time, "y": y, "x0": x0, "x1": x1, "x2": x2})


def from_mgcv(basis, link, method):
    with tempfile.TemporaryDirectory() as folder:
        simulate(link).to_csv(path := Path(folder) / "rows.csv", index=False)
        script = ROOT / "benchmarks" / "peers" / "mgcv_gam.R"
        answer = json.loads(subprocess.check_output(["Rscript", script, path, basis, link, method]))
    del answer["seconds"]
    return answer


if __name__ == "__main__":
    lines = [f'"{" ".join(case)}": {json.dumps(from_mgcv(*case))}' for case in CASES]
    REFERENCE.write_text("{\n" + ",\n".join(lines) + "\n}\n")
