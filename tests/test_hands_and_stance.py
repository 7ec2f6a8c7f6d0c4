"""Arms that end in hands, and legs that move as one, on mannequins."""

import numpy as np
import pytest

from tests.mannequins import (
    COLUMNS,
    FOREARMS,
    OUTFIT,
    ROWS,
    dressed,
    finished,
    mannequin,
    refitted,
    relabelled,
    warped,
    wearing,
)
from wearwhere.core.imaging import grown, read_photo
from wearwhere.hooks.choice import choose
from wearwhere.hooks.figures import Section
from wearwhere.hooks.labels import ARM_PARTS, LIMB_OF_PART, Label, Limb, Part, among
from wearwhere.hooks.mending.clothes import with_whole_bags
from wearwhere.hooks.palette import LABEL_COLOURS
from wearwhere.hooks.people import Joint
from wearwhere.plugins.appearance_transfer.hands import without_stubs
from wearwhere.plugins.appearance_transfer.pockets import with_hands_behind
from wearwhere.plugins.appearance_transfer.stance import with_stance_of
from wearwhere.plugins.appearance_transfer.trinkets import without_trinkets
from wearwhere.plugins.appearance_transfer.wrists import with_joined_hands


@pytest.mark.parametrize("seed", range(1, 4))
def test_legs_that_stand_alike_move_as_one_and_stay_on_the_ground(host, seed):
    context, random = host.context(), np.random.default_rng(seed)
    source, target = mannequin(context, random, Label.LEGS), mannequin(context)
    posed = with_stance_of(context, source, target)
    (legs,) = (p for p in warped(context, source, posed).pieces if p.section >= Section.LEFT_THIGH)
    below_knees = legs.field[-60:]
    assert np.abs(np.diff(below_knees, 2, axis=1)).max() < 0.01
    layout = dressed(context, source, posed)
    was, now = (np.nonzero(x == Label.SHOES)[0].max() for x in (target.labels, layout))
    assert abs(was - now) <= 3
    theirs, ours = ((labels[330:] == Label.LEGS).sum() for labels in (source.labels, layout))
    assert 0.85 < ours / theirs < 1.2
    assert (layout[ROWS > 330] != Label.BOTTOM).all()


def test_a_target_keeps_another_stance_and_their_own_bare_legs(host):
    context = host.context()
    source, striding = mannequin(context, legs=Label.LEGS), mannequin(context, stride=0.15)
    assert with_stance_of(context, source, striding) is striding
    bare = mannequin(context, np.random.default_rng(0), Label.LEGS)
    assert with_stance_of(context, source, bare) is bare


def test_a_top_alone_leaves_the_legs_as_they_were(host):
    context = host.context()
    source, target = (mannequin(context, np.random.default_rng(seed)) for seed in (1, 2))
    layout = dressed(context, source, target, {Label.TOP})
    assert np.array_equal(layout[340:], target.labels[340:])


def test_the_source_lends_a_hand_that_the_old_clothes_hid(host):
    context = host.context()
    figure = mannequin(context)
    hand = (figure.labels == Label.HANDS) & (COLUMNS > 200)
    tips = hand & (np.nonzero(hand)[0].max() - 6 < ROWS)
    target = without_stubs(figure, relabelled(figure, hand & ~tips, Label.TOP), OUTFIT)
    assert (dressed(context, figure, target)[grown(hand, -2)] == Label.HANDS).mean() > 0.9


def test_a_bag_that_hung_from_a_sleeve_gets_a_hand_that_holds_one(host):
    context = host.context()
    figure = mannequin(context)
    hand = (figure.labels == Label.HANDS) & (COLUMNS > 200)
    y, x = np.argwhere(hand).max(axis=0)
    bag = (y - 4 < ROWS) & (y + 60 > ROWS) & (np.abs(COLUMNS - x) < 25)
    source = wearing(figure, bag, Label.BAG)
    tip = (y - 4 == ROWS) & hand
    target = wearing(source, hand & ~bag & ~tip, Label.TOP)
    picture = finished(context, source, target)
    skin = np.abs(picture.astype(int) - LABEL_COLOURS[Label.FACE]).max(axis=2) < 50
    assert skin[grown(hand & ~bag, -2)].mean() > 0.8


def test_a_hand_stays_in_the_pocket_of_trousers_that_stay(host):
    context = host.context()
    figure = mannequin(context)
    hand = (figure.labels == Label.HANDS) & (COLUMNS > 200)
    target = relabelled(figure, grown(hand, 8) & (figure.labels != Label.TOP), Label.BOTTOM)
    assert Label.HANDS not in dressed(context, figure, target, {Label.TOP})[:, 200:]


def test_a_book_in_hand_stays_whole_and_a_brooch_goes_with_the_old_top(host):
    figure = mannequin(host.context())
    y, x = np.argwhere((figure.labels == Label.HANDS) & (COLUMNS > 200)).max(axis=0)
    book = (abs(ROWS - y - 25) < 35) & (abs(COLUMNS - x) < 25) & (figure.labels == 0)
    brooch = np.hypot(ROWS - 170, COLUMNS - 185) < 9
    labels = without_trinkets(relabelled(figure, book | brooch, Label.ACCESSORIES), False).labels
    assert (labels[book] == Label.ACCESSORIES).all()
    assert (labels[brooch] == Label.TOP).all()


def test_the_rim_of_a_bag_is_no_garment(host):
    figure = mannequin(host.context())
    bag = (abs(ROWS - 200) < 20) & (abs(COLUMNS - 200) < 20)
    rimmed = relabelled(relabelled(figure, grown(bag, 3), Label.DRESS), bag, Label.BAG)
    assert np.array_equal(with_whole_bags(rimmed).labels == Label.BAG, grown(bag, 3))


def test_hidden_trousers_do_not_climb_to_meet_a_short_top(host):
    context = host.context()
    figure = mannequin(context)
    trunk = LIMB_OF_PART[figure.parts] == Limb.TRUNK
    source = relabelled(figure, trunk & (ROWS > 185), Label.BOTTOM)
    target = relabelled(figure, (figure.labels == Label.BOTTOM) & (ROWS < 295), Label.TOP)
    middle = dressed(context, source, target, {Label.TOP})[:, 200]
    assert (middle[150:240] == Label.TOP).all()
    assert (middle[275:285] == Label.BOTTOM).all()


def test_a_forearm_is_aimed_at_its_hand(host):
    context = host.context()
    figure = mannequin(context)
    true = figure.project(figure.fit.keypoints)
    moves = {j: true[j] - (22, 0) for j in (Joint.LEFT_WRIST, Joint.LEFT_KNUCKLES)}
    coat = grown(among(figure.parts, FOREARMS), 25) & (figure.labels == 0)
    fitted = refitted(context, relabelled(figure, coat, Label.OUTER), moves)
    assert abs(fitted - true)[Joint.LEFT_WRIST, 0] < 7


def test_a_hand_raised_where_nobody_is_hangs_down(host):
    context = host.context()
    figure = mannequin(context)
    elbow = figure.project(figure.fit.keypoints[Joint.LEFT_ELBOW])
    moves = {Joint.LEFT_WRIST: elbow + (45, -55), Joint.LEFT_KNUCKLES: elbow + (58, -70)}
    pocketed = relabelled(figure, figure.labels == Label.HANDS, Label.TOP)
    assert refitted(context, pocketed, moves)[Joint.LEFT_WRIST, 1] > elbow[1] + 40


def test_a_body_that_the_detector_folded_into_its_shoulders_hangs_below_them(host):
    context = host.context()
    figure = mannequin(context)
    half = relabelled(figure, ROWS > 200, 0)
    neck = figure.project(figure.fit.joints[Part.NECK.joint])
    moves = {
        j: neck + (20 * (-1) ** (j + 1), 15) for j in range(Joint.LEFT_HIP, Joint.LEFT_KNUCKLES)
    }
    fitted = refitted(context, half, moves)
    assert fitted[Joint.LEFT_HIP, 1] > fitted[Joint.LEFT_SHOULDER, 1] + 50


def test_a_passer_by_s_arm_is_not_taken(host):
    context = host.context()
    figure = mannequin(context)
    true = figure.project(figure.fit.keypoints)
    arm = (Joint.LEFT_ELBOW, Joint.LEFT_WRIST, Joint.LEFT_KNUCKLES)
    moves = {j: true[Joint.LEFT_SHOULDER] + (65 * n, -25 * n) for n, j in enumerate(arm, 1)}
    assert np.abs(refitted(context, figure, moves) - true)[list(arm)].max() < 20


def test_gloves_stay_and_no_hand_is_lent_over_them(host):
    context = host.context()
    figure = mannequin(context)
    hands = figure.labels == Label.HANDS
    gloved = without_trinkets(relabelled(figure, hands, Label.ACCESSORIES), False)
    layout = dressed(context, figure, gloved)
    assert (layout[hands] == Label.ACCESSORIES).all()
    assert Label.HANDS not in layout


def test_shoes_stay_under_a_long_skirt_though_the_target_s_legs_were_bare(host):
    context = host.context()
    skirt = (ROWS > 270) & (ROWS < 490) & (np.abs(COLUMNS - 200) < 62)
    source = relabelled(mannequin(context), skirt, Label.SKIRT)
    target = with_stance_of(context, source, mannequin(context, legs=Label.LEGS, stride=0.1))
    layout = dressed(context, source, target)
    hem, shoes = (np.nonzero(layout[470:] == label)[1] for label in (Label.SKIRT, Label.SHOES))
    assert hem.min() - 6 < shoes.min() < shoes.max() < hem.max() + 6


def test_trousers_that_hide_the_source_s_shoes_fall_over_the_target_s_boots(host, data):
    source, target = (data / f"street/photos/{number}.jpg" for number in ("0604", "0398"))
    result = host.run("transfer", source=source, target=target)
    photo = read_photo(target)
    boots = choose(host.context(), photo, None).labels.on(photo.window) == Label.SHOES
    assert (result.image[boots].mean(axis=1) > photo.pixels[boots].mean(axis=1) + 30).mean() > 0.6


@pytest.mark.parametrize(("radius", "stays"), [(4, False), (11, True)])
def test_a_sleeve_runs_on_to_a_hand_and_a_lone_fingertip_goes(host, radius, stays):
    context = host.context()
    figure = mannequin(context)
    x, y = figure.project(figure.fit.joints[Part.LEFT_HAND.joint])
    gaps = np.hypot(COLUMNS - x, ROWS - y - 34)
    handless = relabelled(figure, (figure.labels == Label.HANDS) & (COLUMNS > 200), 0)
    target = relabelled(relabelled(handless, gaps < 36, Label.TOP), gaps < radius, Label.HANDS)
    layout = relabelled(handless, gaps < radius, Label.HANDS).labels
    layout[(gaps < 40) & (layout == 0) & (y + 30 < ROWS)] = Label.BOTTOM
    layout = with_joined_hands(layout, target, OUTFIT, warped(context, figure, figure))
    assert (layout[gaps < radius] == Label.HANDS).all() == stays
    assert (layout[round(y) + 18, round(x)] == Label.TOP) == stays


def test_a_long_coat_narrows_a_wide_stance_and_widens_none(host):
    context = host.context()
    coat = (ROWS > 320) & (ROWS < 470) & (np.abs(np.abs(COLUMNS - 200) - 80) < 30)
    together, apart = mannequin(context, stride=-0.06), mannequin(context, stride=0.08)
    posed = with_stance_of(context, relabelled(together, coat, Label.OUTER), apart)
    shoes = np.nonzero(dressed(context, together, posed) == Label.SHOES)[1]
    assert np.ptp(shoes) < np.ptp(np.nonzero(together.labels == Label.SHOES)[1]) + 10
    assert with_stance_of(context, relabelled(apart, coat, Label.OUTER), together) is together


def test_a_stance_that_hides_a_shoe_is_not_taken(host):
    context = host.context()
    figure = mannequin(context)
    assert with_stance_of(context, figure, figure) is not figure
    hidden = (figure.labels == Label.SHOES) & (COLUMNS > 200)
    assert with_stance_of(context, relabelled(figure, hidden, 0), figure) is figure


def test_two_shoes_do_not_land_on_one_spot(host):
    context = host.context()
    source = mannequin(context)
    in_line = {Joint.LEFT_ANKLE: (0.01, 1.3), Joint.RIGHT_ANKLE: (-0.01, 1.3)}
    middles = [
        piece.area[1].start + np.nonzero(piece.labels == Label.SHOES)[1].mean()
        for piece in warped(context, source, mannequin(context, moves=in_line)).pieces
        if piece.section in (Section.LEFT_FOOT, Section.RIGHT_FOOT)
    ]
    assert np.ptp(middles) > 0.07 * source.metre


def test_a_bared_arm_with_no_hand_in_either_photo_goes_behind_the_hip(host):
    context = host.context()
    figure = mannequin(context)
    hands, forearms = figure.labels == Label.HANDS, among(figure.parts, FOREARMS)
    bare = relabelled(figure, forearms, Label.SKIN)
    source, target = relabelled(bare, hands, 0), relabelled(figure, hands, Label.TOP)
    layout = dressed(context, source, with_hands_behind(context, source, target, OUTFIT))
    arms = (layout == Label.SKIN) & (ROWS > 200)
    assert min(arms[:, :200].sum(), arms[:, 200:].sum()) > 200
    for side in (COLUMNS < 200, COLUMNS > 200):
        end = arms & side & (np.nonzero(arms & side)[0].max() - 3 < ROWS)
        assert among(layout[grown(end, 4)], (Label.TOP, Label.BOTTOM)).any()
    assert with_hands_behind(context, bare, target, OUTFIT) is target


def test_a_hand_that_held_a_bag_is_not_lent_to_a_sleeve(host):
    context = host.context()
    figure = mannequin(context)
    hands = figure.labels == Label.HANDS
    source = relabelled(figure, grown(hands, 12) & (figure.labels == 0) & (ROWS > 290), Label.BAG)
    assert Label.HANDS not in dressed(context, source, relabelled(figure, hands, Label.TOP))


def test_a_forearm_that_shows_no_skin_beside_a_bare_one_is_behind_the_trunk(host):
    context = host.context()
    figure = mannequin(
        context, moves={Joint.LEFT_ELBOW: (0.2, 0.26), Joint.LEFT_WRIST: (0.03, 0.42)}
    )
    right = among(figure.parts, (Part.RIGHT_FOREARM, Part.RIGHT_HAND, Part.RIGHT_FINGERS))
    sleeved = relabelled(figure, (figure.labels == Label.HANDS) & ~right, Label.TOP)
    for target, in_front in ((sleeved, True), (relabelled(sleeved, right, Label.SKIN), False)):
        order = [piece.section for piece in warped(context, figure, target).pieces]
        assert (order.index(Section.LEFT_FOREARM) > order.index(Section.TRUNK)) == in_front


def test_skin_beside_the_source_s_elbow_makes_no_lump_on_the_new_arm(host):
    context = host.context()
    figure = mannequin(context)
    arms = among(figure.parts, ARM_PARTS) & (figure.labels == Label.TOP) & (ROWS > 170)
    x, y = figure.project(figure.fit.joints[Part.LEFT_FOREARM.joint])
    other_arm = (np.abs(ROWS - y - 15) < 15) & (np.abs(COLUMNS - x - 16) < 16)
    source = relabelled(figure, arms | other_arm, Label.SKIN)
    skin = np.zeros_like(arms)
    for piece in warped(context, source, figure).pieces:
        skin[piece.area] |= (piece.labels == Label.SKIN) & (piece.section != Section.TRUNK)
    assert not skin[other_arm & ~grown(arms, 9)].any()
