"""What `repose` does to the wall behind someone, and to the border around them."""

import cv2
import numpy as np
import pytest

from tests.helpers import changed, openpose, pixels
from wearwhere.core.imaging import Photo, grown, read_indices
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.plugins.person_insertion.border import picture_in

WALL, STEP = 225, 190


def joints_of(host, photo):
    return host.run("analyze", photo=photo).details["people"][0]["joints"]


def before_a_wall(host, astronaut, depth, shift=0):
    """Her picture, and her mask. Her shadow falls to the left, and the lamp is on the right."""
    mask = read_indices(host.run("labels", photo=astronaut).image, colours=LABEL_COLOURS[:13]) > 0
    matrix = np.float32([[0.6, 0, 200 + shift], [0, 0.6, 93]])
    person, body = (
        cv2.warpAffine(each, matrix, (800, 400))
        for each in (pixels(astronaut), mask.astype(np.float32))
    )
    shadow = cv2.GaussianBlur(np.roll(body, -50, axis=1), (0, 0), 14)
    wall = (WALL + np.linspace(-12, 12, 800)) * (1 - depth * shadow)
    picture = person * body[..., None] + (wall * (1 - body))[..., None]
    return picture.round().astype(np.uint8), body > 0


def test_a_shadow_on_a_plain_wall_follows_them(host, astronaut):
    photo, old = before_a_wall(host, astronaut, 0.25)
    truth, new = before_a_wall(host, astronaut, 0.25, STEP)
    result = host.run(
        "repose", person=photo, pose=openpose(joints_of(host, photo), shift=(STEP, 0))
    )
    misses = np.abs(result.image.astype(int) - truth).mean(axis=2)
    wall = ~grown(new, 15)
    was, now = (wall & np.roll(mask, -50, axis=1) & ~mask for mask in (old, new))
    assert np.abs(photo.astype(int) - truth)[was].mean() > 30
    assert misses[was].mean() < 6
    assert misses[now].mean() < 12


def test_a_lamps_falloff_is_not_taken_for_a_shadow(host, astronaut):
    photo, old = before_a_wall(host, astronaut, 0)
    result = host.run(
        "repose", person=photo, pose=openpose(joints_of(host, photo), shift=(STEP, 0))
    )
    new = before_a_wall(host, astronaut, 0, STEP)[1]
    assert not changed(photo, result.image)[~grown(old | new, 90)].any()
    assert {layer.name for layer in result.layers} == {"Background", "Person"}


@pytest.mark.parametrize("who", [None, (340, 480)])
def test_they_stay_inside_a_prints_border(host, hopper, who):
    framed = np.pad(pixels(hopper), ((40, 40), (70, 70), (0, 0)), constant_values=250)
    pose = openpose(joints_of(host, framed), shift=(60, 50))
    result = host.run("repose", person=framed, pose=pose, who=who)
    touched = changed(framed, result.image)
    assert touched[40:-40, 70:-70].sum() == touched.sum() > 50_000
    x, y, _, height = result.details["person"]["box"]
    assert (x >= 70, y + height) == (True, pytest.approx(640, abs=2))


@pytest.mark.parametrize("seed", range(8))
def test_faint_padding_is_found_through_compression(seed):
    random = np.random.default_rng(seed)
    width, pad, grey = random.integers((200, 20, 200), (900, 90, 240))
    picture = np.full((400, width, 3), grey + 7, np.uint8)
    picture[60:, width // 3 : width // 2] = 40
    padded = np.pad(picture, ((0, 0), (pad, pad), (0, 0)), constant_values=grey)
    saved = cv2.imdecode(cv2.imencode(".jpg", padded)[1], cv2.IMREAD_COLOR)
    assert picture_in(Photo(saved)).box == pytest.approx((pad, 0, width, 400), abs=1)
    assert picture_in(Photo(picture)).box == (0, 0, width, 400)


def test_a_cord_goes_with_them_and_a_stand_beside_them_stays(host, astronaut):
    photo, old = before_a_wall(host, astronaut, 0)
    edge = int(np.flatnonzero(old[330])[0])
    cord = (
        cv2.line(np.zeros_like(photo), (edge + 5, 330), (edge - 45, 345), (1, 1, 1), 2)[..., 0] > 0
    )
    photo[cord], photo[100:, 90:93] = 60, 60
    pose = openpose(joints_of(host, photo), shift=(STEP, 0))
    result = host.run("repose", person=photo, pose=pose).image
    assert result[cord].min() > WALL - 30
    assert not changed(photo, result)[:, 80:100].any()


def test_someone_who_stands_further_off_stays_behind(host, data):
    person, pose = (data / f"street/photos/{number}.jpg" for number in ("1613", "1948"))
    layers = host.run("repose", person=person, pose=pose).layers
    (own,) = (layer for layer in layers if layer.name == "Person")
    assert own.alpha.sum() > 0.98 * own.pixels[..., 3].sum()
