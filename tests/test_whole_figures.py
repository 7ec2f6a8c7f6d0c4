"""Full-length cases, on mannequins: the demo's portraits have no legs."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.mannequins import FEET, FOREARMS, HANDS, OUTFIT, dressed, mannequin, painted, warped
from wearwhere.core.imaging import Photo, grown, touching
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import ALL_SKIN, LIMB_OF_PART, Label, Limb, Part, among
from wearwhere.hooks.mending import mended
from wearwhere.hooks.mending.clothes import with_doubtful_bags
from wearwhere.plugins.appearance_transfer.straps import with_straps
from wearwhere.plugins.appearance_transfer.trinkets import with_trimmings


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
    warp = warped(context, replace(whole, photo=Photo(pixels), labels=hidden), whole)
    (sleeve,) = (piece for piece in warp.pieces if piece.section == Section.RIGHT_UPPER_ARM)
    assert sleeve.shown.sum() > 500
    assert (np.gradient(sleeve.field[..., 0], axis=1)[sleeve.shown].mean() < 0) == mirrored


def test_a_hem_keeps_the_photographed_edge_that_its_labels_miss(host):
    context = host.context()
    figure = mannequin(context, legs=Label.LEGS)
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    labels[270:400, 120:280], pixels[pixels.max(axis=2) == 0] = Label.SKIRT, 220
    scallops = 400 + 2.5 * np.sin(np.arange(120, 280) * np.pi / 6)
    pixels[270:404, 120:280][np.arange(270, 404)[:, None] < scallops] = (20, 30, 90)
    source = replace(figure, photo=Photo(pixels), labels=labels)
    hem = painted(context, source, figure).alpha[380:420, 188:212].sum(axis=0) / 255
    assert np.ptp(hem) > 3


def test_a_cuff_meets_the_hand_though_the_fit_misplaces_the_wrist(host):
    context = host.context()
    target = mannequin(context)
    hands = target.labels == Label.HANDS
    longer = grown(hands, 0.045 * target.metre) & among(target.parts, FOREARMS)
    source = replace(target, labels=np.where(longer, np.uint8(Label.HANDS), target.labels))
    assert (dressed(context, source, target)[longer] == Label.TOP).mean() > 0.8


def test_a_scrap_of_bag_is_left_behind_and_a_badge_goes_along(host):
    context = host.context()
    figure = mannequin(context)
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    labels[215:260, 170:200], pixels[215:260, 170:200] = Label.BAG, (90, 60, 30)
    pixels[205:215, 180:190], pixels[160:172, 205:217] = (0, 255, 0), (255, 255, 255)
    result = painted(context, replace(figure, photo=Photo(pixels), labels=labels), figure).pixels
    assert result[195:225, 170:200, 1].max() < 90
    assert (result[150:180, 195:225].min(axis=2) > 200).sum() > 80


@pytest.mark.parametrize("plugin", ["narrows", "shoe-net"])
def test_shoes_that_touch_are_parted_where_they_narrow(host, plugin):
    context = host.context({"part_feet": plugin})
    figure = mannequin(context)
    labels = figure.labels * ~among(figure.parts, FEET)
    labels[490:530, 140:215], labels[490:530, 221:262] = Label.SHOES, Label.SHOES
    labels[506:512, 215:221] = Label.SHOES
    warp = warped(context, replace(figure, labels=labels), figure)
    for piece in warp.pieces:
        if piece.section in (Section.LEFT_FOOT, Section.RIGHT_FOOT):
            read = piece.field[..., 0][piece.labels == Label.SHOES]
            assert read.max() < 222 or read.min() > 214


def test_new_skin_runs_into_the_wearers_own_without_a_step(host):
    context = host.context()
    source = mannequin(context, legs=Label.LEGS)
    labels, pixels = source.labels.copy(), source.photo.pixels.copy()
    pixels[among(labels, (Label.LEGS, Label.SKIN, Label.FACE, Label.HANDS))] = (225, 175, 150)
    shorts = (labels == Label.LEGS) & (np.indices(labels.shape)[0] < 420)
    own = np.where((labels == Label.LEGS)[..., None], np.uint8([150, 110, 90]), pixels)
    labels[shorts], own[shorts] = Label.BOTTOM, (0, 0, 200)
    target = replace(source, photo=Photo(own), labels=labels)
    result = painted(context, replace(source, photo=Photo(pixels)), target).pixels.astype(int)
    x = 200 + round(np.flatnonzero(source.labels[420, 200:]).mean())
    assert np.abs(np.diff(result[400:440, x - 3 : x + 3].mean(axis=1), 1, 0)).max() < 10
    assert result[412, x, 0] < (150 + 225) / 2  # nearer the shin than the face


def test_lettering_in_a_bags_colour_stays_and_its_strap_goes(host):
    context = host.context()
    figure = mannequin(context)
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    labels[235:285, 160:215], pixels[235:285, 160:215] = Label.BAG, 255
    pixels[140:235, 176:180] = 255
    cv2.putText(pixels, "BE", (196, 234), 0, 0.9, (255, 255, 255), 3)
    result = painted(context, replace(figure, photo=Photo(pixels), labels=labels), figure).pixels
    white = result.min(axis=2) > 200
    assert not white[145:205, 168:188].any()
    assert white[208:230, 216:240].sum() > 60


def test_a_jacket_on_neither_shoulder_is_carried(host):
    figure = mannequin(host.context())
    carrying = figure.labels.copy()
    carrying[220:380, 262:320] = Label.OUTER
    assert (mended(replace(figure, labels=carrying)).labels[220:380, 262:320] == Label.BAG).all()
    wearing = np.where(carrying == Label.TOP, np.uint8(Label.OUTER), carrying)
    assert not (mended(replace(figure, labels=wearing)).labels == Label.BAG).any()


def test_a_face_printed_on_a_shirt_is_shirt(host):
    figure = mannequin(host.context())
    labels = figure.labels.copy()
    labels[185:215, 188:212], labels[175:185, 184:216] = Label.FACE, Label.HAIR
    assert np.array_equal(mended(replace(figure, labels=labels)).labels, mended(figure).labels)


def test_what_may_be_a_bag_does_not_go_along(host):
    figure = mannequin(host.context())
    chance = np.zeros_like(figure.labels)
    hanging, lapel = np.s_[300:360, 255:300], np.s_[150:190, 180:200]
    labels = figure.labels.copy()
    labels[hanging], chance[hanging], chance[lapel] = Label.OUTER, 70, 70
    labels = with_doubtful_bags(replace(figure, labels=labels, bag_chance=chance)).labels
    assert (labels[hanging] == Label.BAG).all()
    assert (labels[lapel] == Label.TOP).all()


@pytest.mark.parametrize("strapped", [True, False])
def test_a_kept_bag_keeps_its_strap_and_is_given_none_that_it_lacks(host, strapped):
    figure = mannequin(host.context())
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    labels[245:290, 200:245], chance = Label.BAG, np.full_like(labels, 20)
    chance[labels == Label.BAG] = 250
    strap = cv2.line(np.zeros_like(labels), (215, 245), (168, 116), 1, 3) > 0
    pixels[strap & strapped] = 0
    found = with_straps(
        replace(figure, photo=Photo(pixels), labels=labels, bag_chance=chance), False
    )
    added = found.labels != labels
    assert (added & grown(strap, 2)).sum() > 250 if strapped else not added.any()
    assert (added & ~grown(strap, 3)).sum() < 30


def test_a_seam_between_two_cloths_runs_on_behind_a_bag(host):
    context = host.context()
    figure = mannequin(context)
    labels, pixels = figure.labels.copy(), figure.photo.pixels.copy()
    pixels[labels == Label.TOP] = np.where(np.nonzero(labels == Label.TOP)[1] < 200, 30, 225)[
        :, None
    ]
    labels[175:215, 175:225], pixels[175:215, 175:225] = Label.BAG, (0, 160, 0)
    result = painted(context, replace(figure, photo=Photo(pixels), labels=labels), figure).pixels
    hidden = result[180:210, 178:222].mean(axis=2)
    assert hidden[:, :16].max() < 80
    assert hidden[:, -16:].min() > 150


def test_the_layout_network_takes_a_flap_off_a_leg(host):
    context = host.context()
    source, target = mannequin(context, legs=Label.LEGS), mannequin(context)
    labels, edge = source.labels.copy(), np.flatnonzero(source.labels[430]).max()
    labels[420:440, edge - 2 : edge + 14] = Label.LEGS
    stacked, learned = (
        dressed(context.using(warp_layout=name), replace(source, labels=labels), target)
        for name in ("stacked", "layout-net")
    )
    flap = np.s_[410:450, edge + 5 :]
    assert np.count_nonzero(learned[flap]) < 0.3 * np.count_nonzero(stacked[flap])


def test_a_short_top_alone_is_lengthened_to_meet_the_trousers(host):
    context = host.context()
    target = mannequin(context)
    labels = target.labels.copy()
    hem = np.flatnonzero(labels[:, 200] == Label.TOP).max()
    labels[hem - 25 :, 160:240][labels[hem - 25 :, 160:240] == Label.TOP] = Label.BOTTOM
    source = replace(target, labels=labels)
    alone, whole = (dressed(context, source, target, moved) for moved in ({Label.TOP}, OUTFIT))
    assert abs(np.flatnonzero(alone[:, 200] == Label.TOP).max() - hem) < 8
    assert abs(np.flatnonzero(whole[:, 200] == Label.TOP).max() - (hem - 25)) < 8


def test_a_pendant_goes_with_the_top_that_it_lies_on_and_a_glove_does_not(host):
    figure = mannequin(host.context())
    labels = np.where(figure.labels == Label.HANDS, np.uint8(Label.ACCESSORIES), figure.labels)
    labels[150:170, 192:208] = Label.ACCESSORIES
    trimmed = with_trimmings(replace(figure, labels=labels)).labels
    assert (trimmed[150:170, 192:208] == Label.TOP).all()
    assert (trimmed[figure.labels == Label.HANDS] == Label.ACCESSORIES).all()


def test_a_bared_arm_reaches_fingers_that_a_long_sleeve_left_in_view(host):
    context = host.context()
    figure = mannequin(context)
    bare = np.where(among(figure.parts, FOREARMS), np.uint8(Label.SKIN), figure.labels)
    hands = figure.labels == Label.HANDS
    sleeved = figure.labels.copy()
    sleeved[hands & (np.indices(hands.shape)[0] < np.nonzero(hands)[0].max() - 8)] = Label.TOP
    source = replace(figure, labels=bare * ~hands)
    skin = among(dressed(context, source, replace(figure, labels=sleeved)), ALL_SKIN)
    assert touching(skin, among(figure.parts, FOREARMS))[sleeved == Label.HANDS].mean() > 0.9


def test_two_shoes_apart_go_on_two_feet_though_the_fit_has_lost_one(host):
    context = host.context()
    figure = mannequin(context)
    labels = figure.labels * ~among(figure.parts, FEET)
    labels[490:530, 205:235], labels[490:530, 250:280] = Label.SHOES, Label.SHOES
    for piece in warped(context, replace(figure, labels=labels), figure).pieces:
        if piece.section in (Section.LEFT_FOOT, Section.RIGHT_FOOT):
            assert 20 < np.ptp(piece.field[..., 0][piece.labels == Label.SHOES]) < 35


def test_a_long_skirt_is_not_slit_between_the_legs(host):
    context = host.context()
    figure = mannequin(context, legs=Label.LEGS)
    labels = figure.labels.copy()
    labels[270:470, 138:262] = Label.SKIRT
    layout = dressed(context, replace(figure, labels=labels), mannequin(context))
    assert (layout[300:462, 190:210] == Label.SKIRT).all()
