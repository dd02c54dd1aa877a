import textwrap

import pytest

from fcast.data.prepare import prepare
from fcast.spec.dataset import DataOptions


@pytest.fixture
def read(tmp_path):
    """Prepare a file, given as indented text, as bytes or as a path."""

    def read(
        content, name="sales.csv", source=None, align="calendar", ahead=0, supplied=(), **keys
    ):
        path = content
        if isinstance(content, str):
            content = textwrap.dedent(content).removeprefix("\n").encode()
        if isinstance(content, bytes):
            path = tmp_path / name
            path.write_bytes(content)
        options = DataOptions(source={"path": path, **(source or {})}, **keys)
        return prepare(options, align, ahead, supplied)

    return read
