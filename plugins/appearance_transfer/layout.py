"""The `warp_layout` hook without learning: the warped pieces, stacked as they are worn."""

import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Area,
    area_grid,
    closed,
    grown,
    nearest_in,
    softened,
    spread_nearest,
    touching,
    without_specks,
)
from wearwhere.hooks.figures import Figure, Piece, Section, Warp
from wearwhere.hooks.labels import BARE, GARMENTS, Label, Labels, among
from wearwhere.plugins.appearance_transfer.bones import FEET
from wearwhere.plugins.appearance_transfer.pattern import LOWER, Pattern
from wearwhere.plugins.appearance_transfer.sections import ON_HEAD, SLEEVED

# From the skin outward.
_WORN_ORDER = [Label.FACE, Label.SHOES, Label.BOTTOM, Label.SKIRT, Label.DRESS, Label.TOP]
_WORN_ORDER += [Label.BELT, Label.OUTER, Label.SCARF, Label.ACCESSORIES, Label.HAIR, Label.HEADWEAR]
RANK = np.zeros(len(Label), np.uint8)
RANK[[*_WORN_ORDER, Label.BAG]] = np.arange(1, len(_WORN_ORDER) + 2)
SKIN = BARE | {Label.HANDS}
SLIT = 0.008  # metres: a gap narrower than twice this is an accident of the warp


@hookimpl
def warp_layout(
    context: Context, target: Figure, warp: Warp, moved: frozenset[Label], cut: str
) -> Labels:
    pattern = Pattern.of(context, target)
    old = target.labels
    on_top = _stays_on_top(pattern, moved)
    layout = np.zeros_like(old)
    for piece in warp.pieces:
        dressed = _dress_section(pattern, piece, moved)
        np.copyto(layout[piece.area], dressed, where=dressed > 0)
    if cut == "target":
        layout = _in_old_outline(layout, warp, old, moved)
    else:
        layout = _tidied(layout, target, moved)
    # Nothing that stays may be lost: only something new can take its place.
    stays = (old > 0) & ~among(old, moved)
    revealed = stays & ~among(layout, moved | SKIN) | (
        stays & among(old, SKIN) & among(layout, SKIN)
    )
    hat = among(layout, moved & {Label.HEADWEAR, Label.HAIR, Label.ACCESSORIES}) & among(
        old, ON_HEAD
    )
    layout = np.where((on_top & ~hat) | (revealed & ~_dropped(pattern, layout, moved)), old, layout)
    layout[_behind_something(pattern)] = 0
    return Labels(layout, target.window)


def _stays_on_top(pattern: Pattern, moved: frozenset[Label]) -> np.ndarray:
    """The target's head, hands and held things."""
    old = pattern.figure.labels
    hands = old == Label.HANDS
    trinkets = old == Label.ACCESSORIES
    held = touching(trinkets, grown(hands, 2) | (pattern.sections != Section.TRUNK))
    return hands | ((among(old, ON_HEAD | {Label.BAG}) | held) & ~among(old, moved))


def _dropped(pattern: Pattern, layout: np.ndarray, moved: frozenset[Label]) -> np.ndarray:
    """Skin that sticks out from under something new, such as a foot beside its new shoe."""
    return among(pattern.sections, FEET) & (layout == 0) & (Label.SHOES in moved)


def _behind_something(pattern: Pattern) -> np.ndarray:
    """Where new cloth would cover what stands in front: a neighbour, or a table and its sides."""
    figure = pattern.figure
    furniture = pattern.blocked & ~figure.unseen
    beside = grown(furniture, 0.15 * figure.metre) & ~grown(figure.labels > 0, 2)
    return (pattern.blocked | beside) & (figure.labels == 0)


def _dress_section(pattern: Pattern, piece: Piece, moved: frozenset[Label]) -> np.ndarray:
    """The labels of one section over `piece.area`: what is new, what stays, and skin between."""
    figure, section, area = pattern.figure, piece.section, piece.area
    old, own = figure.labels[area], pattern.sections[area] == section
    replaced = among(old, moved)
    bare = own & among(old, BARE)
    theirs = piece.labels
    if theirs.any():  # the body itself is never left out, whatever the garment's own outline
        body = (bare & (section not in FEET)) | (_core(pattern, section, area) & replaced)
        nearest, distance = nearest_in(theirs > 0)
        theirs = np.where(body & (distance < 0.08 * figure.metre), theirs.take(nearest), theirs)
    kept = _placed(pattern.piece(section, moved - SKIN), area, figure.labels.shape)
    new = theirs * among(theirs, moved - SKIN)
    dressed = np.where(RANK.take(new) > RANK.take(kept), new, kept * ~among(kept, SKIN))

    # A limb was inside its old clothes, so new skin is too; where it was bare, it is its own shape.
    was_bare = spread_nearest(among(old, SKIN), own & (replaced | among(old, SKIN)))
    uncovered = replaced & ~was_bare & (dressed == 0)
    skin = np.where(among(theirs, SKIN), theirs, kept * among(kept, SKIN) * (theirs > 0))
    if section == Section.TRUNK:  # a gap between a new top and old trousers is no bare midriff
        gap = uncovered & (skin > 0) & ~among(theirs, SKIN)
        skin = np.where(gap, spread_nearest(dressed, among(dressed, SLEEVED | LOWER)), skin)
    elif (own & (old == Label.HANDS)).sum() > (0.03 * figure.metre) ** 2:
        skin[skin == Label.HANDS] = Label.SKIN
        skin[~_core(pattern, section, area, 0.012) & (theirs == Label.HANDS)] = 0
    dressed = np.where(uncovered, skin, dressed)
    return np.where((dressed == 0) & bare & (section not in FEET), old, dressed)


def _placed(piece: Piece, area: Area, shape: tuple[int, ...]) -> np.ndarray:
    whole = np.zeros(shape, np.uint8)
    whole[piece.area] = piece.labels
    return whole[area]


def _core(pattern: Pattern, section: Section, area: Area, margin: float = -0.005) -> np.ndarray:
    """Where the section's flesh surely is."""
    skeleton, margin = pattern.skeleton, margin * pattern.figure.metre
    if section == Section.TRUNK:
        return grown(skeleton.trunk[area], margin)
    if section not in skeleton.bones or section in FEET:
        return np.zeros_like(skeleton.trunk[area])
    bone, grid = skeleton.bones[section], area_grid(area)
    along = bone.coordinates(grid)[0]
    return (
        (bone.gap(grid) < margin)
        & (along > 0)
        & (along < bone.length + 0.02 * pattern.figure.metre)
    )


def _tidied(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """Close the slits between pieces, drop crumbs, and smooth the outline."""
    metre, old = target.metre, target.labels
    stays = (old > 0) & ~among(old, moved)
    figure = (layout > 0) | stays
    filled = (
        figure | (closed(figure, 2.5 * SLIT * metre) & (old > 0)) | closed(figure, SLIT * metre / 2)
    )
    filled |= ~without_specks(~filled, (0.04 * metre) ** 2) & (old > 0)
    filled = without_specks(softened(filled, 0.005 * metre) > 0.5, (0.05 * metre) ** 2)
    return spread_nearest(layout, layout > 0) * (filled & ((layout > 0) | ~stays))


def _in_old_outline(
    layout: np.ndarray, warp: Warp, old: np.ndarray, moved: frozenset[Label]
) -> np.ndarray:
    """The target's own garments, each in the nearest source cloth that can stand for it."""
    worn = moved & (GARMENTS | {Label.SHOES})
    result = np.where(among(old, moved - worn) | among(layout, moved - worn), layout, old)
    cloth = np.zeros_like(old)
    for piece in warp.pieces:
        np.copyto(cloth[piece.area], piece.labels, where=among(piece.labels, worn))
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
