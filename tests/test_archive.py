import numpy as np
import pytest

from fcast import archive, store
from fcast.errors import InputError
from fcast.outcome import Finding


def test_values_come_back_as_they_were_saved(tmp_path):
    plain = {1: (None, "é", 2.5), "$": [b"\0abc", Finding("order", "p", 2)], "none": b""}
    arrays = [
        np.arange(6.0).reshape(2, 3).T,
        np.array(["a", "bcd"]),
        np.array(["2024-01-01"], "datetime64[s]"),
        np.empty((0, 3)),
        np.array([True]),
        np.array(3.0),
    ]
    archive.save((plain, arrays), tmp_path / "a.b")
    loaded, loaded_arrays = archive.load(tmp_path / "a.b")
    assert loaded == plain
    for found, expected in zip(loaded_arrays, arrays, strict=True):
        np.testing.assert_array_equal(found, expected, strict=True)


@pytest.mark.parametrize("name", ["os.getcwd", "fcast.store.Path", "fcast.store.cache_root"])
def test_a_file_that_names_anything_but_a_value_class_is_refused(tmp_path, name):
    archive.save(None, tmp_path / "a")
    (tmp_path / "a.json").write_text(f'{{"$": "{name}"}}')
    with pytest.raises(InputError, match="not something that fcast saves"):
        archive.load(tmp_path / "a")


def test_any_text_makes_its_own_plain_file_name():
    texts = ["sales", "Sales", "../x", "x", "", "a/b", "a-b", "売上", "y" * 500]
    names = [store.slug(text) for text in texts]
    assert names[0] == "sales"
    assert len({name.lower() for name in names}) == len(texts)
    assert all(name and len(name) < 80 and not set(name) & set("./\\") for name in names)
