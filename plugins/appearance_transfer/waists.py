"""Where a top ends and a bottom begins, when only one of them moves."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import area_grid, grown, points_of, regions_of
from wearwhere.hooks.figures import FOREARMS, Figure
from wearwhere.hooks.labels import SLEEVED, Label, Part, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, WAIST, Skeleton
from wearwhere.plugins.appearance_transfer.sections import LOWER, assign_sections

LOW_HEM = 0.08  # in trunk lengths below the hip joints
AT_HIPS = (Part.LOWER_SPINE, Part.PELVIS, Part.LEFT_THIGH, Part.RIGHT_THIGH)
SAG = 0.3  # a hem goes round the body: levels that it rises, a trunk's length to the side
BARE, UNEVEN = 0.06, 0.03  # metres: a side of skin; by which two cuffs differ
BELOW_BELT, MOSTLY = 0.05, 0.8  # metres; a share


def divided(
    figure: Figure, garments: frozenset[Label] = frozenset({Label.DRESS}), level: float = WAIST
) -> Figure:
    """With these `garments` as a top, and below `level` a skirt."""
    long = among(figure.labels, garments)
    if not long.any():
        return figure
    labels = figure.labels.copy()
    skeleton = Skeleton(figure)
    belt = skeleton.level(points_of(labels == Label.BELT))
    if garments == {Label.DRESS} and len(belt) and abs(np.median(belt) - WAIST) < 0.2:  # a waist
        level = float(np.median(belt))
    bust = labels[among(figure.raster.parts, (Part.CHEST, Part.MIDDLE_SPINE))]
    if garments == {Label.DRESS} and (bust == Label.TOP).sum() > 3 * (bust == Label.DRESS).sum():
        level = -1  # all that shows is a skirt, however high its waist
    points = points_of(long)
    aside = skeleton.spine.coordinates(points)[1] / skeleton.spine.length
    below = skeleton.level(points) > level - SAG * np.minimum(aside**2, 0.15)
    on_arms = _sleeves(skeleton)[long]
    above = np.where(labels[long] == Label.DRESS, Label.TOP, labels[long])
    labels[long] = np.where(below & ~on_arms, Label.SKIRT, above)
    return replace(figure, labels=labels)


def _sleeves(skeleton: Skeleton) -> np.ndarray:
    """They come in pairs. Past where one forearm is bare, cloth over the other only hides it."""
    figure, sections = skeleton.figure, assign_sections(skeleton)
    sleeves, cuff = among(sections, (*ARMS[0], *ARMS[1])), np.inf
    along = {
        arm: skeleton.bones[arm].coordinates(points_of(sections == arm))[0] for arm in FOREARMS
    }
    for arm in FOREARMS:
        bare = along[arm][figure.labels[sections == arm] == Label.SKIN]
        if len(bare) > (BARE * figure.metre) ** 2:
            cuff = min(cuff, np.percentile(bare, 10) + UNEVEN * figure.metre)
    for arm in FOREARMS:
        sleeves[sections == arm] = along[arm] < cuff
    return sleeves


def waistband(figure: Figure) -> float:
    """The level, from the waist to the hips, down to which a top hides the trousers or skirt."""
    upper = among(figure.labels, SLEEVED) & among(figure.raster.parts, AT_HIPS)
    levels = Skeleton(figure).level(points_of(upper))
    return float(np.clip(np.percentile(levels, 90), WAIST, LOW_HEM)) if len(levels) else WAIST


def without_stray_tops(figure: Figure) -> Figure:
    """A piece of top that hangs by itself from the skirt is the parser's mistake for its flare."""
    skeleton, strays = Skeleton(figure), np.zeros(figure.labels.shape, bool)
    lower = among(figure.labels, LOWER)
    for area, piece in regions_of(among(figure.labels, SLEEVED), 3):
        low = skeleton.level(area_grid(area)[piece]).min() > WAIST
        # On the body, it is a cuff or a peplum that a strap or a belt cuts off.
        flaring = (~figure.raster.mask[area][piece]).mean() > MOSTLY
        strays[area] |= piece & (low and flaring and lower[area][grown(piece, 2)].any())
    return figure.absorbing(strays, lower)


def with_belt_of_top(figure: Figure) -> Figure:
    """A belt that is worn over the top is part of that, and stays or goes with it."""
    belt, tops = figure.labels == Label.BELT, among(figure.labels, SLEEVED)
    under = np.roll(belt, round(BELOW_BELT * figure.metre), axis=0) & ~belt
    worn_over = np.count_nonzero(tops & under) > MOSTLY * np.count_nonzero(under)
    return figure.absorbing(belt, tops) if worn_over else figure
