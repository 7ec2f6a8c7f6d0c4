"""Moving one part leaves a whole person."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from tests.helpers import changed, pixels
from tests.mannequins import COLUMNS, ROWS, dressed, finished, mannequin, relabelled, wearing
from wearwhere.core import InputError
from wearwhere.core.imaging import Photo, grown
from wearwhere.hooks.labels import ARM_PARTS, SHIN_PARTS, Label, Part, among
from wearwhere.hooks.mending.clothes import with_sheer_tights
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.selection import LABELS, select

BLOND, DARK = (230, 200, 60), (30, 20, 60)


@pytest.fixture(scope="module")
def figure(host):
    return mannequin(host.context())


def eyes_of(figure):
    return round(figure.project(figure.fit.keypoints[Joint.LEFT_EYE])[1])


def with_hair(figure, forehead, colour):
    """Down to `forehead` pixels above the eyes."""
    crown = grown(figure.parts == Part.HEAD, 4) & (eyes_of(figure) - forehead > ROWS)
    return wearing(figure, crown, Label.HAIR, colour)


def chosen(context, part, source, target):
    return select(context, (part,), source, target, (False, False))[0]


@pytest.mark.parametrize("seed", range(3))
def test_legs_reach_the_shoes_though_the_sources_are_in_boots_that_stay_behind(host, seed):
    context, random = host.context(), np.random.default_rng(seed)
    source, target = mannequin(context, random, Label.LEGS), mannequin(context, random)
    booted = relabelled(source, (source.labels == Label.LEGS) & (ROWS > 405), Label.SHOES)
    layout = dressed(context, booted, target, LABELS["bottom"])
    assert cv2.connectedComponents((layout > 0).view("u1"))[0] == 2
    assert (layout[grown(among(target.parts, SHIN_PARTS), -5)] == Label.LEGS).mean() > 0.9


def test_boots_come_off_to_leave_legs_whatever_the_source_wears_above_the_shoes(host, figure):
    context = host.context()
    bare = mannequin(context, legs=Label.LEGS)
    booted = relabelled(bare, (bare.labels == Label.LEGS) & (ROWS > 405), Label.SHOES)
    layout = dressed(context, figure, booted, {Label.SHOES})
    assert (layout[grown(among(bare.parts, SHIN_PARTS), -5)] == Label.LEGS).mean() > 0.9


def test_shoes_come_with_the_bottom_only_if_the_targets_are_hidden(host, figure):
    hidden = relabelled(figure, figure.labels == Label.SHOES, Label.BOTTOM)
    assert chosen(host.context(), "bottom", figure, figure) == ["bottom"]
    context = host.context()
    assert chosen(context, "bottom", figure, hidden) == ["bottom", "shoes"]
    assert "the source's come too" in context.trace.warnings[0]


def test_a_top_comes_with_the_jacket_only_if_the_targets_is_hidden(host, figure):
    top = figure.labels == Label.TOP
    open_jacket = relabelled(figure, top & (abs(COLUMNS - 200) > 14), Label.OUTER)
    closed_jacket = relabelled(figure, top, Label.OUTER)
    assert chosen(host.context(), "outer", open_jacket, open_jacket) == ["outer"]
    assert chosen(host.context(), "outer", open_jacket, closed_jacket) == ["top"]


def test_a_fringe_covers_the_forehead_and_no_hair_grows_on_the_chin(host, figure):
    source, target = with_hair(figure, 9, DARK), with_hair(figure, 20, BLOND)
    result, eyes = finished(host.context(), source, target, {Label.HAIR}), eyes_of(figure)
    assert result[eyes - 24 : eyes - 12, 192:208, 0].max() < 80
    assert not changed(target.pixels, result)[eyes + 4 :, 186:214].any()


def test_none_of_the_old_hair_is_left_around_the_face(host, figure):
    source, target = with_hair(figure, 20, DARK), with_hair(figure, 10, BLOND)
    result = finished(host.context(), source, target, {Label.HAIR})
    assert np.abs(result.astype(int) - BLOND).max(axis=2).min() > 40


def test_hair_that_a_hat_hides_is_refused(host, figure):
    source = with_hair(figure, 0, DARK)
    hat = (source.labels == Label.HAIR) & (eyes_of(figure) - 12 > ROWS)
    assert chosen(host.context(), "hair", source, figure) == ["hair"]
    with pytest.raises(InputError, match="no hair"):
        chosen(host.context(), "hair", relabelled(source, hat, Label.HEADWEAR), figure)


def test_a_face_alone_takes_the_tone_and_keeps_the_outline_of_the_one_it_replaces(
    host, astronaut, hopper
):
    dim = (pixels(hopper) * (0.6, 0.55, 0.5)).astype(np.uint8)
    result = host.run("transfer", source=dim, target=astronaut, parts=["face"]).image
    face = (host.run("labels", photo=astronaut).image == LABEL_COLOURS[Label.FACE]).all(axis=2)
    edited = changed(pixels(astronaut), result)
    assert edited[grown(face, -8)].mean() > 0.9
    assert not edited[~grown(face, 12)].any()
    was, now = (np.percentile(each[face], 65, axis=0) for each in (pixels(astronaut), result))
    assert np.abs(was - now).max() < 15


def test_a_bag_goes_along_only_if_something_holds_it(host, figure):
    apart = (abs(ROWS - 420) < 30) & (abs(COLUMNS - 305) < 20)
    worn = (abs(ROWS - 230) < 20) & (abs(COLUMNS - 200) < 20)
    source = wearing(figure, apart | worn, Label.BAG, (0, 255, 255))
    result = finished(host.context(), source, figure, LABELS["accessories"])
    assert result[grown(worn, -4), 1].min() > 150
    assert not result[apart].any()


def test_dark_tights_that_are_half_taken_for_legs_are_all_cloth(figure):
    legs = (figure.labels == Label.BOTTOM) & (ROWS > 330)
    patches = legs & (ROWS // 40 % 2 == 0)
    tights = wearing(figure, legs, Label.BOTTOM, (70, 50, 45))
    assert Label.LEGS not in with_sheer_tights(relabelled(tights, patches, Label.LEGS)).labels
    socks = wearing(tights, patches, Label.LEGS, (240, 200, 170))
    assert (with_sheer_tights(socks).labels[grown(patches, -4)] == Label.LEGS).all()


def test_bared_arms_are_no_darker_than_the_face(host, figure):
    tone, arms = (170, 125, 100), among(figure.parts, ARM_PARTS)
    target = wearing(figure, figure.labels == Label.FACE, Label.FACE, tone)
    target = wearing(target, arms | (figure.labels == Label.SKIN), Label.TOP)
    source = wearing(figure, arms & (figure.labels == Label.TOP), Label.SKIN)
    result = finished(host.context(), source, target, {Label.TOP})
    assert np.median(result[grown(source.labels == Label.SKIN, -5) & arms, 1]) > tone[1]


def test_a_high_waisted_skirt_that_is_taken_for_a_dress_does_not_come_with_the_top(host):
    context = host.context()
    figure = mannequin(context)
    skirt = (ROWS > 205) & (ROWS < 380) & (abs(COLUMNS - 200) < 40)
    source = relabelled(figure, skirt, Label.DRESS)
    theirs = select(context, ("top",), source, figure, (False, False))[2]
    assert (theirs.labels[skirt] == Label.SKIRT).mean() > 0.97


def test_an_instep_that_was_in_a_stocking_joins_the_leg_to_its_shoe(host):
    context = host.context()
    figure = mannequin(context)
    shoes = figure.labels == Label.SHOES
    instep = shoes & (np.nonzero(shoes)[0].max() - 12 > ROWS)
    target = relabelled(figure, instep, Label.BOTTOM)
    layout = dressed(
        context, mannequin(context, legs=Label.LEGS, stride=0.08), target, {Label.BOTTOM}
    )
    assert (layout[grown(instep, -5)] == Label.LEGS).mean() > 0.9


def test_a_bag_is_not_taken_off_for_a_scarf(host, figure):
    source = relabelled(figure, (abs(ROWS - 140) < 15) & (abs(COLUMNS - 200) < 25), Label.SCARF)
    moved = select(host.context(), ("accessories",), source, figure, (False, False))[1]
    assert moved == {Label.SCARF}


def test_the_bodice_of_a_strapless_dress_stays_when_the_bottom_is_changed(host, figure):
    trunk = among(figure.labels, (Label.TOP, Label.BOTTOM)) & ~among(figure.parts, ARM_PARTS)
    bared = relabelled(figure, figure.labels == Label.TOP, Label.SKIN)
    target = relabelled(bared, trunk & (ROWS > 178), Label.DRESS)
    ours = select(host.context(), ("bottom",), figure, target, (False, False))[3]
    assert (ours.labels[180:225, 200] == Label.TOP).all()


def test_a_jacket_goes_round_the_sleeves_beneath_it_and_under_a_scarf(host, figure):
    sleeves = among(figure.parts, (Part.LEFT_UPPER_ARM, Part.RIGHT_UPPER_ARM))
    scarf = (np.abs(COLUMNS - 240) < 18) & (np.abs(ROWS - 160) < 30) & (figure.labels > 0)
    puffed = grown(sleeves, 14) & (figure.labels == 0)
    target = relabelled(relabelled(figure, puffed, Label.TOP), scarf, Label.SCARF)
    source = relabelled(figure, figure.labels == Label.TOP, Label.OUTER)
    layout = dressed(host.context(), source, target, {Label.OUTER})
    assert (layout[puffed] == Label.TOP).mean() < 0.1
    assert (layout[scarf] == Label.SCARF).all()


def test_shoes_that_a_hem_hides_are_refused_alone(host, figure):
    tips = np.nonzero(figure.labels)[0].max() - 10 < ROWS
    source = relabelled(figure, (figure.labels == Label.SHOES) & ~tips, Label.BOTTOM)
    with pytest.raises(InputError, match="a hem hides them"):
        chosen(host.context(), "shoes", source, figure)
    assert "shoes" in chosen(host.context(), "outfit", source, figure)


@pytest.mark.parametrize(("ease", "over"), [(0, Label.SHOES), (12, Label.BOTTOM)])
def test_a_tall_boot_takes_in_slim_trousers_and_goes_under_wide_ones(host, ease, over):
    figure = mannequin(host.context(), stride=0.1)
    shins = (figure.labels == Label.BOTTOM) & (ROWS > 430)
    target = relabelled(figure, grown(shins, ease) & (figure.labels == 0), Label.BOTTOM)
    source = mannequin(host.context(), stride=0.14)
    source = relabelled(source, (source.labels == Label.BOTTOM) & (ROWS > 430), Label.SHOES)
    layout = dressed(host.context(), source, target, {Label.SHOES})
    assert (layout[grown(shins, -4)] == over).mean() > 0.9


def test_a_face_lands_feature_on_feature(host, astronaut):
    photo = pixels(astronaut)
    narrow = cv2.warpAffine(photo, np.float32([[0.85, 0.12, 10], [-0.1, 1.1, 30]]), (512, 512))
    edit = host.run("transfer", source=narrow, target=photo, parts=["face"], harmonize=0)
    features = np.s_[88:155, 192:258]
    assert np.abs(edit.image.astype(int) - photo)[features].mean() < 14


def test_a_bun_goes_inside_a_hat(host, figure):
    top = np.nonzero(figure.labels)[0].min()
    bun = np.hypot(ROWS - top + 12, COLUMNS - 200) < 16
    target = wearing(with_hair(figure, 12, BLOND), bun, Label.HAIR, BLOND)
    hat = grown(figure.parts == Part.HEAD, 6) & (eyes_of(figure) - 8 > ROWS)
    picture = finished(
        host.context(), wearing(figure, hat, Label.HEADWEAR), target, {Label.HEADWEAR}
    )
    assert picture[bun & ~grown(hat, 5)].max() < 30


def test_a_full_transfer_of_someone_bald_takes_the_targets_hair_off(host, figure):
    target = with_hair(figure, 12, BLOND)
    assert "hair" in chosen(host.context(), "all", figure, target)
    headless = relabelled(figure, figure.parts == Part.HEAD, Label.BACKGROUND)
    assert not {"hair", "headwear"} & {*chosen(host.context(), "all", headless, target)}


def test_pale_hands_take_the_sources_tone_with_the_skin(host, figure):
    skin, hands = among(figure.labels, (Label.FACE, Label.SKIN)), figure.labels == Label.HANDS
    source, target = (figure.photo.pixels.copy() for _ in range(2))
    source[skin | hands], target[skin], target[hands] = (
        (170, 120, 95),
        (110, 75, 60),
        (220, 170, 150),
    )
    source, target = (replace(figure, photo=Photo(each)) for each in (source, target))
    picture = finished(host.context(), source, target, LABELS["skin"])
    assert picture[grown(hands, -3)].mean(axis=0) == pytest.approx((170, 120, 95), abs=25)
