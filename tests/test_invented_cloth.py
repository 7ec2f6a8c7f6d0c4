"""Cloth that no photo shows, on mannequins: its colour, its edges and its light."""

import numpy as np
import pytest

from tests.mannequins import (
    COLUMNS,
    FOREARMS,
    ROWS,
    finished,
    mannequin,
    painted,
    relabelled,
    warped,
    wearing,
)
from wearwhere.core.imaging import grown
from wearwhere.hooks.labels import ARM_PARTS, Label, Part, among
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.cuts import cuts_alike
from wearwhere.plugins.appearance_transfer.folds import folds
from wearwhere.plugins.appearance_transfer.hems import with_level_hems

TOP = frozenset({Label.TOP})
NAVY, TAN, SKY = (20, 30, 90), (150, 110, 70), (100, 130, 170)


@pytest.fixture(scope="module")
def figure(host):
    return mannequin(host.context())


def sleeveless(figure, neckline):
    """With bare arms, and the skin above `neckline`, a row for each column."""
    top = figure.labels == Label.TOP
    bare = top & (among(figure.parts, ARM_PARTS) | (neckline > ROWS))
    return wearing(wearing(figure, top, Label.TOP, NAVY), bare, Label.SKIN)


def is_navy(pixels):
    return pixels[..., 0] < 90


def test_a_gap_in_the_trunk_does_not_take_the_colour_of_the_sleeve_beside_it(host, figure):
    top, arms = figure.labels == Label.TOP, among(figure.parts, ARM_PARTS)
    source = wearing(wearing(figure, top, Label.TOP, NAVY), top & arms, Label.TOP, 230)
    bag = top & ~arms & (abs(ROWS - 195) < 20) & (COLUMNS > 205)
    result = painted(host.context(), wearing(source, bag, Label.BAG), figure).pixels
    assert result[grown(bag, -4), 0].max() < 60


def test_two_cloths_of_one_brightness_do_not_blend_behind_a_bag(host, figure):
    top = figure.labels == Label.TOP
    source = wearing(wearing(figure, top, Label.TOP, TAN), top & (COLUMNS < 200), Label.TOP, SKY)
    bag = (abs(ROWS - 195) < 20) & (abs(COLUMNS - 200) < 22)
    hidden = painted(host.context(), wearing(source, bag, Label.BAG), figure).pixels[180:210]
    warmth = hidden[..., 0] / hidden[..., 2].clip(1)
    assert warmth[:, 182:195].max() < 0.75
    assert warmth[:, 205:218].min() > 1.7


def test_pleats_run_on_behind_a_bag(host, figure):
    skirt = (abs(ROWS - 360) < 90) & (abs(COLUMNS - 200) < 70)
    pleats = 170 + 9 * np.sin(COLUMNS[skirt] / 2.5)
    source = wearing(figure, skirt, Label.SKIRT, pleats[:, None])
    bag = (abs(ROWS - 370) < 30) & (abs(COLUMNS - 200) < 45)
    result = painted(host.context(), wearing(source, bag, Label.BAG), figure).pixels
    real, hidden = (result[row - 5 : row + 5, 170:230, 1].mean(axis=0) for row in (420, 370))
    assert np.corrcoef(real, hidden)[0, 1] > 0.5
    assert hidden.std() > 0.3 * real.std()
    assert abs(hidden.mean() - real.mean()) < 10


def test_soft_folds_are_carried_down_into_a_gap_and_a_button_is_not():
    light = 150 + 12 * np.sin(COLUMNS / 3)
    light[np.hypot(ROWS - 285, COLUMNS - 200) < 3] = 20
    gap = ROWS > 300
    gains = folds(np.dstack([light] * 3).astype(np.uint8), gap, ~gap, 280)
    assert np.corrcoef(gains[340, 20:150], light[0, 20:150])[0, 1] > 0.9
    assert 0.1 < np.ptp(gains[340, 20:150]) < 0.3
    assert np.abs(np.diff(gains[310:, 195:205], axis=0)).max() < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_a_hidden_hem_is_levelled_and_a_photographed_one_is_not(host, figure, seed):
    context, phase = host.context(), np.random.default_rng(seed).uniform(0, 6)
    hips = (abs(ROWS - 270) < 30) & among(figure.labels, (Label.TOP, Label.BOTTOM))
    hips &= ~among(figure.parts, ARM_PARTS)
    above = 275 + 7 * np.sin(COLUMNS / 8 + phase) > ROWS
    wavy = relabelled(relabelled(figure, hips, Label.BOTTOM), hips & above, Label.TOP)
    for source, least, most in ((relabelled(wavy, hips, Label.BAG), 0, 5), (wavy, 11, 15)):
        layout = with_level_hems(wavy.labels, wavy, TOP, warped(context, source, wavy))
        assert least <= np.ptp((layout[250:300, 175:225] == Label.TOP).sum(axis=0)) <= most


def test_a_forearm_across_a_top_of_one_colour_shows_by_its_shadow(host, figure):
    context = host.context()
    target = mannequin(context, moves={Joint.LEFT_WRIST: (0, 0.28)})
    source = wearing(figure, figure.labels == Label.TOP, Label.TOP, 200)
    result = painted(context, source, target).pixels[:, 222:232, 1].mean(axis=1)
    under = np.nonzero(among(target.parts, FOREARMS)[:, 227])[0].max()
    assert result[under - 3 : under + 8].min() < 0.8 * result[under + 20]


@pytest.mark.parametrize("hidden", [False, True])
def test_a_top_that_rises_to_straps_has_both(host, figure, hidden):
    peaks = 135 + 1.2 * np.abs(np.abs(COLUMNS - 200) - 29).clip(0, 20)
    source = sleeveless(figure, peaks)
    if hidden:
        source = wearing(source, (abs(COLUMNS - 229) < 16) & (abs(ROWS - 135) < 25), Label.HAIR)
    row = finished(host.context(), source, figure, TOP)[128]
    assert is_navy(row[165:180]).any()
    assert is_navy(row[220:235]).any()
    assert not is_navy(row[190:210]).any()


def test_a_strapless_top_is_given_no_straps(host, figure):
    result = finished(host.context(), sleeveless(figure, 150), figure, TOP)
    assert not is_navy(result[130:140, 165:235]).any()


def test_a_cap_sleeve_stays_over_a_bare_arm(host, figure):
    joint = figure.project(figure.fit.joints[Part.LEFT_UPPER_ARM.joint])
    caps = (joint[1] + 9 > ROWS) & (figure.labels == Label.TOP)
    source = wearing(sleeveless(figure, 0), caps, Label.TOP, NAVY)
    x, y = joint.astype(int)
    assert is_navy(finished(host.context(), source, figure, TOP)[y - 3 : y + 4, x]).all()


def test_a_low_neckline_is_another_cut_than_a_high_one(figure):
    scoop = (np.hypot(COLUMNS - 200, ROWS - 130) < 22) & (figure.labels == Label.TOP)
    assert cuts_alike(figure, figure, TOP)
    assert not cuts_alike(relabelled(figure, scoop, Label.SKIN), figure, TOP)
