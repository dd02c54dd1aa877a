import itertools
import json
from pathlib import Path

import pytest

from fcast.errors import InputError
from fcast.results import drafting, open_results


def publish(out, files, failed=False):
    with drafting(out) as draft:
        draft.record("fit", "", failed=failed)
        for name, text in files.items():
            (draft.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (draft.folder / name).write_text(text)
        draft.record("evaluate", "")
        draft.publish({})


def contents(out):
    files = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    visible = [name for name in files if name.parts[0] != ".fcast" and name.name != "manifest.json"]
    return {name.as_posix(): (out / name).read_text() for name in visible}


def test_stale_files_go_and_the_users_own_stay(tmp_path):
    publish(tmp_path, {"a.csv": "1", "figures/old.png": "1", "models/x/y": "1"})
    (tmp_path / "figures" / "mine.png").write_text("mine")
    publish(tmp_path, {"a.csv": "2"})
    assert contents(tmp_path) == {"a.csv": "2", "figures/mine.png": "mine"}
    assert not (tmp_path / "models").exists()


@pytest.mark.parametrize("name", ["report.md", "manifest.json"])
def test_a_users_file_of_the_same_name_is_never_overwritten(tmp_path, name):
    (tmp_path / name).write_text("{}")
    with pytest.raises(InputError, match="fcast did not write it"):
        publish(tmp_path, {"report.md": "ours"})
    assert (tmp_path / name).read_text() == "{}"


def test_the_last_good_run_outlives_failed_ones_and_goes_with_the_next_good_one(tmp_path):
    publish(tmp_path, {"a.csv": "good"})
    for attempt in ("bad", "worse"):
        publish(tmp_path, {"a.csv": attempt}, failed=True)
        assert contents(tmp_path) == {"a.csv": attempt, "last_good/a.csv": "good"}
    assert "evaluate" in open_results(tmp_path / "last_good")["stages"]
    publish(tmp_path, {"a.csv": "better"})
    assert contents(tmp_path) == {"a.csv": "better"}


def test_publishing_cut_short_at_any_move_is_finished_by_the_next_reader(tmp_path, monkeypatch):
    old, new = {"a": "1", "b/c": "1", "gone": "1"}, {"a": "2", "b/c": "2", "added": "2"}
    replace = Path.replace
    for moves in range(5):
        out, made = tmp_path / str(moves), itertools.count()
        publish(out, old)

        def dying(source, target, made=made, moves=moves):
            if next(made) == moves:
                raise KeyboardInterrupt
            return replace(source, target)

        with monkeypatch.context() as patch:
            patch.setattr(Path, "replace", dying)
            with pytest.raises(KeyboardInterrupt):
                publish(out, new)
        assert not (out / "manifest.json").exists() or contents(out) == old
        open_results(out)
        assert contents(out) == new


def test_a_manifest_cannot_name_a_file_outside_its_folder(tmp_path):
    out = tmp_path / "out"
    publish(out, {"a": "1"})
    (tmp_path / "precious").write_text("mine")
    manifest = open_results(out)
    manifest["stages"]["evaluate"]["files"] |= {"../precious": "", str(tmp_path / "precious"): ""}
    (out / "manifest.json").write_text(json.dumps(manifest))
    publish(out, {"a": "2"})
    assert (tmp_path / "precious").read_text() == "mine"


def test_a_later_format_is_refused(tmp_path):
    (tmp_path / "manifest.json").write_text('{"format_version": 99, "stages": {}}')
    with pytest.raises(InputError, match="Upgrade fcast"):
        open_results(tmp_path)


def test_a_failed_forecast_sets_the_last_one_aside_even_without_scores(tmp_path):
    for failed in (False, True, True):
        with drafting(tmp_path) as draft:
            if not failed:
                (draft.folder / "future.csv").write_text("good")
            draft.record("forecast", "", failed=failed)
            draft.publish({})
    assert contents(tmp_path) == {"last_good/future.csv": "good"}


def test_scores_beside_a_failed_model_outlive_a_run_that_has_none(tmp_path):
    publish(tmp_path, {"a.csv": "some"}, failed=True)
    with drafting(tmp_path) as draft:
        draft.publish({})
    assert contents(tmp_path) == {"last_good/a.csv": "some"}


def test_a_users_file_where_a_folder_must_go_leaves_the_results_whole(tmp_path):
    publish(tmp_path, {"a.csv": "1"})
    (tmp_path / "figures").write_text("mine")
    with pytest.raises(InputError, match="figures is in the way"):
        publish(tmp_path, {"a.csv": "2", "figures/b.png": "2"})
    assert open_results(tmp_path)
    assert contents(tmp_path) == {"a.csv": "1", "figures": "mine"}


@pytest.mark.parametrize(
    "fields", ['"v1", "stages": {}', '1, "stages": ["build"]', '1, "stages": {"build": {}}']
)
def test_another_tools_manifest_is_not_taken_for_ours(tmp_path, fields):
    (tmp_path / "manifest.json").write_text(f'{{"format_version": {fields}}}')
    with pytest.raises(InputError, match="fcast did not write it"):
        publish(tmp_path, {"a.csv": "1"})
