"""Bad input gets one line and status 2, and nothing is written or lost."""

import os

import numpy as np
import pytest
from PIL import Image

from tests.helpers import pixels
from wearwhere.core import InputError


@pytest.fixture
def folder(tmp_path, monkeypatch, astronaut, hopper):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.png").write_bytes(astronaut.read_bytes())
    (tmp_path / "b.jpg").write_bytes(hopper.read_bytes())
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "text.jpg").write_text("not a picture")
    (tmp_path / "cut.jpg").write_bytes(hopper.read_bytes()[:20_000])
    (tmp_path / "out.png").write_text("an earlier result")
    Image.fromarray(pixels(astronaut)[:280, 345:]).save("shuttle.png")
    Image.new("RGB", (1, 1)).save("dot.png")
    Image.new("L", (512, 600), 77).save("wrong-labels.png")
    os.link("b.jpg", "link.jpg")
    return tmp_path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("transfer missing.jpg b.jpg", "missing.jpg: No such file"),
        ("transfer a.png empty.jpg", "empty.jpg: the file is empty"),
        ("transfer a.png text.jpg", "text.jpg: not an image"),
        ("transfer a.png cut.jpg", "cut.jpg: the image is damaged"),
        ("transfer a.png .", ".: "),
        ("transfer shuttle.png b.jpg", "shuttle.png: found nobody"),
        ("transfer a.png dot.png", "dot.png: found nobody"),
        ("transfer a.png b.jpg --parts wings", "unknown value 'wings' for parts"),
        ("transfer a.png b.jpg --parts top,wings", "unknown value 'wings' for parts"),
        ("transfer a.png b.jpg --parts shoes", "a.png: this person shows no shoes"),
        ("transfer a.png b.jpg --cut bias", "unknown value 'bias' for cut"),
        ("transfer a.png b.jpg --target-person 2", "b.jpg: there is no person 2: found 1 person"),
        ("transfer a.png b.jpg --source-person 0", "a.png: source_person must be a number from 1"),
        ("transfer a.png b.jpg --source-person nan,3", "a.png: source_person must be"),
        ("transfer a.png b.jpg --target-person 900,9", "b.jpg: the point 900,9 is outside"),
        ("transfer a.png b.jpg --source-person 500,20", "a.png: found nobody at 500,20"),
        ("transfer a.png b.jpg --source-labels wrong-labels.png", "a.png: it is 512x512, but"),
        ("transfer a.png b.jpg --target-labels wrong-labels.png", "largest value is 77"),
        ("transfer a.png b.jpg --target-labels b.jpg", "not painted in the colours"),
        ("transfer a.png b.jpg --use fit=magic", "no plugin 'magic' serves fit"),
        ("transfer a.png b.jpg --use fitter", "--use takes HOOK=PLUGIN"),
        ("transfer a.png b.jpg --seed -1", "seed must be a whole number"),
        ("transfer a.png b.jpg -o b.jpg", "b.jpg: this is one of the inputs"),
        ("transfer a.png b.jpg -o link.jpg", "link.jpg: this is one of the inputs"),
        ("transfer a.png b.jpg -o new/../a.png", "this is one of the inputs"),
        ("transfer a.png b.jpg -o out.doc", "out.doc: unknown output format"),
        ("transfer a.png b.jpg -o b.jpg/out.png", "b.jpg: this is a file"),
        ("transfer a.png", "required: TARGET"),
        ("analyze missing.jpg -o found", "missing.jpg: No such file"),
        ("analyze a.png -o out.png", "out.png: this is a file"),
    ],
)
def test_one_line_and_nothing_written(folder, command, line, message):
    before = contents(folder)
    output = [] if " -o " in line else ["-o", "out.png"]
    status, out, err = command(*line.split(), *output, "--steps", "steps")
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert message in err
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"photo": np.zeros((4, 4, 3))}, "uint8 or uint16"),
        ({"photo": np.zeros((0, 4, 3), np.uint8)}, "expected an array"),
        ({"photo": 7}, "must be a path, an array or a Pillow image"),
        ({}, "analyze needs photo"),
        ({"picture": "a.png"}, "no parameter 'picture'"),
    ],
)
def test_python_raises_input_error(host, arguments, message):
    with pytest.raises(InputError, match=message):
        host.run("analyze", **arguments)


def test_saving_never_overwrites_an_input(host, folder):
    os.rename("a.png", "labels.png")
    before = contents(folder)
    with pytest.raises(InputError, match="one of the inputs"):
        host.run("analyze", photo="labels.png").save(".")
    with pytest.raises(InputError, match="one of the inputs"):
        host.run("invert", photo=Image.open("b.jpg")).save(folder / "b.jpg")
    assert contents(folder) == before


def test_a_photo_past_the_limit_is_refused_before_it_is_decoded(host, tmp_path):
    Image.new("1", (13_000, 13_000)).save(tmp_path / "huge.png")
    (tmp_path / "huge.png").write_bytes((tmp_path / "huge.png").read_bytes()[:200])
    with pytest.raises(InputError, match="larger than 160 megapixels"):
        host.run("analyze", photo=tmp_path / "huge.png")
