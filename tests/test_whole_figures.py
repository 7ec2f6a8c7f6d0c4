"""Full-length cases, on mannequins: the demo's portraits have no legs."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from wearwhere.core.imaging import Photo, grown
from wearwhere.hooks.figures import Figure, Section
from wearwhere.hooks.labels import GARMENTS, LIMB_OF_PART, Label, Limb, Part, among
from wearwhere.hooks.mending import mended
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joints

OUTFIT = GARMENTS | {Label.SHOES}
FEET = (Part.LEFT_FOOT, Part.RIGHT_FOOT, Part.LEFT_TOES, Part.RIGHT_TOES)
FOREARMS, HANDS = (Part.LEFT_FOREARM, Part.RIGHT_FOREARM), range(Part.LEFT_HAND, max(Part) + 1)
# The left one of each pair of joints from the eyes to the ankles, in metres from the neck.
STANDING = [(0.03, -0.2), (0.07, -0.18), (0.17, 0), (0.25, 0.26), (0.3, 0.5), (0.1, 0.5)]
STANDING += [(0.14, 0.9), (0.17, 1.3)]


def mannequin(context, random=None, legs=Label.BOTTOM):
    """In a long-sleeved top. With `random`, their limbs are somewhere else."""
    points = np.array([(0, -0.17), *((s * x, y) for x, y in STANDING for s in (1, -1))])
    if random:
        points[[7, 8, 9, 10, 13, 14, 15, 16]] += random.uniform(-0.05, 0.05, (8, 2))
    points = np.vstack([280 * points + (200, 130), np.zeros((6, 2))])
    body, photo = context.call("body_model"), Photo(np.zeros((600, 400, 3), np.uint8))
    joints = Joints(points, np.zeros((23, 3)), (np.arange(23) < 17).astype(float))
    fit = context.call("pose_body", body=body, shape=np.zeros(len(body.shapes)), joints=joints)
    raster = context.call("rasterise", fit=fit, window=photo.window)
    worn = np.where(LIMB_OF_PART >= Limb.LEFT_LEG, legs, Label.TOP).astype(np.uint8)
    worn[[0, Part.PELVIS, Part.NECK, Part.HEAD]] = 0, Label.BOTTOM, Label.SKIN, Label.FACE
    worn[list(FEET)], worn[list(HANDS)] = Label.SHOES, Label.HANDS
    labels = worn[raster.parts]
    return Figure(Photo(LABEL_COLOURS[labels]), fit, raster, labels, raster.parts, labels > 99)


def dressed(context, source, target):
    pair = {"source": source, "target": target}
    match = context.call("correspondence", **pair)
    warp = context.call("warp_garments", **pair, correspondence=match, moved=OUTFIT)
    return context.call("warp_layout", **pair, warp=warp, moved=OUTFIT, cut="source").index


@pytest.mark.parametrize("legs", [Label.BOTTOM, Label.LEGS])
@pytest.mark.parametrize("seed", range(4))
def test_shoes_stand_on_the_ground_and_on_the_ends_of_the_legs(host, seed, legs):
    context, random = host.context(), np.random.default_rng(seed)
    source, target = mannequin(context, random, legs), mannequin(context, random)
    layout = dressed(context, source, target)
    assert cv2.connectedComponents((layout > 0).view("u1"))[0] == 2
    for side in (np.s_[:, :200], np.s_[:, 200:]):
        was, now = (np.nonzero(x[side] == Label.SHOES)[0].max() for x in (target.labels, layout))
        assert abs(was - now) <= 4


def test_a_coat_that_the_source_carries_stays_behind(host):
    context = host.context()
    source = mannequin(context)
    carrying = source.labels.copy()
    carrying[290:470, 240:330][carrying[290:470, 240:330] == 0] = Label.OUTER
    layout = dressed(context, replace(source, labels=carrying), mannequin(context))
    assert not layout[350:470, 290:].any()


def test_a_dress_with_two_legs_is_a_jumpsuit_and_one_that_spans_them_is_not(host):
    jumpsuit = mannequin(host.context(), legs=Label.DRESS)
    assert not (mended(jumpsuit).labels[330:] == Label.DRESS).any()
    spanned = jumpsuit.labels.copy()
    spanned[290:480, 150:250] = Label.DRESS
    assert (mended(replace(jumpsuit, labels=spanned)).labels[290:480, 150:250] == Label.DRESS).all()


def test_a_forearm_taken_for_a_hand_can_wear_a_sleeve(host):
    figure = mannequin(host.context())
    forearms, hands = among(figure.parts, FOREARMS), among(figure.parts, HANDS)
    mistaken = np.where(forearms, np.uint8(Label.HANDS), figure.labels)
    labels = mended(replace(figure, labels=mistaken)).labels
    assert (labels[forearms & ~grown(hands, 0.08 * figure.metre)] == Label.SKIN).all()
    assert (labels[hands] == Label.HANDS).all()


@pytest.mark.parametrize(("words", "mirrored"), [("", True), ("AB", False)])
def test_a_sleeve_stands_in_for_a_hidden_one_mirrored_unless_it_has_lettering(
    host, words, mirrored
):
    context = host.context()
    whole = mannequin(context)
    pixels = whole.photo.pixels.copy()
    y, x = np.argwhere(whole.parts == Part.LEFT_UPPER_ARM).mean(axis=0).astype(int).tolist()
    for row, letter in enumerate(words):
        cv2.putText(pixels, letter, (x - 6, y + 16 * row), 0, 0.5, (255, 255, 255), 2)
    hidden = np.where(
        LIMB_OF_PART[whole.parts] == Limb.RIGHT_ARM, np.uint8(Label.BAG), whole.labels
    )
    pair = {"source": replace(whole, photo=Photo(pixels), labels=hidden), "target": whole}
    match = context.call("correspondence", **pair)
    warp = context.call("warp_garments", **pair, correspondence=match, moved=OUTFIT)
    (sleeve,) = (piece for piece in warp.pieces if piece.section == Section.RIGHT_UPPER_ARM)
    assert sleeve.shown.sum() > 500
    assert (np.gradient(sleeve.field[..., 0], axis=1)[sleeve.shown].mean() < 0) == mirrored
