"""The manual's code runs as written."""

import re
from pathlib import Path

import numpy as np
from PIL import Image

from wearwhere.hooks.labels import Label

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
