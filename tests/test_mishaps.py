"""Full disks, Ctrl-C, damaged models and shared caches: nothing is lost, and the next run works."""

import os
import resource
import shutil
import signal
import struct
import subprocess
import sys
import time
import zlib

import numpy as np

from tests.helpers import pixels

WEARWHERE = [sys.executable, "-m", "wearwhere"]


def run(*words, limit=None):
    line = [*WEARWHERE, *map(str, words)]
    return subprocess.run(
        line,
        capture_output=True,
        text=True,
        preexec_fn=limit and (lambda: resource.setrlimit(*limit)),
    )


def test_a_full_disk_keeps_the_old_output(photos, dressed, tmp_path):
    (output := tmp_path / "out.png").write_bytes(b"the last good one")
    done = run("transfer", *photos, "-o", output, limit=(resource.RLIMIT_FSIZE, (200_000, 200_000)))
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cannot write there" in done.stderr
    assert os.listdir(tmp_path) == ["out.png"]
    assert output.read_bytes() == b"the last good one"


def test_ctrl_c_says_so_and_writes_nothing(photos, tmp_path, monkeypatch):
    monkeypatch.setenv("WEARWHERE_CACHE", str(cache := tmp_path / "cache"))
    line = [*WEARWHERE, "transfer", *photos, "-o", tmp_path / "new/out.png"]
    with subprocess.Popen(
        line,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not list(cache.glob("*/*.stage1")) and process.poll() is None:
            time.sleep(0.005)
        process.send_signal(signal.SIGINT)
        assert (process.stderr.read(), process.wait()) == ("wearwhere: interrupted\n", 130)
    assert os.listdir(tmp_path) == ["cache"]


def test_two_processes_on_one_new_cache(photos, dressed, tmp_path, monkeypatch):
    monkeypatch.setenv("WEARWHERE_CACHE", str(tmp_path / "cache"))
    both = [
        subprocess.Popen([*WEARWHERE, "transfer", *photos, "-o", tmp_path / f"{n}.png"])
        for n in (0, 1)
    ]
    assert [process.wait() for process in both] == [0, 0]
    assert all(np.array_equal(pixels(tmp_path / f"{n}.png"), dressed.image) for n in (0, 1))


def test_a_damaged_prepared_model_is_made_again(host, photos, dressed, tmp_path):
    models = shutil.copytree(
        host.models.folder,
        tmp_path / "models",
        ignore=shutil.ignore_patterns("vgg*", "detr*", "incep*", "sam2*"),
    )
    for prepared in models.glob("*.onnx"):
        with prepared.open("r+b") as file:
            file.seek(5_000_000)
            file.write(bytes(4096))
    done = run("transfer", *photos, "-o", tmp_path / "out.png", "--models", models, "--no-cache")
    assert "Preparing the model" in done.stderr
    assert np.array_equal(pixels(tmp_path / "out.png"), dressed.image)


def test_a_photo_past_the_limit_is_refused_with_too_little_memory_to_decode_it(hopper, tmp_path):
    def chunk(kind, body):
        return (
            struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
        )

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 14_000, 12_000, 1, 0, 0, 0, 0))
    rows = chunk(b"IDAT", zlib.compress(bytes(12_000 * 1751)))
    (tmp_path / "huge.png").write_bytes(b"\x89PNG\r\n\x1a\n" + header + rows + chunk(b"IEND", b""))
    cap = (resource.RLIMIT_DATA, (450 << 20, 450 << 20))
    done = run("transfer", hopper, tmp_path / "huge.png", "-o", tmp_path / "o.png", limit=cap)
    assert done.returncode == 2
    assert done.stderr.endswith("huge.png: larger than 160 megapixels\n")
