"""Cloth is cut in clean lines. A warped label map has a tremor that the eye sees at once."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    borders,
    distance_to,
    grown,
    opened,
    regions_of,
    specks,
    spread_nearest,
    touching,
)
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import ALL_SKIN, BARE, GARMENTS, Label, among, on_legs
from wearwhere.plugins.appearance_transfer.hems import with_level_hems
from wearwhere.plugins.appearance_transfer.wrists import with_joined_hands

TREMOR, GAP, BRIDGE, ISLAND, SCRAP, HOLE = 0.011, 0.1, 0.012, 0.25, 0.1, 0.085  # metres
THREAD, RAG, PATCH, GRIP = 0.012, 0.16, 0.07, 0.03  # metres
HIDDEN = 0.25  # a share of what is around the top of a bag
ON_ARM = (Label.HANDS, Label.SKIN, Label.ACCESSORIES)
SMOOTHED = GARMENTS | BARE  # a shoe's heel and straps are finer than the tremor
STAYING = 1.15  # a narrow strap or a belt outvotes a little more than its area


def real_lines(warp: Warp, target: Figure) -> np.ndarray:
    """Where any border was photographed from both sides, as a neckline is, and needs no mending."""
    return warp.photographed(target.labels.shape, 3)


def with_clean_lines(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W) in one piece, with the borders of new cloth and skin smoothed."""
    layout = with_joined_hands(_without_rags(layout, target, moved), target, moved, warp)
    layout = _in_one_piece(layout, target, moved)
    layout = _without_stray_skin(layout, target, moved)
    layout = _without_loose_bags(layout, target, moved)
    layout = with_level_hems(layout, target, moved, warp)
    smoothed = _smoothed(layout, target, moved, real_lines(warp, target))
    return _without_holes(smoothed, target, moved)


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


def _without_loose_bags(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A bag would float if it hung from a hand that is elsewhere now, or from the old clothes."""
    bags = layout == Label.BAG
    if Label.BAG not in moved:
        for area, bag in regions_of(bags, GAP * target.metre):
            top = (
                bag
                & (np.arange(len(bag)) < bag.any(axis=1).argmax() + GRIP * target.metre)[:, None]
            )
            old, above = target.labels[area], grown(top, GRIP * target.metre) & ~bag
            held = grown(bag, 3) & (among(layout[area], ON_ARM) | target.unseen[area])
            adrift = not held.any() and not (layout[area][above] > 0).any()
            if adrift and among(old[above], moved).mean() > HIDDEN:
                layout = layout.copy()
                layout[area][bag] = 0
        return layout
    parts = target.raster.parts
    holders = grown((parts > 0) & ~on_legs(parts), GAP / 2 * target.metre)
    loose = bags & ~touching(bags, holders)
    beneath = spread_nearest(layout, ~loose) * (parts > 0)
    return np.where(loose, beneath, layout)


def _without_stray_skin(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A patch of skin in the midst of cloth, which leads to no hand or neck, reads as a tear."""
    layout, cloth = layout.copy(), among(layout, GARMENTS & moved)
    for area, patch in regions_of(among(layout, ALL_SKIN), 4, (PATCH * target.metre) ** 2):
        labels, ring = layout[area], grown(patch, 2) & ~patch
        own_hand = Label.HANDS in target.labels[area][patch]
        alone = (cloth[area] | (labels == 0))[ring].all() and cloth[area][ring].mean() > 0.5
        if alone and not own_hand and Label.LEGS not in labels[patch]:
            labels[patch] = spread_nearest(labels, cloth[area])[patch]
    return layout


def _without_holes(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A small hole in new cloth reads as a tear, even where it is a gap between two limbs."""
    open_air, layout = (layout == 0) & ~target.unseen, layout.copy()
    for area, hole in regions_of(open_air, 2, (HOLE * target.metre) ** 2):
        labels = layout[area]
        cloth = among(labels, GARMENTS & moved)
        if cloth[grown(hole, 1) & ~hole].mean() > 0.9:
            labels[hole] = spread_nearest(labels, cloth)[hole]
    return layout


def _in_one_piece(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """A hand or a shoe that has come adrift is joined on. A scrap of the old outfit goes."""
    count, regions, stats, _ = cv2.connectedComponentsWithStats(
        ((layout > 0) | target.unseen).view("u1")
    )
    if count <= 2:
        return layout
    sizes, layout, gap = stats[:, cv2.CC_STAT_AREA], layout.copy(), GAP * target.metre
    for number in np.flatnonzero(sizes[1:] < (ISLAND * target.metre) ** 2) + 1:
        area = area_around(regions == number, 2 * gap)
        labels, island = layout[area], regions[area] == number
        if not (grown(island, 2) & among(target.labels[area], moved)).any():
            continue  # it stood apart before
        rest = among(labels, SMOOTHED) & ~island
        between = distance_to(island) + distance_to(rest)
        if among(labels[island], (Label.HANDS, Label.SHOES)).any() and between.min() < gap:
            bridge = (between < between.min() + BRIDGE * target.metre) & (labels == 0)
            labels[bridge] = spread_nearest(labels, rest)[bridge]
        elif sizes[number] < (SCRAP * target.metre) ** 2 or (labels[island] == Label.BAG).all():
            labels[island & ~among(labels, (Label.HAIR, Label.FACE, Label.HANDS))] = 0
    return layout


def _smoothed(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], real: np.ndarray
) -> np.ndarray:
    new = among(layout, SMOOTHED) & ~target.kept_in(layout, moved)
    if not new.any():
        return layout
    side = 2 * round(TREMOR * target.metre) + 1
    area, layout = area_around(new, side), layout.copy()
    labels, new = layout[area], new[area]
    open_air = (labels == 0) & ~target.unseen[area]
    free = (new | open_air) & grown(borders(labels) & new, side / 3)
    skin = among(labels, BARE)
    present = np.flatnonzero(np.bincount(labels[new]))
    voters = [(0, labels == 0)] + [(n, (labels == n) & (new | skin)) for n in present]
    votes = np.array(
        [
            cv2.blur(cv2.blur(m * np.uint8(255), (side, side)), (side, side))[free]
            for _, m in voters
        ],
        np.float32,
    )
    choices = np.array([label for label, _ in voters], np.uint8)
    votes[among(choices, GARMENTS)] *= STAYING
    chosen = np.where(real[area][free], cv2.medianBlur(labels, 5)[free], choices[votes.argmax(0)])
    # The target's own skin is never cut away, and new skin is only ever put where clothes were.
    old = target.labels[area][free]
    refused = ((chosen == 0) & (old > 0) & ~among(old, moved)) | (
        among(chosen, BARE) & (chosen == old)
    )
    labels[free] = np.where(refused, labels[free], chosen)
    return layout
