"""A real Ray cluster on loopback, with files behind URLs and a worker killed in mid-run."""

import os
import signal
import subprocess
import sys
import tempfile
import time

import numpy as np
import psutil
import pytest

from tests.helpers import pixels
from tests.test_batch import results, table

ray = pytest.importorskip("ray")

PARTS = ("outfit", "top", "hair", "face", "outer", "all")


@pytest.fixture
def cluster(monkeypatch):
    monkeypatch.setenv("RAY_USAGE_STATS_ENABLED", "0")
    with tempfile.TemporaryDirectory() as folder:
        started = ray.init(
            "local",
            num_cpus=2,
            include_dashboard=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=folder,
            object_store_memory=100 << 20,
        )
        yield started.address_info["gcs_address"]
        ray.shutdown()


def test_no_job_is_lost_and_the_pixels_are_the_local_pools(cluster, command, photos, tmp_path):
    def rows(place, name):
        return [
            ["source", "target", "parts", "output"],
            *(
                [*map(place, photos), parts, place(tmp_path / name / f"{parts}.png")]
                for parts in PARTS
            ),
        ]

    jobs = table(tmp_path, rows(lambda path: f"file://{path}", "ray"))
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "wearwhere",
            "batch",
            jobs,
            "--executor",
            "ray",
            "--address",
            cluster,
        ]
    ) as batch:
        killed = False
        while not killed and batch.poll() is None:
            time.sleep(0.02)
            workers = [
                p
                for p in psutil.Process().children(recursive=True)
                if "do_job" in " ".join(p.as_dict(["cmdline"])["cmdline"] or ())
            ]
            if killed := bool(workers and list(tmp_path.glob("ray/*.png"))):
                os.kill(workers[0].pid, signal.SIGKILL)
    assert (killed, batch.returncode) == (True, 0)
    assert [row["status"] for row in results(tmp_path)] == ["ok"] * len(PARTS)
    assert command("batch", table(tmp_path, rows(str, "local")), "--no-cache")[0] == 0
    assert len(os.listdir(tmp_path / "ray")) == len(PARTS)
    for parts in PARTS:
        assert np.array_equal(
            *(pixels(tmp_path / name / f"{parts}.png") for name in ("ray", "local"))
        )
