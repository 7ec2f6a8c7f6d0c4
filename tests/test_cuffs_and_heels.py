"""Small things at wrists and feet that would outlive the old clothes, on mannequins."""

from dataclasses import replace

import cv2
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
from wearwhere.core.imaging import Photo, grown, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import ALL_SKIN, Label, Part, among
from wearwhere.hooks.mending.body import without_cloth_on_body
from wearwhere.hooks.staging import as_source
from wearwhere.plugins.appearance_transfer.pattern import Pattern
from wearwhere.plugins.appearance_transfer.trinkets import with_trimmings

SKIN, GROUND = (215, 165, 140), (170, 170, 170)


def outdoors(figure):
    pixels = figure.photo.pixels.copy()
    pixels[figure.labels == 0] = GROUND
    pixels[among(figure.labels, ALL_SKIN | {Label.FACE})] = SKIN
    return replace(figure, photo=Photo(pixels))


def wrists(figure, reach):
    return (figure.labels == Label.HANDS) & grown(figure.labels == Label.TOP, reach)


def test_a_stiletto_goes_with_its_shoe_and_a_post_beside_it_stays(host):
    context = host.context()
    figure = outdoors(mannequin(context))
    rows, columns = np.nonzero((figure.labels == Label.SHOES) & (COLUMNS > 200))
    below = (rows.max() < ROWS) & (rows.max() + 15 > ROWS)
    heel, post = (below & (abs(COLUMNS - x) < 2) for x in (columns[rows.argmax()], 340))
    target = wearing(figure, heel | post, Label.BACKGROUND, (150, 20, 20))
    picture = finished(context, figure, target)
    assert (picture[heel & (rows.max() + 10 < ROWS)][:, 1] > 130).all()
    assert (picture[post] == (150, 20, 20)).all()


@pytest.mark.parametrize(("colour", "label"), [((224, 32, 32), Label.TOP), (SKIN, Label.HANDS)])
def test_a_cuff_taken_for_hand_is_known_by_its_hue(host, colour, label):
    figure = outdoors(mannequin(host.context()))
    cuffs = wrists(figure, 7)
    labels = without_cloth_on_body(wearing(figure, cuffs, Label.HANDS, colour)).labels
    assert (labels[wrists(figure, 5)] == label).mean() > 0.9
    assert (labels[(figure.labels == Label.HANDS) & ~grown(cuffs, 2)] == Label.HANDS).all()


def test_a_bared_wrist_has_no_line_where_the_cuff_was(host):
    context = host.context()
    figure = mannequin(context)
    source = outdoors(relabelled(figure, among(figure.parts, FOREARMS), Label.SKIN))
    line = wrists(figure, 3)
    target = wearing(outdoors(figure), line, Label.HANDS, (40, 30, 25))
    middle = line & grown(figure.labels > 0, -4)
    assert np.median(finished(context, source, target)[middle][:, 0]) > 150


def test_no_sleeve_is_guessed_under_the_bracelets_on_a_thin_bare_arm(host, data):
    context = host.context()
    person = choose(context, read_photo(data / "street/photos/1749.jpg"), None)
    pattern = Pattern(context, as_source(person, person.photo))
    for forearm in (Section.LEFT_FOREARM, Section.RIGHT_FOREARM):
        area, labels, _ = pattern.cut(forearm, frozenset({Label.HAIR, Label.ACCESSORIES}))
        hidden = pattern.figure.labels[area] == Label.ACCESSORIES
        assert (labels[hidden] == Label.SKIN).any()
        assert not (labels[hidden] == Label.TOP).any()


@pytest.mark.parametrize(("side", "label"), [(10, Label.TOP), (28, Label.ACCESSORIES)])
def test_a_letter_low_on_a_top_goes_with_it_and_a_camera_does_not(host, side, label):
    figure = mannequin(host.context())
    row = round(np.nonzero(figure.parts == Part.LOWER_SPINE)[0].mean()) - 4
    mark = (abs(ROWS - row) < side / 2) & (abs(COLUMNS - 200) < side / 2)
    assert (with_trimmings(relabelled(figure, mark, Label.ACCESSORIES)).labels[mark] == label).all()


def shoe_in_profile(left, sole):
    outline = np.int32([(0, 0), (70, 0), (66, -14), (30, -26), (26, -48), (0, -48)]) + (left, sole)
    return cv2.fillPoly(np.zeros(ROWS.shape, np.uint8), [outline], 1) > 0


@pytest.mark.parametrize("ahead", [40, 48])
def test_a_shoe_takes_none_of_the_one_behind_it(host, ahead):
    context = host.context()
    figure = outdoors(mannequin(context, stride=-0.12))
    figure = wearing(figure, figure.labels == Label.SHOES, Label.BACKGROUND, GROUND)
    near, far = shoe_in_profile(168, 535), shoe_in_profile(168 + ahead, 524)
    figure = wearing(figure, far, Label.SHOES, (70, 45, 30))
    sections = Pattern(context, wearing(figure, near, Label.SHOES, (110, 70, 45))).sections
    own = np.bincount(sections[near]).argmax()
    assert (sections[near] == own).mean() > 0.95
    assert (sections[far & ~near] != own).mean() > 0.85


@pytest.mark.parametrize(("wrist", "lent"), [(Label.ACCESSORIES, True), (Label.BACKGROUND, False)])
def test_a_hand_is_lent_only_if_a_sleeve_reaches_it(host, wrist, lent):
    context = host.context()
    figure = mannequin(context)
    hands = figure.labels == Label.HANDS
    source = relabelled(figure, grown(hands, 12) & among(figure.parts, FOREARMS), wrist)
    layout = dressed(context, source, relabelled(figure, hands, Label.TOP))
    assert (layout == Label.HANDS).any() == lent
