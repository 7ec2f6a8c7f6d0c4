"""Real models, and the two public-domain portraits of the demo."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from tests.helpers import OUTSIDE, pixels
from wearwhere.core import Host
from wearwhere.core.cli import main

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


@pytest.fixture(autouse=True)
def own_cache(tmp_path_factory, monkeypatch):
    monkeypatch.setenv("WEARWHERE_CACHE", str(tmp_path_factory.getbasetemp() / "cache"))
    monkeypatch.setenv("WEARWHERE_MANIFEST", str(tmp_path_factory.getbasetemp() / "none.yaml"))


@pytest.fixture(scope="session")
def host(tmp_path_factory):
    return Host(cache=tmp_path_factory.getbasetemp() / "cache", manifests=[OUTSIDE])


@pytest.fixture(scope="session")
def photos(host, tmp_path_factory):
    """Copies, so that a test of overwriting can do no harm."""
    folder = tmp_path_factory.mktemp("photos")
    return [Path(shutil.copy(host.models.path(n), folder)) for n in ("astronaut", "grace-hopper")]


@pytest.fixture(scope="session")
def astronaut(photos):
    return photos[0]


@pytest.fixture(scope="session")
def hopper(photos):
    return photos[1]


@pytest.fixture(scope="session")
def couple(astronaut, hopper):
    """Both portraits in one picture of 1024 by 512, the astronaut on the left."""
    return np.hstack([pixels(astronaut), pixels(hopper)[:512]])


@pytest.fixture(scope="session")
def dressed(host, astronaut, hopper):
    return host.run("transfer", source=astronaut, target=hopper)


@pytest.fixture
def command(capfd):
    """Run the command in this process, and return its status and what it printed."""

    def run(*words):
        capfd.readouterr()
        status = main([str(word) for word in words])
        return status, *capfd.readouterr()

    return run


@pytest.fixture(scope="session")
def data():
    if not DATA.is_dir():
        pytest.skip("the measuring data is not here")
    return DATA
