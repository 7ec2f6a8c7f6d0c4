"""What `repose` makes up when someone turns round, or the frame widens. On mannequins."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.mannequins import COLUMNS, ROWS, mannequin, wearing
from wearwhere.core.imaging import Photo, between, grown
from wearwhere.hooks.labels import SHIN_PARTS, Label, Part, among
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joints
from wearwhere.plugins.person_insertion.posing import pose_person
from wearwhere.plugins.person_insertion.rendering import render

BROWN, WHITE = (120, 80, 50), (255, 255, 255)


def reposed(context, source, fit):
    """The person's pixels and layout, on a canvas as large as the mannequin's."""
    canvas = Photo(np.zeros((600, 400, 3), np.uint8))
    posed = pose_person(context, source, fit, canvas)
    person, layout = render(context, posed, 0)
    return person.window.carry(person.pixels, canvas.window), posed.target.window.carry(
        layout, canvas.window
    )


def cropped(figure, rows):
    shown = np.zeros(600, bool)
    shown[rows] = True
    shown = shown[:, None]
    return replace(
        figure,
        labels=figure.labels * shown,
        parts=figure.parts * shown,
        others=~shown & (ROWS >= 0),
    )


def turned(context, figure):
    fit = figure.fit
    world = (fit.keypoints - fit.joints[0]) * (-1, 1, -1)
    joints = Joints(fit.camera.project(world + fit.joints[0]), world, np.ones(len(world)))
    return context.call(
        "pose_body", body=context.call("body_model"), shape=fit.shape, joints=joints
    )


def with_hair(figure):
    return wearing(figure, grown(figure.labels == Label.FACE, 4) & (ROWS < 68), Label.HAIR, BROWN)


def test_made_up_trousers_hang_straight_to_the_shoes(host):
    figure = mannequin(host.context())
    layout = reposed(host.context(), cropped(figure, np.s_[:330]), figure.fit)[1]
    knees, ankles = ((layout[row] == Label.BOTTOM).sum() / figure.metre / 2 for row in (385, 475))
    assert 0.085 < ankles < knees < 0.15
    assert cv2.connectedComponents((layout == Label.SHOES).view(np.uint8))[0] == 3
    assert Label.LEGS not in layout


def test_a_skirt_that_the_frame_cut_off_ends_in_one_level_hem(host):
    figure = mannequin(host.context(), legs=Label.LEGS)
    skirt = between(among(figure.labels, (Label.LEGS, Label.BOTTOM))) & (ROWS < 400)
    source = cropped(wearing(figure, skirt, Label.SKIRT), np.s_[:330])
    layout = reposed(host.context(), source, figure.fit)[1]
    hem = np.where(layout == Label.SKIRT, ROWS, 0).max(axis=0)[160:240]
    assert np.ptp(hem) < 8
    assert hem.min() > 370
    assert (layout[among(figure.parts, SHIN_PARTS) & (ROWS > 410)] == Label.LEGS).mean() > 0.9


def test_a_hem_that_shows_is_not_let_down(host):
    figure = mannequin(host.context(), legs=Label.LEGS)
    skirt = between(among(figure.labels, (Label.LEGS, Label.BOTTOM))) & (ROWS < 330)
    source = cropped(wearing(figure, skirt, Label.SKIRT), np.s_[:360])
    layout = reposed(host.context(), source, figure.fit)[1]
    assert ROWS[layout == Label.SKIRT].max() == pytest.approx(330, abs=8)


def test_the_back_of_a_head_has_their_hair_combed_downward(host):
    source = with_hair(mannequin(host.context()))
    pixels, layout = reposed(host.context(), source, turned(host.context(), source))
    back = np.s_[76:92, 190:210]
    assert Label.FACE not in layout
    assert (layout[back] == Label.HAIR).all()
    assert pixels[back].mean(axis=(0, 1)) == pytest.approx(BROWN, abs=25)
    down, across = (np.abs(np.diff(pixels[back].astype(int), axis=n)).mean() for n in (0, 1))
    assert across > 1.5 * down


def test_a_head_that_the_photo_lacks_is_whole_and_has_no_face(host):
    figure = mannequin(host.context())
    layout = reposed(host.context(), cropped(figure, np.s_[118:]), figure.fit)[1]
    assert Label.FACE not in layout
    assert (layout[figure.parts == Part.HEAD] > 0).mean() > 0.9


def test_an_open_coat_is_closed_behind(host):
    figure = with_hair(mannequin(host.context()))
    coat = (
        among(figure.labels, (Label.TOP, Label.BOTTOM)) & (ROWS < 330) & (abs(COLUMNS - 200) > 18)
    )
    source = wearing(figure, coat, Label.OUTER)
    layout = reposed(host.context(), source, turned(host.context(), source))[1]
    assert (layout[150:320, 190:210] == Label.OUTER).all()


@pytest.mark.parametrize("all_over", [False, True])
def test_a_back_has_the_fronts_pattern_but_not_its_print(host, all_over):
    figure = with_hair(mannequin(host.context()))
    dots = (ROWS % 20 < 7) & (COLUMNS % 20 < 7)
    badge = np.hypot(ROWS - 175, COLUMNS - 218) < 9
    marks = (dots if all_over else badge) & (figure.labels == Label.TOP)
    source = wearing(figure, marks, Label.TOP, WHITE)
    pixels = reposed(host.context(), source, turned(host.context(), source))[0]
    unlike = np.abs(pixels[150:240, 170:230].astype(int) - LABEL_COLOURS[Label.TOP]).mean(axis=2)
    assert ((unlike > 70).mean() > 0.05) if all_over else not (unlike > 70).any()
