"""The model store, against a hub and an index on this machine; and the cache of stages."""

import hashlib
import os
import subprocess
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import yaml

from wearwhere.core import Host, ModelError, cache

CONTENT = b"weights" * 1000


def manifest_with_model(folder, **origin):
    model = {"file": "pkg/w.bin", "sha256": hashlib.sha256(CONTENT).hexdigest(), **origin}
    (folder / "m.yaml").write_text(yaml.safe_dump({"version": 1, "models": {"tiny": model}}))
    return folder / "m.yaml"


@pytest.fixture
def wheels(tmp_path, monkeypatch):
    """The only place where pip will look."""
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))

    def publish(content):
        with zipfile.ZipFile(tmp_path / "tiny-1-py3-none-any.whl", "w") as wheel:
            wheel.writestr("pkg/w.bin", content)
            wheel.writestr(
                "tiny-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: tiny\nVersion: 1"
            )
            wheel.writestr("tiny-1.dist-info/WHEEL", "Wheel-Version: 1.0")

    return publish


def test_a_model_is_checked_fetched_once_and_mended(tmp_path, wheels):
    manifest, folder, said = manifest_with_model(tmp_path, wheel="tiny==1"), tmp_path / "models", []

    def fetch():
        return Host(manifests=[manifest], models=folder, progress=said.append).models.path("tiny")

    wheels(b"something else")
    with pytest.raises(ModelError, match="tiny .*does not match its pinned SHA-256"):
        fetch()
    assert list(folder.iterdir()) == []
    wheels(CONTENT)
    assert fetch().read_bytes() == fetch().read_bytes() == CONTENT
    assert len(said) == 2
    fetch().write_bytes(CONTENT[:99])
    assert fetch().read_bytes() == CONTENT


def test_a_failed_download_says_which_model_and_how_to_supply_it(tmp_path, wheels, command, hopper):
    folder = tmp_path / "models"
    status, _, err = command(
        "analyze", hopper, "-o", tmp_path / "o", "--models", folder, "--no-cache"
    )
    assert status == 1
    assert "could not download the model blazeface" in err.splitlines()[-1]
    assert f"from mediapipe==0.10.21 as {folder / 'blazeface.tflite'}" in err.splitlines()[-1]
    assert [path for path in tmp_path.rglob("*") if path != folder] == []


def test_a_download_that_breaks_off_leaves_no_partial_file(tmp_path):
    class Hub(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(200)
            for header in (("X-Repo-Commit", "0" * 40), ("ETag", "1"), ("Content-Length", "7000")):
                self.send_header(*header)
            self.end_headers()

        def do_GET(self):
            asked.append(self.path)
            if len(asked) > 1:
                return self.send_error(404)
            self.do_HEAD()
            return self.wfile.write(CONTENT[:100])

    asked, manifest = [], manifest_with_model(tmp_path, huggingface="someone/tiny")
    code = "import sys, wearwhere.core as c; c.Host(manifests=sys.argv[1:]).models.path('tiny')"
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": "0"}
        settings |= {"WEARWHERE_MODELS": str(tmp_path / "models"), "HF_HOME": str(tmp_path / "hf")}
        line = [sys.executable, "-c", code, manifest]
        done = subprocess.run(line, env=os.environ | settings, capture_output=True, text=True)
        server.shutdown()
    assert asked
    assert "ModelError: could not download the model tiny" in done.stderr
    assert list((tmp_path / "models").iterdir()) == []


def test_the_cache_is_private_bounded_and_survives_damage(tmp_path, monkeypatch, hopper, astronaut):
    first = Host(cache=tmp_path).run("analyze", photo=hopper)
    entries = list((tmp_path / "stages").iterdir())
    assert os.name == "nt" or (tmp_path / "stages").stat().st_mode & 0o077 == 0
    for entry in entries:
        entry.write_bytes(entry.read_bytes()[:-9] + b"corrupted")
    again = Host(cache=tmp_path).run("analyze", photo=hopper)
    assert (again.stages, again.details) == (first.stages, first.details)

    limit = sum(entry.stat().st_size for entry in entries)
    monkeypatch.setattr(cache, "MOST_BYTES", limit)
    Host(cache=tmp_path).run("analyze", photo=astronaut)
    assert 0 < sum(entry.stat().st_size for entry in (tmp_path / "stages").iterdir()) <= limit


def test_without_the_cache_nothing_is_kept(tmp_path, monkeypatch, hopper):
    monkeypatch.setenv("WEARWHERE_CACHE", str(tmp_path))
    Host(cache=False).run("analyze", photo=hopper)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("use", [{}, {"complete_labels": "nearest-worn"}])
@pytest.mark.parametrize("parts", ["top", "hair"])
def test_what_an_earlier_transfer_kept_changes_no_pixel(tmp_path, astronaut, hopper, parts, use):
    pair, host = {"source": astronaut, "target": hopper}, Host(cache=tmp_path)
    host.run("transfer", **pair)
    again = host.run("transfer", **pair, parts=parts, use=use)
    afresh = Host(cache=False).run("transfer", **pair, parts=parts, use=use)
    assert (again.image == afresh.image).all()
    assert again.plugins == afresh.plugins
