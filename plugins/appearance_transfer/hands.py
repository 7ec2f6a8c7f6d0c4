"""An arm cannot end in nothing. Where the old clothes hid a hand, the source lends one."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import (
    area_around,
    area_grid,
    distances_from,
    grown,
    opened,
    points_of,
    specks,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import FOREARMS, Figure, Piece, Section
from wearwhere.hooks.labels import GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.pattern import Pattern

STUB, WHOLE = 0.045, 0.065  # metres a side
NEAR, FINGERS, ASTRAY = 0.06, 0.018, 0.2  # metres
MOST_OF, HANGING = 0.75, 0.4  # a share; a cosine


def without_stubs(source: Figure, target: Figure, moved: frozenset[Label]) -> Figure:
    """With a fingertip that peeps from the old clothes counted as those: alone, it is a stain."""
    theirs, ours = (figure.labels == Label.HANDS for figure in (source, target))
    if not without_specks(theirs, (WHOLE * source.metre) ** 2).any():
        return target
    old = among(target.labels, moved & GARMENTS)
    stubs = specks(grown(ours, 2), (STUB * target.metre + 4) ** 2) & ours
    staying = (target.labels > 0) & ~ours & ~old | target.unseen
    stubs = touching(stubs, grown(old, 2)) & ~touching(stubs, grown(staying, 4))
    return target.absorbing(stubs, old)


def hand_shown(piece: Piece, metre: float) -> float:
    """From 0 to 1: how much of a hand a forearm's `piece` has."""
    return _share_of_hand(piece.labels == Label.HANDS, metre)


def _share_of_hand(mask: np.ndarray, metre: float) -> float:
    solid = opened(mask[area_around(mask, 2)], FINGERS * metre)
    return min(np.count_nonzero(solid) / (WHOLE * metre) ** 2, 1)


def holds_something(pattern: Pattern, forearm: Section) -> bool:
    """Its hand would come without that, and with the fingers that it hid missing."""
    figure, bone = pattern.figure, pattern.skeleton.bones[forearm]
    area = bone.area(ASTRAY * figure.metre, figure.labels.shape)
    hand = pattern.hand(forearm, area)
    things = grown(hand, FINGERS * figure.metre) & (figure.labels[area] == Label.BAG)
    return bool(things.sum() > (FINGERS * figure.metre) ** 2)


def has_bag_below(pattern: Pattern, forearm: Section) -> bool:
    """Whether a handle ends where its hand would be, so that a sleeve hid the grip."""
    figure, bone = pattern.figure, pattern.skeleton.bones[forearm]
    area = bone.area(ASTRAY * figure.metre, figure.labels.shape)
    grip = distances_from(bone.end + 2 * NEAR * figure.metre * bone.along, area)
    bag = figure.labels[area] == Label.BAG
    above = area_grid(area)[..., 1] < bone.end[1]
    return bool((bag & (grip < 1.5 * NEAR * figure.metre)).any() and not (bag & above).any())


def ending_in_cuff(forearm: Piece, metre: float) -> Piece:
    """Without its hand, if it has a sleeve to end in."""
    if _is_bare(forearm, metre):
        return forearm
    cloth = among(forearm.labels, GARMENTS)
    return replace(forearm, labels=forearm.labels * cloth, shown=forearm.shown & cloth)


def with_real_cuff(pattern: Pattern, forearm: Piece) -> Piece:
    """For a hand that goes along: its watch, and its shadow on the cuff, are then no stains."""
    labels, metre = pattern.figure.labels[forearm.area], pattern.figure.metre
    own = pattern.sections[forearm.area] == forearm.section
    hand = pattern.hand(forearm.section, forearm.area)
    things = among(labels, (Label.BAG, Label.HANDS)) & ~hand
    cuff = grown(hand, NEAR * metre) & ~grown(things, FINGERS * metre)
    return replace(forearm, shown=forearm.shown | cuff & own & (forearm.labels == labels))


def _is_bare(forearm: Piece, metre: float) -> bool:
    return bool((forearm.labels == Label.SKIN).sum() > (WHOLE * metre) ** 2)


def has_hand_to_lend(source: Pattern) -> bool:
    """Whether a whole, empty hand shows, on a forearm that hangs as the new one will."""
    metre = source.figure.metre
    return any(
        source.skeleton.bones[forearm].along[1] > HANGING
        and _share_of_hand(source.hand(forearm), metre) > MOST_OF
        and not holds_something(source, forearm)
        for forearm in FOREARMS
    )


def lacks_hand(pattern: Pattern, forearm: Section) -> bool:
    """Whether no hand shows at the end of a forearm that does. A folded arm tucks its hand in."""
    figure, bone = pattern.figure, pattern.skeleton.bones[forearm]
    area = bone.area(3 * NEAR * figure.metre, figure.labels.shape)
    along, across = bone.coordinates(area_grid(area))
    end = np.hypot(along - bone.length - NEAR * figure.metre, across) < 2 * NEAR * figure.metre
    labels = figure.labels[area]
    gloved = (labels[end] == Label.ACCESSORIES).sum() > (STUB * figure.metre) ** 2
    # A hand far from both wrists is the real one, and this forearm an empty sleeve.
    hands = points_of(figure.labels == Label.HANDS)
    gaps = np.minimum(*(pattern.skeleton.bones[each].gap(hands) for each in FOREARMS))
    fingers = (labels[end] == Label.HANDS).sum() > (FINGERS * figure.metre) ** 2
    shown = gloved or fingers or (gaps > ASTRAY * figure.metre).any()
    return bool(
        not shown
        and pattern.skeleton.in_front(forearm)
        and bone.along[1] > HANGING
        and figure.unseen[area][end].sum() < (1 - MOST_OF) * end.sum()
    )


def lent_hand(pattern: Pattern, piece: Piece, replaced: np.ndarray) -> np.ndarray:
    """Over a warped forearm's area: where the source's hand goes, if the target needs it."""
    figure = pattern.figure
    hand = piece.labels == Label.HANDS
    if not hand.any() or not lacks_hand(pattern, piece.section):
        return np.zeros_like(hand)
    # A pocket of clothes that stay still holds the hand, and a cuff is better than half of one.
    free = hand & (replaced | (figure.labels[piece.area] == 0)) & ~figure.unseen[piece.area]
    bare = _is_bare(piece, figure.metre)
    cuff = among(piece.labels, GARMENTS | {Label.SKIN})
    joined = (grown(hand, FINGERS * figure.metre) & cuff).sum() > (FINGERS * figure.metre) ** 2
    whole = joined and hand_shown(piece, figure.metre) > MOST_OF
    return free & (free.sum() > MOST_OF * hand.sum() and (bare or whole))
