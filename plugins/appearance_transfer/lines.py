"""Cloth is cut in clean lines. A warped label map has a tremor that the eye sees at once."""

import cv2
import numpy as np

from wearwhere.core.imaging import (
    area_around,
    borders,
    grown,
    regions_of,
    spread_into,
)
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import ALL_SKIN, BARE, GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.hems import with_level_hems
from wearwhere.plugins.appearance_transfer.scraps import without_scraps
from wearwhere.plugins.appearance_transfer.wrists import without_cuff_marks

TREMOR, HOLE, PATCH = 0.011, 0.085, 0.07  # metres
SMOOTHED = GARMENTS | BARE  # a shoe's heel and straps are finer than the tremor
STAYING = 1.15  # a narrow strap or a belt outvotes a little more than its area


def real_lines(warp: Warp, target: Figure) -> np.ndarray:
    """Where any border was photographed from both sides, as a neckline is, and needs no mending."""
    return warp.photographed(target.labels.shape, 3)


def with_clean_lines(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W) in one piece, with the borders of new cloth and skin smoothed."""
    layout = without_scraps(layout, target, moved, warp)
    layout = with_level_hems(layout, target, moved, warp)
    smoothed = _smoothed(layout, target, moved, real_lines(warp, target))
    return without_cuff_marks(_without_tears(smoothed, target, moved), target, moved, warp)


def _without_tears(layout: np.ndarray, target: Figure, moved: frozenset[Label]) -> np.ndarray:
    """Skin that leads to no hand or neck, or a small hole, reads as a tear in new cloth."""
    layout, cloth = layout.copy(), among(layout, GARMENTS & moved)
    for area, patch in regions_of(among(layout, ALL_SKIN), 4, (PATCH * target.metre) ** 2):
        labels, ring = layout[area], grown(patch, 2) & ~patch
        own_hand = Label.HANDS in target.labels[area][patch]
        alone = (cloth[area] | (labels == 0))[ring].all() and cloth[area][ring].mean() > 0.5
        if alone and not own_hand and Label.LEGS not in labels[patch]:
            labels[:] = spread_into(labels, cloth[area], patch)
    for area, hole in regions_of((layout == 0) & ~target.unseen, 2, (HOLE * target.metre) ** 2):
        # Where the old clothes were, it is as much a tear in cloth that stays.
        worn = among(target.labels[area][hole], moved).mean() > 0.5
        cloth = among(layout[area], GARMENTS if worn else GARMENTS & moved)
        if cloth[grown(hole, 1) & ~hole].mean() > 0.9:
            layout[area] = spread_into(layout[area], cloth, hole)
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
