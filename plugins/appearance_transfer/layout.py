"""The `warp_layout` hook without learning: the warped pieces, stacked as they are worn."""

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    area_grid,
    closed,
    distance_to,
    grown,
    nearest_in,
    opened,
    softened,
    specks,
    spread_into,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Figure, Section, Warp
from wearwhere.hooks.heads import ON_HEAD
from wearwhere.hooks.labels import ALL_SKIN, BARE, GARMENTS, SLEEVED, Label, Labels, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET
from wearwhere.plugins.appearance_transfer.dressing import dress_section
from wearwhere.plugins.appearance_transfer.legs import with_whole_legs
from wearwhere.plugins.appearance_transfer.lines import real_lines
from wearwhere.plugins.appearance_transfer.pattern import Pattern
from wearwhere.plugins.appearance_transfer.sections import LOWER

HELD = frozenset({Label.HANDS, Label.BAG, Label.ACCESSORIES})
SLIT = 0.008  # metres: a gap narrower than twice this is an accident of the warp
CHIN, SPUR, CAP, TOE_CAP = 0.06, 0.018, 0.06, 0.07  # metres
CONTACT = 0.13  # metres: the widest gap to a neighbour that cloth is drawn across
AT_SHOES = 0.012  # metres in which nothing is tidied, or heels and straps would be


@hookimpl
def warp_layout(
    context: Context, target: Figure, warp: Warp, moved: frozenset[Label], cut: str
) -> Labels:
    pattern = Pattern.of(context, target)
    old = target.labels
    over_all = HELD | ON_HEAD | (set() if moved & ON_HEAD else {Label.SCARF})
    on_top = among(old, over_all) & ~among(old, moved - {Label.HANDS})
    layout, arms = _stacked(context, pattern, warp, moved)
    if cut == "source":
        layout = with_whole_legs(layout, pattern, moved)
    else:
        layout = _in_old_outline(layout, warp, old, moved)
    at_shoes = grown(layout == Label.SHOES, AT_SHOES * target.metre) & ~among(old, BARE)
    layout = np.where(at_shoes, layout, _tidied(layout, target, moved, real_lines(warp, target)))
    layout = _up_to_neighbours(layout, target, moved)
    # What stays gives way only to something new. A bare foot goes with its old shoe.
    stays = (old > 0) & ~among(old, moved)
    stays &= ~(among(pattern.sections, FEET) & (layout == 0) & (Label.SHOES in moved))
    bared = (old == 0) & (layout == Label.LEGS) & (Label.SHOES in moved)  # it goes to its shoe
    bared |= (old == 0) & arms
    layout *= among(layout, moved) | among(old, moved) | (layout == old) | bared
    on_head = among(layout, moved & (ON_HEAD | {Label.ACCESSORIES}) - {Label.FACE})
    on_top &= ~(on_head & (pattern.sections == Section.HEAD) & (old != Label.FACE))
    layout = np.where(on_top | (stays & ~among(layout, moved - ALL_SKIN)), old, layout)
    layout[_behind_something(target)] = 0
    if Label.FACE not in moved:
        layout[(layout == Label.FACE) & (old != Label.FACE)] = Label.SKIN
    return Labels(layout, target.window)


def _stacked(
    context: Context, pattern: Pattern, warp: Warp, moved: frozenset[Label]
) -> tuple[np.ndarray, np.ndarray]:
    """The labels (H, W) of every section, the nearest on top, and the mask of their bare arms."""
    old = pattern.figure.labels
    layout, (arms, real) = np.zeros_like(old), np.zeros((2, *old.shape), bool)
    sections = context.each(lambda piece: dress_section(pattern, piece, moved), warp.pieces)
    # Trousers that hide the source's shoes fall over the target's too.
    shoes = sum(np.count_nonzero(piece.labels == Label.SHOES) for piece in warp.pieces)
    to_the_floor = Label.BOTTOM in moved and shoes < (TOE_CAP * pattern.figure.metre) ** 2
    for piece, dressed in zip(warp.pieces, sections, strict=True):
        area = piece.area
        # Cloth that only may have hung behind the source's arm hides none of the target's.
        guess = among(dressed, moved) & ~piece.shown & ~pattern.skeleton.trunk[area]
        guess &= piece.section == Section.TRUNK
        on = (dressed > 0) & ~(guess & arms[area])
        bare = among(dressed, ALL_SKIN) & (piece.section in (*ARMS[0], *ARMS[1]))
        if piece.section in (upper for upper, _ in ARMS):  # a strap or a cap sleeve is the trunk's
            along = pattern.skeleton.bones[piece.section].coordinates(area_grid(area))[0]
            on &= ~(bare & real[area] & (along < CAP * pattern.figure.metre))
        elif piece.section in FEET and to_the_floor:
            on &= layout[area] != Label.BOTTOM
        elif piece.section == Section.TRUNK:
            real[area] = piece.shown & among(dressed, moved & SLEEVED)
        layout[area][on], arms[area][on] = dressed[on], bare[on]
    return layout, arms


def _behind_something(figure: Figure) -> np.ndarray:
    """Where new cloth would cover what stands in front: a neighbour, or a table and its sides."""
    furniture = figure.blocked & ~figure.unseen
    beside = grown(furniture, 0.15 * figure.metre) & ~grown(figure.labels > 0, 2)
    return (figure.blocked | beside) & (figure.labels == 0)


def _up_to_neighbours(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """Two people who touched still touch. A gap between them would show invented background."""
    cloth, reach = among(layout, moved & GARMENTS), CONTACT * target.metre
    gaps = (layout == 0) & among(target.labels, moved & GARMENTS)
    if not target.others.any() or not cloth.any() or not gaps.any():
        return layout
    nearest, distance = nearest_in(layout > 0)
    gaps &= (distance + distance_to(target.others) < reach) & cloth.take(nearest)
    return np.where(gaps, layout.take(nearest), layout)


def _tidied(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], real: np.ndarray
) -> np.ndarray:
    """Close the slits between pieces, drop crumbs, and smooth the outline."""
    metre, old = target.metre, target.labels
    stays = (old > 0) & ~among(old, moved)
    figure = (layout > 0) | stays
    slits = closed(figure & ~among(layout, BARE | {Label.SHOES}), 2 * SLIT * metre) & (old > 0)
    filled = slits | closed(figure, SLIT * metre / 2)
    # A head sits on its neck, though the fit may have the neck a little to one side.
    under_chin = grown(old == Label.FACE, CHIN * metre) & (old > 0)
    if (under_chin & ~filled).any():
        filled |= closed(figure, CHIN * metre / 2) & under_chin
    filled |= specks(~filled, (0.04 * metre) ** 2) & (old > 0)
    filled = without_specks(softened(filled, 0.008 * metre) > 0.5, (0.05 * metre) ** 2)
    spurs = (layout == Label.LEGS) & ~stays
    if spurs.any():
        filled &= ~spurs | opened(filled, SPUR * metre)
    skin = among(layout, ALL_SKIN)
    ragged = (softened(skin, 0.008 * metre) < 0.5) & skin & ~stays & (layout != Label.HANDS)
    ragged |= (softened(skin | ~filled, 0.008 * metre) > 0.62) & grown(skin, 2) & ~skin & ~stays
    ragged &= ~real
    # A scrap of skin in the middle of a sleeve is the source's wrist, come along by mistake.
    joined = grown(stays & ~among(old, BARE), 2) | ~filled | (layout == Label.HANDS)
    joined = touching(skin, joined)
    ragged |= specks(skin, (0.1 * metre) ** 2) & (layout != Label.LEGS) & ~joined
    tidy = spread_into(layout, (layout > 0) & ~ragged, filled)
    # Cloth can hang looser to close a gap. A limb cannot swell.
    cloth = among(layout, moved & GARMENTS)
    gaps = (layout == 0) & grown(cloth, 0.04 * metre) & ~grown(skin, 1)
    gaps &= filled & among(tidy, ALL_SKIN)
    np.copyto(tidy, spread_into(layout, cloth, gaps), where=gaps)
    return tidy * (filled & ((layout > 0) | ~stays))


def _in_old_outline(
    layout: np.ndarray, warp: Warp, old: np.ndarray, moved: frozenset[Label]
) -> np.ndarray:
    """The target's own garments, each in the nearest source cloth that can stand for it."""
    worn = moved & (GARMENTS | {Label.SHOES})
    result = np.where(among(old, moved - worn) | among(layout, moved - worn), layout, old)
    cloth = warp.labels(old.shape, worn)
    upper = SLEEVED | {Label.SCARF}
    for olds, *choices in (
        (upper - {Label.DRESS}, upper | {Label.BELT}, GARMENTS),
        (LOWER, LOWER | {Label.BELT}, {Label.DRESS}, GARMENTS),
        ({Label.DRESS, Label.BELT}, GARMENTS),
        ({Label.SHOES}, {Label.SHOES}),
    ):
        where = among(old, olds & worn)
        for kinds in choices:
            if where.any() and among(cloth, kinds - {Label.BELT}).any():
                result[where] = spread_nearest(cloth, among(cloth, kinds))[where]
                break
    return result
