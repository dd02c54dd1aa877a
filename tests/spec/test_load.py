import json
from pathlib import Path

import pytest

from fcast.errors import InputError
from fcast.spec import document
from fcast.spec.backtest import BacktestOptions
from fcast.spec.load import load_spec
from fcast.spec.schema import json_schema

DATASETS = "datasets:\n  - source: {path: sales.csv}\n"


def load(tmp_path, text, *overrides, encoding="utf-8"):
    path = tmp_path / "weekly.yaml"
    path.write_text(text, encoding)
    return load_spec(path, overrides)


def mistake(tmp_path, text, *overrides):
    with pytest.raises(InputError) as caught:
        load(tmp_path, text, *overrides)
    return str(caught.value)


def test_smallest_spec_takes_its_names_from_its_files(tmp_path):
    experiment = load(tmp_path, DATASETS + "models: [naive]")
    assert (experiment.name, experiment.datasets[0].name) == ("weekly", "sales")
    assert experiment.datasets[0].source.path == [tmp_path / "sales.csv"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_spec_saved_by_notepad_is_read(tmp_path, encoding):
    text = f"name: año\n{DATASETS}models: [naive]".replace("\n", "\r\n")
    assert load(tmp_path, text, encoding=encoding).name == "año"


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        *[("1e-3", 0.001), ("NO", "NO"), ("010", "010"), ("2003-01", "2003-01"), ("on", "on")],
        *[("2003-01-05", "2003-01-05"), ("12:30", "12:30"), ("-4", -4), ("true", True)],
    ],
)
def test_scalars_mean_what_they_look_like(written, meant):
    value = document.parse(f"key: {written}").content["key"]
    assert (value, type(value)) == (meant, type(meant))


def test_a_key_given_twice_names_both_lines(tmp_path):
    assert "lines 3 and 4" in mistake(tmp_path, DATASETS + "models: [naive]\nmodels: [mean]")


def test_misspelt_option_names_its_line_and_the_right_word(tmp_path):
    message = mistake(tmp_path, DATASETS + "models:\n  - type: decision_tree\n    max_dept: 3")
    assert "line 5: models.decision_tree.max_dept" in message
    assert "did you mean max_depth" in message


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("models: [niave]", "did you mean naive"),
        ("models: [naive, naive]", "two are named naive"),
        ("models: []", "list some models"),
        ("models: [{type: naive, covariates: [x]}]", "naive cannot use covariates"),
        ("models: [{type: hybrid, base: naive}]", "models.hybrid.residual: this key is required"),
        ("models: [{type: naive, transform: lgo}]", "did you mean log"),
        ("models: [{type: naive, bias_adjust: true}]", "needs a log"),
        ("models: [{type: moving_average, tune: {windw: [1]}}]", "did you mean window"),
        ("models: [{type: moving_average, tune: {window: [0]}}]", "greater than 0"),
        ("models: [naive]\nbacktest: {test: 130%}", "line 4: backtest.test: give a number"),
        ("models: [naive]\nbacktest: {stride: 1, random: 9}", "not both"),
        ("models: [naive]\nlimits: {memory: 4}", "write it like 20kB"),
        ("models: [naive]\nlimits: {time: soon}", "write it like 500ms"),
        ("models: [naive", "not valid YAML"),
        ("models: !!python/object/apply:os.getcwd []", "not valid YAML"),
    ],
)
def test_mistakes_are_explained(tmp_path, text, expected):
    assert expected in mistake(tmp_path, DATASETS + text)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("# " + "x" * document.MOST_BYTES, "bytes"),
        ("a: " + "[" * 5000 + "]" * 5000, "nested"),
        ("a: &a [*a]", "aliases"),
        (
            "a0: &a0 [x, x]\n"
            + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases",
        ),
    ],
    ids=["size", "depth", "cycle", "expansion"],
)
def test_specs_past_a_limit_are_refused(tmp_path, text, expected):
    assert expected in mistake(tmp_path, text)


def test_a_data_file_given_as_a_spec_points_to_init(tmp_path):
    (tmp_path / "sales.csv").write_text("date,units\n2024-01-01,3\n")
    with pytest.raises(InputError, match="fcast init"):
        load_spec(tmp_path / "sales.csv")
    with pytest.raises(InputError, match="No such file"):
        load_spec(Path("absent.yaml"))


def test_set_reaches_list_items_by_name(tmp_path):
    overrides = "models.moving_average.window=6", "datasets.sales.season=4", "backtest.test=20%"
    experiment = load(tmp_path, DATASETS + "models: [naive, moving_average]", *overrides)
    assert experiment.models[1].window == 6
    assert experiment.datasets[0].season == 4
    assert experiment.backtest.test_periods(54) == 10


def test_set_leaves_the_other_users_of_an_alias_alone(tmp_path):
    text = "models:\n  - &m {type: moving_average}\n  - {type: hybrid, base: *m, residual: mean}"
    experiment = load(tmp_path, DATASETS + text, "models.moving_average.window=6")
    assert (experiment.models[0].window, experiment.models[1].base.window) == (6, 3)


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("models.nave.name=x", "did you mean naive"),
        ("backtest.horizon=0", "--set: backtest.horizon"),
        ("seed", "key.path=value"),
    ],
)
def test_a_bad_override_is_blamed_on_set(tmp_path, override, expected):
    assert expected in mistake(tmp_path, DATASETS + "models: [naive]", override)


def test_a_dataset_overrides_only_the_backtest_keys_that_it_gives():
    shared = BacktestOptions(horizon=6, stride=2, refit="never")
    merged = shared.overridden_by(BacktestOptions(random=50))
    assert (merged.horizon, merged.refit, merged.stride, merged.random) == (6, "never", None, 50)


def test_a_share_is_rounded_down_without_rounding_error():
    assert BacktestOptions(test="29%").test_periods(100) == 29
    assert BacktestOptions(test=0.3).test_periods(937) == 281


def test_schema_describes_every_model_and_has_no_dangling_reference():
    schema = json_schema()
    text = json.dumps(schema)
    references = {part.partition('"')[0] for part in text.split("#/$defs/")[1:]}
    assert references <= set(schema["$defs"])
    assert "auto_arima" in schema["$defs"]["ModelOptions"]["anyOf"][0]["enum"]


@pytest.mark.parametrize(
    ("override", "expected"),
    [
        ("seed=!!timestamp x", "no tags"),
        ("seed=!!bool x", "no tags"),
        ('datasets.0.source.path="a\\0"', "null character"),
        ("datasets.0.source.path=~$sales.xlsx", "no home folder"),
        ("limits.time=1.2.3s", "is not a time"),
    ],
)
def test_an_odd_value_is_explained(tmp_path, override, expected):
    (tmp_path / "spec.yaml").write_text("datasets: {source: {path: a.csv}}\nmodels: naive")
    with pytest.raises(InputError, match=expected):
        load_spec(tmp_path / "spec.yaml", [override])
