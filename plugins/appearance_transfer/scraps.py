"""Whatever a new layout leaves adrift is joined on, or goes."""

import numpy as np

from wearwhere.core.imaging import (
    area_around,
    distance_to,
    grown,
    opened,
    regions_of,
    specks,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import BARE, GARMENTS, Label, among, on_legs
from wearwhere.plugins.appearance_transfer.wrists import with_joined_hands

GAP, BRIDGE, ISLAND, SCRAP = 0.1, 0.012, 0.25, 0.1  # metres
THREAD, RAG, GRIP, CRUMB = 0.012, 0.16, 0.03, 0.03  # metres
HIDDEN = 0.25  # a share of what is around the top of a bag
ON_ARM = (Label.HANDS, Label.SKIN, Label.ACCESSORIES)


def without_scraps(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W) in one piece."""
    layout = with_joined_hands(_without_rags(layout, target, moved), target, moved, warp)
    layout = _in_one_piece(layout, target, moved)
    if Label.BAG in moved:
        return _without_loose_bags(layout, target)
    return _without_bags_adrift(layout, target, moved)


def _without_rags(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A bit of new cloth that hangs in the air by a thread is no part of a garment."""
    cloth = among(layout, GARMENTS & moved)
    if not cloth.any():
        return layout
    area, layout = area_around(cloth, 4), layout.copy()
    solid = opened(cloth[area], THREAD * target.metre)
    rags = specks(solid, min((RAG * target.metre) ** 2, 0.1 * solid.sum()))
    rags &= ~touching(rags, target.raster.mask[area] & among(target.labels[area], moved | BARE))
    rags = grown(rags, 2 * THREAD * target.metre) & cloth[area] & (rags | ~solid)
    layout[area][rags] = (target.labels * ~among(target.labels, moved))[area][rags]
    return layout


def _in_one_piece(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A hand or a shoe that has come adrift is joined on. A scrap of the old outfit goes."""
    layout, metre = layout.copy(), target.metre
    whole = (layout > 0) | target.unseen
    for area, island in regions_of(whole, 2 * GAP * metre, min((ISLAND * metre) ** 2, whole.sum())):
        labels, side = layout[area], np.sqrt(island.sum()) / metre
        if not (grown(island, 2) & among(target.labels[area], moved)).any():
            continue  # it stood apart before
        rest = among(labels, GARMENTS | BARE) & ~island
        between = distance_to(island) + distance_to(rest)
        # A shoe that is nowhere near a foot is a mistake of the labels.
        shod = (labels == Label.SHOES) & grown(target.raster.mask[area], CRUMB * metre)
        ends = ((labels == Label.HANDS) | shod)[island].any() and side > CRUMB
        if ends and between.min() < GAP * metre:
            bridge = (between < between.min() + BRIDGE * metre) & (labels == 0)
            labels[bridge] = spread_nearest(labels, rest)[bridge]
        elif side < SCRAP or (labels[island] == Label.BAG).all():
            stays = (labels == Label.HANDS) & ends | among(labels, (Label.HAIR, Label.FACE))
            labels[island & ~stays] = 0
    return layout


def _without_loose_bags(layout: np.ndarray, target: Figure) -> np.ndarray:
    """A source's bag that hung from a hand which is elsewhere now would float."""
    bags, parts = layout == Label.BAG, target.raster.parts
    holders = grown((parts > 0) & ~on_legs(parts), GAP / 2 * target.metre)
    loose = bags & ~touching(bags, holders)
    beneath = spread_nearest(layout, ~loose & (layout > 0)) * (parts > 0)
    return np.where(loose, beneath, layout)


def _without_bags_adrift(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """So would the target's own, where the old clothes hid what held it."""
    layout, grip = layout.copy(), GRIP * target.metre
    for area, bag in regions_of(layout == Label.BAG, GAP * target.metre):
        labels, top = layout[area], bag.copy()
        top[round(bag.any(axis=1).argmax() + grip) :] = False
        above = grown(top, grip) & ~bag
        held = grown(bag, 3) & (among(labels, ON_ARM) | target.unseen[area])
        adrift = above.any() and not held.any() and not labels[above].any()
        if adrift and among(target.labels[area][above], moved).mean() > HIDDEN:
            labels[bag] = 0
    return layout
