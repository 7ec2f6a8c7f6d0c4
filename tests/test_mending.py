"""Labels that the parser gets wrong, and those that it cannot see, on mannequins."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.mannequins import FOREARMS, HANDS, dressed, mannequin
from wearwhere.core.imaging import Photo, grown, touching
from wearwhere.hooks.labels import ALL_SKIN, LIMB_OF_PART, Label, Limb, Part, among
from wearwhere.hooks.mending import mended
from wearwhere.plugins.appearance_transfer.trinkets import with_shaded_legs
from wearwhere.plugins.perception.own_colours import weigh_by_colour


@pytest.mark.parametrize("plugin", ["nearest-worn", "beneath-net"])
def test_a_neckline_and_a_hem_go_on_behind_what_hides_them(host, plugin):
    context = host.context({"complete_labels": plugin})
    figure = mannequin(context)
    truth = cv2.fillConvexPoly(
        figure.labels.copy(), np.int32([(178, 118), (222, 118), (200, 165)]), int(Label.SKIN)
    )
    hidden = np.zeros(truth.shape, bool)
    hidden[118:175, 200:230] = hidden[225:280, 175:200] = True
    covered = replace(figure, labels=np.where(hidden, np.uint8(Label.BAG), truth))
    completed = context.call("complete_labels", figure=covered, hidden=hidden).index
    assert np.array_equal(completed[~hidden], truth[~hidden])
    for label in (Label.SKIN, Label.TOP, Label.BOTTOM):
        assert (completed[hidden & (truth == label)] == label).mean() > 0.75


def test_a_top_in_the_midst_of_a_dress_is_its_print_and_one_over_it_is_not(host):
    figure = mannequin(host.context(), legs=Label.LEGS)
    layered = figure.labels.copy()
    layered[245:400, 145:255] = Label.DRESS
    printed = np.where(layered == Label.TOP, np.uint8(Label.DRESS), layered)
    printed[300:340, 180:220] = Label.TOP
    assert not (mended(replace(figure, labels=printed)).labels == Label.TOP).any()
    assert (mended(replace(figure, labels=layered)).labels[150:230, 185:215] == Label.TOP).all()


def test_trousers_on_the_arms_are_a_denim_jacket(host):
    figure = mannequin(host.context())
    denim = np.where(figure.labels == Label.TOP, np.uint8(Label.BOTTOM), figure.labels)
    labels = mended(replace(figure, labels=denim)).labels
    assert (labels[among(figure.parts, (Part.CHEST, *FOREARMS))] == Label.TOP).all()
    assert (labels[figure.labels == Label.BOTTOM] == Label.BOTTOM).all()


def test_fingers_taken_for_a_leg_are_hand(host):
    figure = mannequin(host.context())
    hands = among(figure.parts, HANDS)
    tips = hands & (np.indices(hands.shape)[0] > np.nonzero(hands)[0].max() - 12)
    mistaken = replace(figure, labels=np.where(tips, np.uint8(Label.LEGS), figure.labels))
    assert (mended(mistaken).labels[tips] == Label.HANDS).mean() > 0.95


@pytest.mark.parametrize(
    ("colour", "label"), [((130, 85, 60), Label.LEGS), ((40, 60, 140), Label.SKIRT)]
)
def test_the_shaded_side_of_a_bare_leg_is_not_cloth(host, colour, label):
    figure = mannequin(host.context(), legs=Label.LEGS)
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    pixels[labels == Label.LEGS] = (225, 175, 150)
    labels[255:330, 145:255], pixels[255:330, 145:255] = Label.SKIRT, (40, 60, 140)
    side = np.zeros(labels.shape, bool)
    side[330:370, :230] = LIMB_OF_PART[figure.parts[330:370, :230]] == Limb.LEFT_LEG
    labels[side], pixels[side] = Label.SKIRT, colour
    found = with_shaded_legs(replace(figure, photo=Photo(pixels), labels=labels)).labels
    assert (found[side] == label).mean() > 0.9
    assert (found[260:325, 145:255] == Label.SKIRT).all()


@pytest.mark.parametrize("seed", range(4))
def test_a_bared_arm_joins_its_hand(host, seed):
    context, random = host.context(), np.random.default_rng(seed)
    source, target = mannequin(context, random), mannequin(context, random)
    bare = np.where(among(source.parts, FOREARMS), np.uint8(Label.SKIN), source.labels)
    skin = grown(among(dressed(context, replace(source, labels=bare), target), ALL_SKIN), -3)
    joined = touching(skin, grown(among(target.parts, FOREARMS), -6))
    assert joined[skin & (target.labels == Label.HANDS)].mean() > 0.7


def test_a_doubtful_pixel_goes_to_the_label_that_has_its_colour():
    pixels = np.full((80, 60, 3), (200, 30, 30), np.uint8)
    pixels[:, 30:] = 20, 40, 160
    labels = np.full((80, 60, 16), 1e-4, np.float32)
    labels[:, :20, Label.SKIRT - 1] = labels[:, 40:, Label.BAG - 1] = 1
    labels[:, 20:40, [Label.SKIRT - 1, Label.BAG - 1]] = 0.3, 0.7
    weigh_by_colour(np.ones((80, 60), np.float32), labels, pixels)
    chosen = labels.argmax(axis=2)[1:-1] + 1
    assert (chosen[:, :28] == Label.SKIRT).all()
    assert (chosen[:, 32:] == Label.BAG).all()
