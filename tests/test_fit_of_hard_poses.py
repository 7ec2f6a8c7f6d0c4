"""Bodies that are partly hidden, and limbs far from hanging."""

from dataclasses import replace

import numpy as np
import pytest

from tests.mannequins import COLUMNS, ROWS, mannequin, refitted, relabelled
from wearwhere.core.imaging import read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.confidence import BAD_FIT, fit_score
from wearwhere.hooks.people import Joint

TRUNK = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.LEFT_HIP, Joint.RIGHT_HIP]
ARM = [Joint.LEFT_ELBOW, Joint.LEFT_WRIST]
IN_FRONT = {
    "a table": ROWS > 215,
    "a head and shoulders": (np.hypot(ROWS - 215, COLUMNS - 215) < 40) | (ROWS > 250),
    "a neighbour at the side": (COLUMNS > 205) & (ROWS > 150),
}


@pytest.mark.parametrize("thing", IN_FRONT)
def test_a_body_goes_on_behind_what_hides_it(host, thing):
    context = host.context()
    figure = mannequin(context)
    fitted = refitted(context, relabelled(figure, IN_FRONT[thing], 0), {})
    assert np.abs(fitted - figure.project(figure.fit.keypoints))[TRUNK].max() < 6


def test_a_table_is_no_fault_of_the_fit_but_a_miss_is(host):
    figure = mannequin(host.context())
    assert fit_score(relabelled(figure, IN_FRONT["a table"], 0)) > 0.8
    assert fit_score(replace(figure, labels=np.roll(figure.labels, 40, axis=1))) < BAD_FIT


def test_a_hand_beside_a_face_is_not_a_smaller_face(host, data):
    photo = read_photo(data / "street/photos/0607.jpg")
    assert choose(host.context(), photo, None).box[3] > 0.8 * photo.box[3]


def test_an_arm_raised_over_the_head_is_followed(host, data):
    person = choose(host.context(), read_photo(data / "street/photos/1847.jpg"), None)
    fit = person.fit
    misses = (fit.camera.project(fit.keypoints) - person.joints.points)[ARM]
    assert np.abs(misses).max() < 0.08 * fit.pixels_per_metre


def test_an_upper_arm_that_the_detector_folded_away_hangs(host, data):
    fit = choose(host.context(), read_photo(data / "street/photos/0243.jpg"), None).fit
    assert fit.keypoints[Joint.LEFT_WRIST, 1] > fit.keypoints[Joint.LEFT_SHOULDER, 1] + 0.35
