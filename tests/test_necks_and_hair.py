"""Where new clothes meet the face and the hair, on mannequins."""

from dataclasses import replace

import cv2
import numpy as np

from tests.mannequins import COLUMNS, ROWS, finished, mannequin, wearing
from wearwhere.core.imaging import Photo, grown
from wearwhere.hooks.labels import ALL_SKIN, Label, among
from wearwhere.hooks.people import Face

BLACK, WHITE, SKIN = (10, 10, 10), (245, 245, 245), (225, 180, 160)


def test_a_dark_collar_meets_the_chin_in_a_soft_edge(host):
    context = host.context()
    figure = mannequin(context)
    face, neck = (figure.labels == label for label in (Label.FACE, Label.SKIN))
    target = wearing(wearing(figure, face, Label.FACE, SKIN), neck, Label.SKIN, SKIN)
    source = wearing(figure, neck | (figure.labels == Label.TOP), Label.TOP, BLACK)
    hull = np.array([[185, 70], [215, 70], [212, 111], [200, 117], [188, 111]], np.float32)
    result = finished(context, source, target, face=Face(hull))
    assert np.array_equal(result[face], target.pixels[face])
    jaw = result[112:122, 190:198, 0]
    assert ((jaw > 40) & (jaw < 200)).any(axis=0).all()


def test_a_white_top_leaves_no_glow_in_the_ends_of_dark_hair(host):
    context = host.context()
    figure = mannequin(context)
    top = figure.labels == Label.TOP
    hair = (ROWS > 70) & (ROWS < 200) & (np.abs(COLUMNS - 176) < 14) & (figure.labels != Label.FACE)
    ends = hair & (ROWS > 193)
    target = wearing(wearing(figure, top, Label.TOP, WHITE), hair, Label.HAIR, (70, 50, 40))
    target = wearing(target, ends, Label.HAIR, (125, 110, 102))
    result = finished(context, wearing(figure, top, Label.TOP, BLACK), target)
    assert result[grown(ends, -2), 1].mean() < 90


def test_legs_are_not_as_white_as_a_face_in_full_sun(host):
    context = host.context()
    figure, source = mannequin(context), mannequin(context, legs=Label.LEGS)
    pixels = figure.pixels.copy()
    pixels[among(figure.labels, ALL_SKIN | {Label.FACE})] = 255, 246, 238
    result = finished(context, source, replace(figure, photo=Photo(pixels)))
    shins = grown(source.labels == Label.LEGS, -4) & (ROWS > 400)
    assert np.median(cv2.cvtColor(result, cv2.COLOR_RGB2HSV)[shins, 1]) > 35


def test_the_old_neckline_leaves_no_line_across_a_new_collar(host):
    context = host.context()
    figure = mannequin(context)
    face, top = (figure.labels == label for label in (Label.FACE, Label.TOP))
    throat = (figure.labels == Label.SKIN) | (top & (ROWS < 140) & (np.abs(COLUMNS - 200) < 9))
    hair = (ROWS > 70) & (ROWS < 170) & (np.abs(np.abs(COLUMNS - 200) - 17) < 10) & ~face
    target = wearing(wearing(figure, top, Label.TOP, BLACK), throat, Label.SKIN, (120, 80, 60))
    target = wearing(target, grown(throat, 5) & top & ~throat, Label.TOP, (120, 80, 60))  # missed
    target = wearing(target, hair, Label.HAIR, (70, 50, 40))
    result = finished(context, wearing(figure, top | throat, Label.TOP, WHITE), target)
    assert result[136:148, 198:203].min() > 150


def test_fair_ends_that_blow_clear_of_a_white_top_keep_their_light(host):
    context = host.context()
    figure = mannequin(context)
    top, face = (figure.labels == label for label in (Label.TOP, Label.FACE))
    hair = (ROWS > 70) & (ROWS < 150) & (COLUMNS > 150) & (COLUMNS < 188) & ~face
    ends = hair & grown(top, 16)
    target = wearing(wearing(figure, top, Label.TOP, WHITE), hair, Label.HAIR, (70, 50, 40))
    target = wearing(target, ends, Label.HAIR, (175, 125, 100))
    result = finished(context, wearing(figure, top, Label.TOP, BLACK), target)
    clear = grown(ends, -2) & ~grown(figure.labels > 0, 6)
    assert result[clear, 0].min() > 165
