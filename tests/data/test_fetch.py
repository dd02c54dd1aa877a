import hashlib
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from fcast.data.fetch import fetch
from fcast.errors import InputError, SourceError
from fcast.spec.dataset import DataOptions

BODY = b"date,units\n2024-01,1\n2024-02,2\n"
SHA256 = hashlib.sha256(BODY).hexdigest()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        cut = self.path == "/cut.csv" or (self.path == "/flaky.csv" and self.server.requests == 1)
        if self.path == "/silent.csv":
            self.rfile.read(1)
            return
        self.send_response(404 if self.path == "/absent.csv" else 200)
        self.send_header("Content-Length", str(len(BODY)))
        self.end_headers()
        self.wfile.write(BODY[:10] if cut else BODY)

    def log_message(self, *_):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    monkeypatch.setenv("FCAST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("FCAST_MIRROR", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time.sleep", lambda _: None)
    monkeypatch.setattr("fcast.data.fetch.TIMEOUTS", (2, 0.3))
    with HTTPServer(("127.0.0.1", 0), Handler) as running:
        running.requests = 0
        threading.Thread(target=running.serve_forever, args=[0.01], daemon=True).start()
        yield running
        running.shutdown()


def download(server, name, sha256=SHA256):
    url = f"http://127.0.0.1:{server.server_port}/{name}"
    return fetch(DataOptions(source={"url": url, "sha256": sha256}))


def test_a_download_is_kept_and_a_damaged_copy_is_fetched_again(server):
    (file,) = download(server, "sales.csv")
    assert download(server, "sales.csv") == [file]
    assert (file.read_bytes(), server.requests) == (BODY, 1)
    file.write_bytes(b"damaged")
    assert download(server, "sales.csv")[0].read_bytes() == BODY


def test_the_mirror_comes_before_the_network_if_its_file_is_right(server, tmp_path):
    (tmp_path / "sales.csv").write_bytes(BODY)
    assert (download(server, "sales.csv"), server.requests) == ([tmp_path / "sales.csv"], 0)
    (tmp_path / "sales.csv").write_bytes(b"another")
    assert download(server, "sales.csv")[0].read_bytes() == BODY


def test_a_body_cut_off_once_is_retried(server):
    assert download(server, "flaky.csv")[0].read_bytes() == BODY


@pytest.mark.parametrize(
    ("name", "sha256", "cause"),
    [
        ("cut.csv", SHA256, "IncompleteRead"),
        ("absent.csv", SHA256, "404"),
        ("silent.csv", SHA256, "timed out"),
        ("sales.csv", "0" * 64, "does not match"),
    ],
)
def test_a_failed_download_keeps_nothing_and_says_what_to_do(server, tmp_path, name, sha256, cause):
    with pytest.raises(SourceError, match=cause) as raised:
        download(server, name, sha256)
    assert f"as {name} in the folder that FCAST_MIRROR names" in str(raised.value)
    assert "configs/quickstart.yaml needs no download" in str(raised.value)
    assert not [path for path in (tmp_path / "cache").rglob("*") if path.is_file()]


def test_a_name_in_a_url_cannot_leave_the_cache(server, tmp_path):
    (file,) = download(server, "..%2F..%2Fsales.csv")
    assert file.resolve().is_relative_to(tmp_path / "cache" / "downloads")


def test_paths_are_expanded_in_order_and_checked(tmp_path):
    folder = tmp_path / "sales [2024]"
    folder.mkdir()
    files = [folder / "a.csv", folder / "b.csv"]
    for file in files:
        file.write_bytes(BODY)
    assert fetch(DataOptions(source={"path": folder / "*.csv"})) == files
    assert fetch(DataOptions(source={"path": files[0], "sha256": SHA256})) == files[:1]
    with pytest.raises(SourceError, match=f"has sha256 {SHA256}"):
        fetch(DataOptions(source={"path": files[0], "sha256": "0" * 64}))
    with pytest.raises(SourceError, match="no such file"):
        fetch(DataOptions(source={"path": folder / "c.csv"}))
    with pytest.raises(InputError, match="is a folder"):
        fetch(DataOptions(source={"path": folder}))


def test_fetching_imports_no_heavy_library():
    code = "import sys, fcast.data.fetch; print({'numpy', 'pandas', 'pooch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
