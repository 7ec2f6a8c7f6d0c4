import json

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.helpers import pixels
from wearwhere.hooks.labels import Label, Part


def index(path):
    with Image.open(path) as image:
        assert image.mode == "P"
        return np.asarray(image)


def test_two_people_from_left_to_right_with_all_their_files(host, couple, tmp_path):
    host.run("analyze", photo=couple).save(tmp_path)
    people = json.loads((tmp_path / "people.json").read_text())["people"]
    instances, labels = index(tmp_path / "instances.png"), index(tmp_path / "labels.png")
    assert [person["number"] for person in people] == [1, 2]
    assert (
        instances.shape == labels.shape == pixels(tmp_path / "overlay.png").shape[:2] == (512, 1024)
    )
    assert np.array_equal(instances > 0, labels > 0)
    assert labels.max() <= Label.BAG
    for person, nose, chest in zip(
        people, [(224, 128), (780, 232)], [(200, 330), (680, 450)], strict=True
    ):
        own = index(tmp_path / f"person-{person['number']}/labels.png")
        parts = index(tmp_path / f"person-{person['number']}/parts.png")
        assert np.array_equal(own > 0, instances == person["number"])
        assert np.allclose(cv2.boundingRect(own), person["box"], atol=3)
        assert (own[nose[::-1]], parts[nose[::-1]]) == (Label.FACE, Part.HEAD)
        assert own[chest[::-1]] in (Label.TOP, Label.OUTER, Label.DRESS)
        assert np.allclose(person["joints"]["nose"][:2], nose, atol=12)
        assert cv2.pointPolygonTest(np.float32(person["face"]), nose, measureDist=True) > 20
        assert person["joints_3d"]["nose"][2] < person["joints_3d"]["left_ear"][2]
        assert 0.7 < person["fit_iou"] < 1
    assert labels[40, 430] == labels[40, 1000] == Label.BACKGROUND


def test_nobody_is_an_empty_list_and_replaces_an_earlier_analysis(host, couple, tmp_path):
    host.run("analyze", photo=couple).save(tmp_path)
    (tmp_path / "person-1/notes.txt").write_text("the user's")
    host.run("analyze", photo=couple[:280, 345:512]).save(tmp_path)
    assert json.loads((tmp_path / "people.json").read_text())["people"] == []
    assert not index(tmp_path / "instances.png").any()
    assert sorted(path.name for path in tmp_path.glob("person-*/*")) == ["notes.txt"]


def test_a_large_photo_gets_the_same_mask_at_its_own_size(host, hopper, tmp_path):
    large = cv2.resize(pixels(hopper), None, fx=5, fy=5, interpolation=cv2.INTER_CUBIC)
    host.run("analyze", photo=hopper).save(tmp_path / "small")
    host.run("analyze", photo=large).save(tmp_path / "large")
    small, large = (index(tmp_path / size / "instances.png") > 0 for size in ("small", "large"))
    assert large.shape == (3000, 2560)
    assert (large[2::5, 2::5] == small).mean() > 0.98


@pytest.mark.parametrize("shape", [(1, 1), (3, 900), (900, 3), (64, 64)])
def test_noise_of_any_shape_holds_nobody(host, shape):
    noise = np.random.default_rng(0).integers(256, size=(*shape, 3), dtype=np.uint8)
    assert host.run("analyze", photo=noise).details["people"] == []
