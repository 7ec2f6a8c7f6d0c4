"""What stays must hang from something, and what goes must go whole."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.mannequins import (
    COLUMNS,
    OUTFIT,
    ROWS,
    dressed,
    finished,
    mannequin,
    relabelled,
    warped,
    wearing,
)
from wearwhere.core.imaging import grown
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.hooks.mending import mended
from wearwhere.hooks.mending.body import without_loose_locks
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.lines import with_clean_lines
from wearwhere.plugins.appearance_transfer.straps import with_straps


@pytest.fixture
def context(host):
    return host.context()


@pytest.fixture
def figure(context):
    return mannequin(context)


def box(top, bottom, left, right):
    return (top <= ROWS) & (bottom > ROWS) & (left <= COLUMNS) & (right > COLUMNS)


def carrying(figure, bag, chance):
    return replace(relabelled(figure, bag, Label.BAG), bag_chance=bag * np.uint8(chance))


@pytest.mark.parametrize(
    ("chance", "corrected", "stays"), [(160, False, False), (250, False, True), (160, True, True)]
)
def test_a_doubtful_scrap_of_bag_goes_with_the_clothes(figure, chance, corrected, stays):
    bag = box(205, 240, 182, 217)
    labels = with_straps(carrying(figure, bag, chance), corrected).labels
    assert (labels[bag] == (Label.BAG if stays else Label.TOP)).all()


def test_a_bag_below_a_hand_hangs_from_it(figure):
    rows, columns = np.nonzero((figure.labels == Label.HANDS) & (COLUMNS > 200))
    x, y = columns[rows.argmax()], rows.max()
    coated = relabelled(figure, box(y - 5, y + 60, 230, 330) & (figure.labels == 0), Label.OUTER)
    labels = with_straps(carrying(coated, box(y + 40, y + 100, x - 25, x + 25), 250), False).labels
    held = among(labels, (Label.BAG, Label.HANDS)) & (COLUMNS > 200)
    assert cv2.connectedComponents(held.view("u1"))[0] == 2


def test_a_bag_that_only_the_old_coat_held_is_left_out_with_a_warning(context, figure):
    bag = box(400, 470, 275, 350)
    coated = wearing(figure, box(345, 420, 150, 360) & (figure.labels == 0), Label.OUTER)
    result = finished(context, figure, wearing(coated, bag, Label.BAG))
    assert not (result[bag] == LABEL_COLOURS[Label.BAG]).all(axis=1).any()
    assert any("bag" in warning for warning in context.trace.warnings)


def test_a_dress_that_is_taken_for_a_coat_is_not_carried(figure):
    dress = box(190, 400, 140, 260)
    labels = mended(relabelled(figure, dress, Label.OUTER)).labels
    assert Label.BAG not in labels


def test_a_patch_of_skin_makes_no_tear_in_new_cloth(context, figure):
    patch, warp = box(170, 184, 206, 220), warped(context, figure, figure)
    layout = with_clean_lines(relabelled(figure, patch, Label.SKIN).labels, figure, OUTFIT, warp)
    assert (layout[patch] == Label.TOP).all()
    assert (layout[grown(figure.labels == Label.SKIN, -2)] == Label.SKIN).all()


def test_a_hidden_leg_wears_the_tights_that_the_other_shows(host):
    context = host.context()
    figure = mannequin(context)
    skirt = (ROWS > 255) & (ROWS < 380) & (abs(COLUMNS - 200) < 70) & (figure.labels != Label.HANDS)
    bag = (ROWS >= 380) & (COLUMNS > 205) & grown(figure.labels == Label.BOTTOM, 10)
    source = relabelled(relabelled(figure, skirt, Label.SKIRT), bag, Label.BAG)
    shin = (figure.parts == Part.LEFT_SHIN) & (ROWS > 410)
    assert (dressed(context, source, figure)[grown(shin, -3)] == Label.BOTTOM).mean() > 0.9


def test_a_leg_behind_a_real_bag_is_not_bared(host, data):
    source, target = (data / f"street/photos/{number}.jpg" for number in ("0358", "1527"))
    layers = {each.name: each for each in host.run("transfer", source=source, target=target).layers}
    assert layers["Skin"].offset[1] + len(layers["Skin"].pixels) < layers["Shoes"].offset[1] - 100


def test_hair_that_came_out_from_under_a_scarf_goes_with_it(figure):
    on_head, loose = box(55, 110, 170, 185), box(170, 200, 185, 205)
    labels = without_loose_locks(relabelled(figure, on_head | loose, Label.HAIR)).labels
    assert (labels[on_head] == Label.HAIR).all()
    assert (labels[loose] == Label.TOP).all()


def test_two_shoes_in_profile_point_the_same_way(context, figure):
    source = relabelled(figure, figure.labels == Label.SHOES, 0)
    for x, y in figure.project(figure.fit.joints[[Part.LEFT_FOOT.joint, Part.RIGHT_FOOT.joint]]):
        shoe = box(y - 8, y + 8, x - 12, x + 12) | box(y + 8, y + 26, x - 12, x + 56)
        source = relabelled(source, shoe, Label.SHOES)
    target = mannequin(context, stride=0.12)
    layout, toes = dressed(context, source, target), []
    for side in (np.s_[:, :200], np.s_[:, 200:]):
        shoe, shin = layout[side] == Label.SHOES, layout[side][460:480] == Label.BOTTOM
        toes.append(np.nonzero(shoe)[1].mean() - np.nonzero(shin)[1].mean())
    assert toes[0] * toes[1] > 25


def test_the_flare_of_a_skirt_is_not_carried(figure):
    flare = box(330, 400, 100, 150) | box(330, 400, 250, 300)
    assert Label.BAG not in mended(relabelled(figure, flare, Label.OUTER)).labels


def test_a_neck_with_a_fleck_of_hand_on_it_is_no_hand(figure):
    neck = figure.labels == Label.SKIN
    fleck = neck & (np.abs(COLUMNS - 200) < 2)
    assert (
        mended(relabelled(figure, fleck, Label.HANDS)).labels[neck & ~grown(fleck, 3)] == Label.SKIN
    ).all()


def test_a_top_that_covers_both_shins_is_trousers_there(figure):
    labels = mended(relabelled(figure, figure.labels == Label.BOTTOM, Label.TOP)).labels
    assert (labels == figure.labels).all()


def test_a_leg_fitted_between_the_real_ones_is_behind_nothing(context, figure):
    assert (
        not replace(figure, labels=mannequin(context, stride=0.2).labels)
        .blocked[400:470, 150:250]
        .any()
    )


def test_a_patch_of_thigh_beside_a_hand_is_no_hand(figure):
    rows, columns = np.nonzero((figure.labels == Label.HANDS) & (COLUMNS > 200))
    x, y = columns.min(), rows[columns.argmin()]
    patch = box(y - 4, y + 4, x - 50, x)
    labels = mended(relabelled(figure, patch, Label.LEGS)).labels
    assert (labels[patch] == Label.LEGS).mean() > 0.9


def test_an_armhole_seen_from_the_side_is_no_hole_in_the_chest(host, data):
    source, target = (data / f"street/photos/{number}.jpg" for number in ("1432", "0642"))
    chest = host.run("transfer", source=source, target=target).image[172:205, 198:222]
    assert np.percentile(chest[..., 1], 75) < 90  # the dress is red and black


def test_a_source_s_bag_that_is_left_behind_takes_no_leg_with_it(context, figure):
    bag = box(370, 450, 205, 300)
    layout = relabelled(figure, bag, Label.BAG).labels
    moved, warp = frozenset(OUTFIT | {Label.BAG}), warped(context, figure, figure)
    layout = with_clean_lines(layout, figure, moved, warp)
    assert (layout[bag & grown(figure.labels > 0, -3)] == Label.BOTTOM).all()


def test_an_old_coat_leaves_no_hole_in_a_skirt_that_stays(context, figure):
    skirted, hole = (
        relabelled(figure, box(270, 400, 150, 250), Label.SKIRT),
        box(320, 334, 193, 207),
    )
    target, moved = relabelled(skirted, box(270, 350, 170, 230), Label.TOP), frozenset({Label.TOP})
    warp = warped(context, figure, target, moved)
    layout = with_clean_lines(relabelled(skirted, hole, 0).labels, target, moved, warp)
    assert (layout[hole] == Label.SKIRT).all()


def test_shoes_stand_where_a_hem_that_hid_the_feet_met_the_ground(context, figure):
    ground = round(figure.project(figure.fit.joints[Part.LEFT_FOOT.joint])[1]) + 8
    target = relabelled(
        relabelled(figure, ground <= ROWS, 0), box(270, ground, 130, 270), Label.SKIRT
    )
    layout = dressed(context, mannequin(context, stride=0.08), target)
    assert abs(np.nonzero(layout == Label.SHOES)[0].max() - ground) < 5


def with_handbag(figure):
    y, x = np.argwhere((figure.labels == Label.HANDS) & (COLUMNS > 200)).mean(axis=0)
    return relabelled(figure, box(y + 10, y + 70, x - 25, x + 25), Label.BAG)


def test_a_bag_goes_from_hand_to_hand(context, figure):
    target = mannequin(
        context, moves={Joint.LEFT_ELBOW: (0.3, 0.24), Joint.LEFT_WRIST: (0.42, 0.46)}
    )
    source = with_handbag(figure)
    layout = dressed(context, source, target, {Label.BAG})
    hand = np.argwhere((target.labels == Label.HANDS) & (COLUMNS > 200)).mean(axis=0)
    assert np.abs(np.argwhere(layout == Label.BAG).mean(axis=0) - hand - (38, 0)).max() < 14
    assert (layout == Label.BAG).sum() > 0.75 * (source.labels == Label.BAG).sum()


def test_a_bag_for_which_there_is_no_hand_is_left_out_with_a_warning(context, figure):
    target = relabelled(figure, figure.labels == Label.HANDS, Label.TOP)
    moved = OUTFIT | {Label.BAG}
    assert Label.BAG not in dressed(context, with_handbag(figure), target, moved)
    finished(context, with_handbag(figure), target, moved)
    assert any("no hand free" in warning for warning in context.trace.warnings)


def test_a_bag_that_stays_is_not_dotted_with_what_lies_beneath(host):
    figure = mannequin(host.context())
    bag = np.hypot(ROWS - 290, COLUMNS - 255) < 34
    target = wearing(figure, bag, Label.BAG, (250, 250, 250))
    picture = finished(host.context(), figure, target)
    assert picture[grown(bag, -2)].min() > 240
