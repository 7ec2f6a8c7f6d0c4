"""Moving the top or the bottom alone, on mannequins."""

import numpy as np
import pytest

from tests.mannequins import (
    COLUMNS,
    FOREARMS,
    ROWS,
    dressed,
    finished,
    mannequin,
    relabelled,
    wearing,
)
from wearwhere.core.imaging import grown
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.hooks.mending import mended
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.plugins.appearance_transfer.selection import select
from wearwhere.plugins.appearance_transfer.waists import divided

MIDDLE = np.abs(COLUMNS - 200) < 30


@pytest.fixture(scope="module")
def figure(host):
    return mannequin(host.context())


def with_bottom_of(context, source, target):
    _, moved, source, target = select(context, ("bottom",), source, target, (False, False))
    return finished(context, source, target, moved)


def band(figure, top, bottom):
    return (np.abs(COLUMNS - 200) < 55) & (figure.labels > 0) & (top <= ROWS) & (bottom > ROWS)


def test_a_belt_over_the_top_stays_with_it(host, figure):
    belt = band(figure, 205, 217)
    picture = with_bottom_of(host.context(), figure, wearing(figure, belt, Label.BELT))
    assert (picture[belt] == LABEL_COLOURS[Label.BELT]).all()


def test_a_coats_belt_comes_with_it(host, figure):
    context, belt = host.context(), band(figure, 280, 294)
    source = wearing(wearing(figure, band(figure, 125, 340), Label.OUTER), belt, Label.BELT)
    _, moved, source, target = select(context, ("top",), source, figure, (False, False))
    colours = finished(context, source, target, moved)[grown(belt & MIDDLE, -3)]
    assert np.abs(colours.astype(int) - LABEL_COLOURS[Label.BELT]).max() < 40


def test_the_trousers_belt_goes_under_a_long_top(host, figure):
    belt = band(figure, 226, 240)
    source = wearing(wearing(figure, band(figure, 226, 270), Label.BOTTOM), belt, Label.BELT)
    context = host.context({"warp_layout": "stacked"})
    layout = dressed(context, source, figure, {Label.BOTTOM, Label.BELT})
    assert (layout[belt & MIDDLE] == Label.TOP).all()


def test_a_skirts_flare_goes_with_it_though_it_is_labelled_a_coat(host, figure):
    skirted = wearing(figure, (np.abs(COLUMNS - 200) < 60) & (np.abs(ROWS - 330) < 70), Label.SKIRT)
    flare = (np.abs(COLUMNS - 295) < 36) & (np.abs(ROWS - 370) < 25)
    picture = with_bottom_of(host.context(), figure, wearing(skirted, flare, Label.OUTER))
    assert picture[flare & (COLUMNS > 280)].max() < 20


def test_a_peplum_that_a_strap_cuts_off_stays(host, figure):
    peplum = band(figure, 250, 285)
    target = wearing(wearing(figure, peplum, Label.TOP), band(figure, 236, 250), Label.BAG)
    picture = with_bottom_of(host.context(), figure, target)
    assert (picture[grown(peplum, -6)] == LABEL_COLOURS[Label.TOP]).all()


def test_a_long_coat_leaves_no_shadow_on_the_trousers(host, figure):
    coat = wearing(figure, band(figure, 120, 330), Label.OUTER)
    shadow = band(figure, 330, 338)
    picture = with_bottom_of(
        host.context(), wearing(coat, shadow, Label.BOTTOM, (5, 9, 40)), figure
    )
    assert picture[shadow & grown(figure.labels > 0, -6), 2].min() > 150


def test_a_pink_shirt_tail_is_no_bare_leg(figure):
    tail = band(figure, 275, 300) & MIDDLE
    source = relabelled(relabelled(figure, band(figure, 120, 300), Label.OUTER), tail, Label.LEGS)
    assert Label.LEGS not in mended(source).labels


def test_a_dress_that_hides_one_bare_arm_is_no_sleeve(figure):
    in_dress = relabelled(figure, among(figure.labels, (Label.TOP, Label.BOTTOM)), Label.DRESS)
    bare = among(figure.parts, (Part.RIGHT_UPPER_ARM, Part.RIGHT_FOREARM))
    labels = divided(relabelled(in_dress, bare, Label.SKIN)).labels
    low = among(figure.parts, FOREARMS) & ~bare & (ROWS > 245)
    assert (labels[low] == Label.SKIRT).all()
    assert (divided(in_dress).labels[low] == Label.TOP).all()
