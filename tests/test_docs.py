"""The manual's code runs as written."""

import os
import re
import site
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
from PIL import Image

from tests.helpers import pixels
from wearwhere.hooks.labels import Label
from wearwhere.hooks.legend import LEGEND

DOCS = Path(__file__).parents[1] / "docs"


def block(page, language):
    return re.search(rf"```{language}\n(.*?)```", (DOCS / page).read_text("utf-8"), re.S)[1]


def test_the_python_example(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    exec(block("usage.md", "python"), {})
    assert capsys.readouterr().out.startswith("(600, 512, 3) 0.")
    assert (tmp_path / "out.ora").is_file()


def test_the_plugin_example(tmp_path, monkeypatch, command, hopper):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    Path("my_parser.py").write_text(block("plugins.md", "python"))
    Path("mine.yaml").write_text(block("plugins.md", "yaml"))
    Path("photo.jpg").write_bytes(hopper.read_bytes())
    assert command(*block("plugins.md", "sh").split()[2:])[0] == 0
    assert np.asarray(Image.open("found/labels.png"))[232, 268] == Label.TOP  # her nose


def test_the_tutorial_from_nothing_to_a_swapped_parser(tmp_path, dressed):
    # An environment that sees this one's packages, and takes the tutorial's install.
    venv.create(tmp_path / "env")
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    (packages / "outer.pth").write_text(
        f"import site; site.addsitedir({site.getsitepackages()[0]!r})"
    )
    commands = 'pip() { python -m pip "$@"; }; wearwhere() { python -m wearwhere "$@"; }; '
    environment = os.environ | {"PATH": f"{tmp_path / 'env/bin'}:{os.environ['PATH']}"}
    for language, code in re.findall(
        r"```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S
    ):
        if language == "sh":
            subprocess.run(
                ["bash", "-ec", commands + code], cwd=tmp_path, env=environment, check=True
            )
        else:
            (tmp_path / code.split()[1]).write_text(code)
    assert not np.array_equal(pixels(tmp_path / "mine.png"), dressed.image)
    assert list(tmp_path.glob("steps/*-target-labels.png"))


def test_the_reference_is_what_the_hookspecs_say(command):
    assert command("plugins", "hooks")[1] == (DOCS / "hooks.md").read_text("utf-8")


def test_the_palette_is_the_documented_one():
    documented = re.findall(
        r"(\d+) (\w+)[\w ]* `([0-9a-f]{6})`", (DOCS / "usage.md").read_text("utf-8")
    )
    assert documented == [(str(n), name, bytes(rgb).hex()) for n, (name, rgb) in enumerate(LEGEND)]


def test_the_request_and_the_table(command, photos, tmp_path):
    line = [sys.executable, "-m", "wearwhere", "serve"]
    subprocess.run(line, input=block("rpc.md", "json"), cwd=tmp_path, text=True, check=True)
    for name, photo in (("coat", 0), ("anna", 1), ("family", 0)):
        Image.open(photos[photo]).save(tmp_path / f"{name}.jpg")
    (tmp_path / "jobs.csv").write_text(block("batch.md", "csv"))
    assert command("batch", tmp_path / "jobs.csv")[0] == 0
    assert all(
        (tmp_path / name).exists() for name in ("demo.png", "out/anna.png", "out/family.ora")
    )
