"""What hands, cuffs and trousers keep in a new pose, on mannequins."""

import cv2
import numpy as np
import pytest

from tests.mannequins import COLUMNS, ROWS, mannequin, wearing
from wearwhere.core.imaging import grown, points_of
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import Label
from wearwhere.hooks.people import Joint
from wearwhere.plugins.person_insertion.posing import pose_person

LEFT = COLUMNS > 200
REACHING = {Joint.LEFT_ELBOW: (0.33, 0.2), Joint.LEFT_WRIST: (0.48, 0.38)}


def reposed(context, source, moves=REACHING):
    """The posed person, and their layout on the photo."""
    posed = pose_person(context, source, mannequin(context, moves=moves).fit, source.photo)
    return posed, posed.target.window.carry(posed.layout, source.window)


def with_left_hand(figure, degrees=0, length=0.05):
    """An oval for a hand, turned from the forearm's line."""
    elbow, wrist = figure.project(figure.fit.keypoints[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST]])
    angle = np.degrees(np.arctan2(*(wrist - elbow)[::-1])) + degrees
    way = np.array([np.cos(np.radians(angle)), np.sin(np.radians(angle))])
    box = tuple(wrist + 0.8 * length * figure.metre * way), (2 * length * figure.metre, 20), angle
    oval = cv2.ellipse(np.zeros_like(figure.labels), box, 1, -1) > 0
    handless = wearing(figure, (figure.labels == Label.HANDS) & LEFT, Label.BACKGROUND)
    return wearing(handless, oval, Label.HANDS)


def test_a_fist_sprouts_no_fingers(host):
    source = with_left_hand(mannequin(host.context()))
    was, now = (
        ((labels == Label.HANDS) & LEFT).sum()
        for labels in (source.labels, reposed(host.context(), source)[1])
    )
    assert now == pytest.approx(was, rel=0.15)


@pytest.mark.parametrize("degrees", [-45, 45])
def test_a_bent_wrist_is_straightened(host, degrees):
    source = with_left_hand(mannequin(host.context()), degrees, 0.08)
    posed, layout = reposed(host.context(), source)
    fit = posed.target.fit
    elbow, wrist = fit.camera.project(fit.keypoints[[Joint.LEFT_ELBOW, Joint.LEFT_WRIST]])
    axis = np.linalg.eigh(np.cov(points_of((layout == Label.HANDS) & LEFT).T))[1][:, -1]
    assert abs(axis @ (wrist - elbow)) / np.hypot(*(wrist - elbow)) > np.cos(np.radians(28))


def test_the_cuff_comes_along_up_to_the_hand(host):
    posed, _ = reposed(host.context(), mannequin(host.context()))
    (arm,) = (piece for piece in posed.warp.pieces if piece.section == Section.LEFT_FOREARM)
    cuff = grown(arm.labels == Label.HANDS, 4) & (arm.labels == Label.TOP)
    assert arm.shown[cuff].mean() > 0.9


def test_trousers_keep_their_flare(host):
    figure = mannequin(host.context(), stride=0.1)
    shins = (figure.labels == Label.BOTTOM) & (ROWS > 440)
    source = wearing(figure, grown(shins, 11) & (figure.labels == 0) & (ROWS < 480), Label.BOTTOM)
    moves = {Joint.LEFT_KNEE: (0.22, 0.9), Joint.LEFT_ANKLE: (0.33, 1.3)}
    layout = reposed(host.context(), source, moves)[1]
    was, now = ((x[445:470] == Label.BOTTOM).sum() for x in (source.labels, layout))
    assert now > 0.8 * was
