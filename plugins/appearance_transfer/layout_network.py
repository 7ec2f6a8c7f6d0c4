"""The `warp_layout` hook with the paper's translation network, which corrects a rough layout."""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import area_around, borders, grown, without_specks
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import ALL_SKIN, LIMB_OF_PART, Label, Labels, Limb, among
from wearwhere.plugins.appearance_transfer import layout
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.lines import real_lines, real_outlines

WEIGHTS = Path(__file__).parent / "weights" / "layout.onnx"
STRIDE = 16  # working pixels to the network's coarsest cell
REACH = 0.02  # metres that it may move a border
# What it tells apart. It moves borders, and each pixel then takes the nearest label of its kind.
KINDS = (
    {Label.BACKGROUND},
    {Label.TOP, Label.OUTER, Label.DRESS, Label.SCARF},
    {Label.BOTTOM, Label.SKIRT, Label.BELT},
    ALL_SKIN,
    {Label.SHOES},
)
KIND_OF_LABEL = np.full(len(Label), len(KINDS), np.uint8)
for _kind, _labels in enumerate(KINDS):
    KIND_OF_LABEL[list(_labels)] = _kind
CHANNELS = len(KINDS) + 6


@hookimpl
def warp_layout(
    context: Context, source: Figure, target: Figure, warp: Warp, moved: frozenset[Label], cut: str
) -> Labels:
    rough = layout.warp_layout(context, target, warp, moved, cut)
    if cut == "target":  # the paper's bypass: this layout is a real one already
        return rough
    index = rough.index.copy()
    kinds = KIND_OF_LABEL.take(index)
    new = (index > 0) & ~target.kept_in(index, moved)
    free = new | ((index == 0) & ~target.blocked)
    free &= grown(borders(kinds) & grown(new, 1), REACH * target.metre) & (kinds < len(KINDS))
    free &= ~(new & among(target.labels, ALL_SKIN))  # no garment is slimmer than the limb in it
    free &= ~grown(index == Label.SHOES, REACH * target.metre)  # they are rigid, and finely shaped
    free &= ~real_lines(warp, target) & ~real_outlines(warp, source, target, REACH * target.metre)
    if not free.any():
        return rough
    area = area_around(free, STRIDE)
    scores = run_padded(WEIGHTS, describe(target, index, moved)[area], STRIDE, "edge")

    rows, columns = np.nonzero(free[area])
    own, chosen = index[area], scores[:, rows, columns].argmax(axis=0)
    side = np.ones((2 * round(REACH * target.metre) + 1,) * 2, np.uint8)
    donors = own * (new[area] | among(own, ALL_SKIN))
    for kind in range(len(KINDS)):
        turned = (chosen == kind) & (kinds[area][rows, columns] != kind)
        at = rows[turned], columns[turned]
        nearby = cv2.dilate(donors * (kinds[area] == kind), side)[at]
        own[at] = np.where((nearby > 0) | (kind == 0), nearby, own[at])
    painted = (own > 0) & ~target.kept_in(index, moved)[area]
    specks = painted & ~without_specks(painted, (REACH * target.metre) ** 2)
    own[specks] = rough.index[area][specks]
    return Labels(index, target.window)


def describe(target: Figure, index: np.ndarray, moved: frozenset[Label]) -> np.ndarray:
    """The network's input for the rough layout `index`: (H, W, CHANNELS) uint8."""
    kinds, limbs = KIND_OF_LABEL.take(index), LIMB_OF_PART.take(target.raster.parts)
    masks = [kinds == kind for kind in range(len(KINDS))]
    masks += [target.kept_in(index, moved), target.labels > 0, limbs == Limb.TRUNK]
    masks += [among(limbs, (Limb.LEFT_ARM, Limb.RIGHT_ARM)), limbs >= Limb.LEFT_LEG]
    relief = cv2.convertScaleAbs(target.relief, alpha=255)
    return cv2.merge([*(mask * np.uint8(255) for mask in masks), relief])
