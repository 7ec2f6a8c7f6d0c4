"""Dressing one section of the target: what is new, what stays, and the skin between."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    Area,
    area_grid,
    closed,
    grown,
    nearest_in,
    opened,
    spread_nearest,
)
from wearwhere.hooks.figures import FOREARMS, Piece, Section
from wearwhere.hooks.labels import (
    ALL_SKIN,
    BARE,
    GARMENTS,
    LIMB_OF_PART,
    SLEEVED,
    Label,
    Part,
    among,
)
from wearwhere.plugins.appearance_transfer.bones import ARMS, FEET, SHINS, WAIST, Bone
from wearwhere.plugins.appearance_transfer.hands import lent_hand
from wearwhere.plugins.appearance_transfer.pattern import LIMB_OF_SECTION, RANK, Pattern
from wearwhere.plugins.appearance_transfer.sections import LOWER

REACH = 0.08  # metres that a garment is stretched to cover the body under it
WRIST, SHAFT = 0.026, 0.03  # metres from the middle of each
LOW_WAIST, MIDRIFF = -0.12, 0.22  # a level; levels from the waist
TUCKED = 0.08  # metres of trouser leg that a boot must hold
PADDING = 0.006  # metres by which clothes make a fitted limb too thick
STRAY, MOST_OF = 0.04, 0.65  # metres that new skin may lie outside the old clothes; a share


def dress_section(pattern: Pattern, piece: Piece, moved: frozenset[Label]) -> np.ndarray:
    """The labels over `piece.area`, for the target's `pattern` and the source's warped `piece`."""
    figure, section, area = pattern.figure, piece.section, piece.area
    if section == Section.BAG:
        return piece.labels
    old, own = figure.labels[area], pattern.sections[area] == section
    replaced = among(old, moved - ALL_SKIN)
    bare = own & among(old, BARE) & (section not in FEET)
    flesh = _flesh(pattern, piece, bare, replaced, moved)
    reach = REACH * figure.metre
    ours = np.zeros_like(old)
    wearable = SLEEVED if section in (*ARMS[0], *ARMS[1]) else GARMENTS | {Label.SHOES}
    if section == Section.HEAD or (section != Section.LEGS and pattern.worn & wearable - moved):
        ours = _stretched(pattern.undressed(section, moved - ALL_SKIN)[area], flesh, reach)
    inside = among(ours, SLEEVED) & (Label.OUTER in moved)  # a jacket must go round it
    theirs = _stretched(piece.labels, bare | flesh | inside, reach)
    new = theirs * among(theirs, moved - ALL_SKIN)
    # Under what was taken off, the target's own things are a guess, and give way to real ones.
    ours = ours * ~(replaced & (new > 0) & (RANK.take(ours) > RANK.take(old)))
    if section == Section.TRUNK and among(new, SLEEVED).any():
        ours = ours * ~(replaced & among(ours, LOWER) & _above_waistband(pattern, area))
    over = (RANK.take(new) > RANK.take(ours)) | ((ours == Label.BELT) & among(new, SLEEVED))
    if moved & LOWER and not moved & SLEEVED:  # the trousers' belt goes under an untucked top too
        over &= (new != Label.BELT) | replaced | ~among(old, SLEEVED)
    dressed = np.where(over, new, ours * ~among(ours, ALL_SKIN))

    uncovered = flesh & (dressed == 0)
    if section == Section.TRUNK:
        # Skin shows where the source's does. A gap between a new top and old trousers is none.
        worn = spread_nearest(dressed, among(dressed, SLEEVED | LOWER))
        if not moved & LOWER and (tops := among(new, SLEEVED)).any():
            inner = tops & (RANK.take(new) == RANK.take(new[tops]).min())
            np.copyto(worn, spread_nearest(new, inner), where=_above_waistband(pattern, area))
        level = pattern.skeleton.level(area_grid(area))
        shows = among(theirs, ALL_SKIN) | (worn == 0) | (level < -0.9)
        if not moved & SLEEVED and (lower := among(new, LOWER)).any():
            # Nor is a midriff that a hand hid.
            guessed = ~piece.shown & (np.abs(level - WAIST) < MIDRIFF)
            shows &= ~guessed
            np.copyto(worn, spread_nearest(new, lower), where=guessed)
        dressed = np.where(uncovered, np.where(shows, np.uint8(Label.SKIN), worn), dressed)
    elif section in LIMB_OF_SECTION:
        dressed[uncovered] = Label.LEGS if section >= Section.LEFT_THIGH else Label.SKIN
        if section in FOREARMS:
            dressed[lent_hand(pattern, piece, replaced)] = Label.HANDS
    elif section == Section.LEGS:
        np.copyto(dressed, theirs, where=theirs == Label.LEGS)
    elif section in FEET:
        np.copyto(dressed, theirs, where=(dressed == 0) & (theirs == Label.LEGS))
        dressed *= ~_hem_over(pattern, piece, dressed == Label.SHOES, moved)
        dressed[_calf_beside(pattern, piece, dressed == Label.SHOES)] = Label.SHOES
    return np.where((dressed == 0) & bare, old, dressed)


def _above_waistband(pattern: Pattern, area: Area) -> np.ndarray:
    """Trousers that were hidden are only guessed at, so they start as low as any could."""
    level = pattern.skeleton.level(area_grid(area))
    seen = level[among(pattern.figure.labels[area], LOWER)]
    return level < min(np.percentile(seen, 1) if len(seen) else 0, LOW_WAIST)


def _stretched(labels: np.ndarray, body: np.ndarray, reach: float) -> np.ndarray:
    if not labels.any() or labels[body].all():
        return labels
    nearest, distance = nearest_in(labels > 0)
    return np.where(body & (distance < reach), labels.take(nearest), labels)


def _flesh(
    pattern: Pattern, piece: Piece, bare: np.ndarray, replaced: np.ndarray, moved: frozenset[Label]
) -> np.ndarray:
    """Where the section's body lies under the clothes that are `replaced`.

    Each cross-section of a limb has one outline: the target's where it is `bare`, or else the
    source's where that shows most of it, or else the mesh's.
    """
    figure, section, area = pattern.figure, piece.section, piece.area
    skeleton, metre = pattern.skeleton, figure.metre
    if section == Section.TRUNK:
        return skeleton.trunk[area] & replaced
    if section not in LIMB_OF_SECTION:
        return np.zeros_like(bare)
    bone, grid = skeleton.bones[section], area_grid(area)
    along, gap = bone.coordinates(grid)[0], bone.gap(grid)
    drawn = LIMB_OF_PART.take(figure.raster.parts[area]) == LIMB_OF_PART[Part[section.name]]
    core = gap < -2 * PADDING * metre
    mesh = core | (grown(drawn, -PADDING * metre) & (gap < 0.02 * metre))
    mesh &= (along > -0.03 * metre) & (along < bone.length + 0.04 * metre)
    wrist = (piece.labels == Label.HANDS) & (along < bone.length + 0.05 * metre) & replaced
    if np.count_nonzero(piece.labels == Label.SKIN) < (2 * WRIST * metre) ** 2:
        wrist &= grown(figure.labels[area] == Label.HANDS, WRIST * metre)  # else it is a blot
    theirs = among(piece.labels, BARE) | wrist
    theirs &= replaced | ((figure.labels[area] == 0) & grown(replaced, STRAY * metre))

    steps = (along.clip(0, None) / 3).astype(np.intp)

    def width(mask: np.ndarray) -> np.ndarray:
        return np.bincount(steps[mask], minlength=steps.max() + 1).take(steps)

    own = width(bare) > 2 * width(mesh & replaced)
    brought = among(piece.labels, moved | ALL_SKIN)
    given = width(brought) > MOST_OF * width(mesh)
    if section in SHINS:  # it is bent to meet the shoe, away from where the mesh has it
        given |= brought.sum() > 0.5 * mesh.sum()
    elif section < Section.LEFT_THIGH:  # the source's trunk often hides half an arm's width
        given &= ~core
    flesh = ~own & (theirs | (mesh & replaced & ~given))
    hand = grid[pattern.hand(section, area)]
    if len(hand) and (piece.labels[(gap < 0) & (along > 0.8 * bone.length)] == Label.SKIN).any():
        # A long sleeve may have left only the fingers in view, and a bare arm must reach them.
        start = bone.start + 0.8 * bone.length * bone.along
        nearest = hand[np.argsort(np.linalg.norm(hand - start, axis=1))[: len(hand) // 4 + 1]]
        flesh |= replaced & (Bone.between(start, nearest.mean(axis=0), 0).gap(grid) < WRIST * metre)
        flesh |= replaced & closed(flesh, WRIST * metre)
    if len(hand) and bone.length > MOST_OF * bone.true_length:
        start = np.percentile(bone.coordinates(hand)[0], 5)
        if start > bone.length / 2:  # or a second wrist would show beside the real one
            flesh &= along < start + WRIST / 2 * metre
    return flesh


def _hem_over(
    pattern: Pattern, piece: Piece, shoe: np.ndarray, moved: frozenset[Label]
) -> np.ndarray:
    """The target's own hem, unless it is slim enough to be tucked into a tall `shoe`."""
    metre, shin = pattern.figure.metre, SHINS[FEET.index(piece.section)]
    old = pattern.figure.labels[piece.area]
    hem = among(old, (LOWER | {Label.DRESS}) - moved)
    rows = (hem & shoe).any(axis=1)
    leg = hem & ((pattern.sections[piece.area] == shin) | (old != Label.BOTTOM))
    spare = np.count_nonzero((leg & ~shoe)[rows]) / max(rows.sum(), 1)
    return hem & (rows.sum() < TUCKED * metre or spare > SHAFT * metre)


def _calf_beside(pattern: Pattern, piece: Piece, boot: np.ndarray) -> np.ndarray:
    """The target's own calf, where it would bulge out beside a `boot`'s shaft."""
    metre, shin = pattern.figure.metre, SHINS[FEET.index(piece.section)]
    shaft = opened(boot, SHAFT * metre).view(np.uint8)
    beside = cv2.dilate(shaft, np.ones((1, 2 * round(STRAY * metre) + 1))).view(bool)
    beside &= np.roll(beside, round(SHAFT * metre), axis=0)  # clear of its rim
    calf = (pattern.sections[piece.area] == shin) & (
        pattern.figure.labels[piece.area] == Label.LEGS
    )
    return beside & calf & (piece.labels != Label.LEGS)
