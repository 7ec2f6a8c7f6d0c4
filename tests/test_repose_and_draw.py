import io
import json

import cv2
import numpy as np
import pytest
from PIL import Image

from tests.helpers import changed, openpose, pixels
from wearwhere.core import Document, InputError
from wearwhere.core.imaging import read_indices
from wearwhere.hooks.labels import Label
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.plugins.person_insertion.openpose import read_pose

COLOURS = LABEL_COLOURS[: Label.BAG + 1]
CANVAS = (0, 0, 512, 600)


@pytest.fixture(scope="module")
def joints(host, hopper):
    return host.run("analyze", photo=hopper).details["people"][0]["joints"]


@pytest.fixture(scope="module")
def own_map(host, hopper):
    return read_indices(host.run("labels", photo=hopper).image, colours=COLOURS)


def head(host, image):
    return host.run("analyze", photo=image).details["people"][0]["head"]


def test_her_own_pose_gives_her_back(host, hopper, joints):
    result = host.run("repose", person=hopper, pose=openpose(joints))
    assert np.median(np.abs(result.image.astype(int) - pixels(hopper))[150:, 150:380]) < 18
    assert result.details["confidence"] > 0.5


@pytest.mark.parametrize("count", [18, 25])
def test_a_change_of_framing(host, hopper, joints, count):
    result = host.run("repose", person=hopper, pose=openpose(joints, count, 0.6, (160, 230)))
    was, now = head(host, hopper), head(host, result.image)
    assert (now["x"], now["y"]) == pytest.approx(
        (0.6 * was["x"] + 160, 0.6 * was["y"] + 230), abs=18
    )
    assert now["size"] == pytest.approx(0.6 * was["size"], rel=0.2)
    assert changed(pixels(hopper), result.image)[150:260, 200:330].mean() > 0.95  # her old face


def test_a_photo_gives_its_pose(host, hopper):
    shifted = cv2.warpAffine(pixels(hopper), np.float32([[1, 0, -70], [0, 1, 30]]), (512, 600))
    now, wanted = (
        head(host, host.run("repose", person=hopper, pose=shifted).image),
        head(host, shifted),
    )
    assert (now["x"], now["y"]) == pytest.approx((wanted["x"], wanted["y"]), abs=18)


def test_turned_round_she_shows_no_face(host, hopper, joints):
    result = host.run("repose", person=hopper, pose=openpose(joints, turned=True))
    assert not any(
        person["face"] for person in host.run("analyze", photo=result.image).details["people"]
    )
    assert "shows a side of the person" in result.warnings[0]


def test_pose_files_as_tools_write_them(host, command, hopper, joints, tmp_path):
    clean = openpose(joints)
    rows = np.reshape(clean["people"][0]["pose_keypoints_2d"], (-1, 3))
    shares = {"people": [{"pose_keypoints_2d": (rows / (512, 600, 1)).ravel().tolist()}]}
    doubled = {
        "people": [{"pose_keypoints_2d": (rows * (2, 2, 1)).ravel().tolist()}],
        "canvas_width": 1024,
        "canvas_height": 1200,
    }
    crowd = {
        "people": [{"pose_keypoints_2d": (rows * (0.1, 0.1, 1)).ravel().tolist()}, *clean["people"]]
    }
    expected = read_pose(Document("", clean), CANVAS)
    for variant in (
        [clean],
        clean["people"][0],
        rows.tolist(),
        rows.ravel().tolist(),
        shares,
        [doubled],
        crowd,
    ):
        read = read_pose(Document("", variant), CANVAS)
        assert np.array_equal(read.confidence, expected.confidence)
        assert np.allclose(read.points[read.confidence > 0], expected.points[read.confidence > 0])
    (tmp_path / "POSE.JSON").write_text(json.dumps(clean, indent=2), "utf-16", newline="\r\n")
    assert command("repose", hopper, tmp_path / "POSE.JSON", "-o", tmp_path / "o.png")[0] == 0
    assert np.array_equal(
        pixels(tmp_path / "o.png"), host.run("repose", person=hopper, pose=clean).image
    )


def test_any_json_gives_a_pose_or_an_input_error(joints):
    random, outcomes = np.random.default_rng(0), set()
    odd = [None, "x", [], {}, 1e308, -1, float("nan"), [[1, 2], 3], True, 10**400]
    for _ in range(300):
        pose = openpose(joints)
        rows = pose["people"][0]["pose_keypoints_2d"]
        holder, key = [
            (rows, int(random.integers(54))),
            (pose, "people"),
            (pose["people"], 0),
            (pose, "canvas_width"),
        ][random.integers(4)]
        holder[key] = odd[random.integers(len(odd))]
        try:
            outcomes.add(bool(np.isfinite(read_pose(Document("", pose), CANVAS).points).all()))
        except InputError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"people": []}', "nobody in this pose"),
        (json.dumps([100, 100, 1] * 2 + [0] * 48), "too few points"),
        (json.dumps([1, 2, 1] * 17), "18 or 25 points"),
        ("{'people': }", "not valid JSON"),
    ],
)
def test_a_bad_pose_is_refused_and_nothing_is_written(command, hopper, tmp_path, text, message):
    (tmp_path / "p.json").write_text(text)
    status, _, said = command("repose", hopper, tmp_path / "p.json", "-o", tmp_path / "o.png")
    assert (status, message in said, (tmp_path / "o.png").exists()) == (2, True, False)


def test_drawing_her_own_map_changes_nothing(host, hopper, own_map):
    assert (
        changed(pixels(hopper), host.run("draw", person=hopper, layout=own_map).image).mean()
        < 0.002
    )


def test_what_is_drawn_is_made_of_her_own_cloth_and_the_rest_stays(host, hopper, own_map):
    layout = cv2.circle(own_map.copy(), (450, 400), 60, int(own_map[520, 450]), -1)
    result = host.run("draw", person=hopper, layout=layout).image
    assert pixels(hopper)[355:385, 430:470, 2].mean() > 120
    assert result[355:385, 430:470, 2].mean() < 70
    assert not changed(pixels(hopper), result)[:, :300].any()


@pytest.mark.parametrize("thing", [Label.BAG, Label.ACCESSORIES])
def test_a_thing_that_the_photo_lacks_is_left_out_and_leaves_no_blot(host, hopper, own_map, thing):
    on_jacket, in_the_air = np.s_[500:570, 60:130], np.s_[300:360, 440:500]
    layout = own_map.copy()
    layout[on_jacket] = layout[in_the_air] = thing
    result = host.run("draw", person=hopper, layout=layout)
    assert np.abs(result.image.astype(int) - pixels(hopper))[on_jacket].mean() < 8
    assert not changed(pixels(hopper), result.image)[in_the_air].any()
    assert any("left out" in warning for warning in result.warnings)


def test_a_drawing_elsewhere_moves_her_there(host, hopper, own_map):
    layout = cv2.warpAffine(
        own_map, np.float32([[0.6, 0, 20], [0, 0.6, 240]]), (512, 600), flags=cv2.INTER_NEAREST
    )
    was, now = head(host, hopper), head(host, host.run("draw", person=hopper, layout=layout).image)
    assert (now["x"], now["y"]) == pytest.approx(
        (0.6 * was["x"] + 20, 0.6 * was["y"] + 240), abs=15
    )


def test_a_drawn_face_of_another_shape_does_not_stretch_hers(host, hopper, own_map):
    small = np.float32([[0.6, 0, 20], [0, 0.6, 240]])
    layout = cv2.warpAffine(own_map, small, (512, 600), flags=cv2.INTER_NEAREST)
    face = layout == Label.FACE
    (y, x), radius = np.argwhere(face).mean(axis=0), np.sqrt(face.sum() / np.pi)
    wide = cv2.ellipse(0 * layout, ((x, y), (2.7 * radius, 2 * radius / 1.35), 0), 1, -1) > 0
    result = host.run("draw", person=hopper, layout=np.where(wide, Label.FACE, layout * ~face))
    found = read_indices(host.run("labels", photo=result.image).image, colours=COLOURS)
    was, now = (np.divide(*np.argwhere(m == Label.FACE).std(axis=0)) for m in (own_map, found))
    assert now == pytest.approx(was, rel=0.12)


def test_drawing_skin_over_the_chest_leaves_it_covered(host, astronaut):
    layout = read_indices(host.run("labels", photo=astronaut).image, colours=COLOURS)
    layout[300:][layout[300:] > 0] = Label.SKIN
    chest = host.run("draw", person=astronaut, layout=layout).image[345:385, 130:250].astype(int)
    assert np.abs(chest - pixels(astronaut)[345:385, 130:250]).mean() < 25


def test_a_painted_map_reads_as_its_indices(own_map):
    painted = COLOURS[own_map]
    soft = cv2.GaussianBlur(painted, (0, 0), 2)
    as_jpeg = io.BytesIO()
    Image.fromarray(painted).save(as_jpeg, "JPEG", quality=85)
    clear = np.dstack([painted, (own_map > 0) * np.uint8(255)])
    on_white = np.where(own_map[..., None] > 0, painted, np.uint8(255))
    on_white = np.pad(on_white, ((0, 0), (400, 400), (0, 0)), constant_values=255)
    for variant in (
        soft,
        Image.open(as_jpeg),
        Image.fromarray(painted).quantize(16),
        clear,
        np.dstack([own_map] * 3),
    ):
        read = read_indices(variant, colours=COLOURS)
        assert (read == own_map).mean() > 0.98
        assert set(np.unique(read)) <= set(np.unique(own_map))
    assert (read_indices(on_white, colours=COLOURS)[:, 400:-400] == own_map).mean() > 0.98


@pytest.mark.parametrize(("fill", "message"), [(0, "must draw a person"), (40, "labels up to 40")])
def test_a_bad_drawing_is_refused(host, hopper, fill, message):
    with pytest.raises(InputError, match=message):
        host.run("draw", person=hopper, layout=np.full((600, 512), fill, np.uint8))


def test_the_same_renderer_replaces_a_garment(host, astronaut, hopper, dressed):
    result = host.run("transfer", source=astronaut, target=hopper, use={"synthesise": "mcrn"})
    assert result.plugins["synthesise"] == "mcrn"
    assert 0 < np.abs(result.image.astype(int) - dressed.image).mean() < 5


def test_hair_that_the_frame_cut_off_is_rounded_over(host, astronaut):
    cropped = pixels(astronaut)[45:]
    own = host.run("analyze", photo=cropped).details["people"][0]["joints"]
    result = host.run("repose", person=cropped, pose=openpose(own, shift=(0, 90)))
    (person,) = (layer for layer in result.layers if layer.name == "Person")
    widths = (person.pixels[..., 3] > 127).sum(axis=1)
    top, cut = np.flatnonzero(widths)[0], 92 - person.offset[1]
    assert cut - top > 8
    assert widths[top + 1] < 0.6 * widths[cut]
