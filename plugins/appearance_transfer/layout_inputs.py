"""What the layout network sees: the stacked layout, how it was pieced together, and the body."""

import cv2
import numpy as np

from wearwhere.core.imaging import grown
from wearwhere.hooks.figures import Figure, Section, Warp
from wearwhere.hooks.labels import ALL_SKIN, LIMB_OF_PART, Label, Limb, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.fields import read_at

PIXELS_PER_METRE = 150
STRIDE = 16  # the network halves its input four times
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
# The channels. `PIECED` are those that tell of the warped pieces, and not of the target.
KEPT, CHANNELS = len(KINDS), len(KINDS) + 12
PIECED = (*range(KEPT), *range(KEPT + 3, KEPT + 8))


def describe(
    source: Figure, target: Figure, warp: Warp, index: np.ndarray, moved: frozenset[Label]
) -> np.ndarray:
    """The input for the rough layout `index`: (H, W, CHANNELS) uint8, on the target's grid."""
    kinds, limbs = KIND_OF_LABEL.take(index), LIMB_OF_PART.take(target.raster.parts)
    sections, outlines = warp.sections(index.shape), np.zeros(index.shape, bool)
    air = (source.labels == 0) & ~source.blocked
    for piece in warp.pieces:
        if piece.section != Section.HEAD:
            beyond = read_at(air, source.window.from_photo(piece.field))
            outlines[piece.area] |= piece.shown & grown(beyond, 3)
    masks = [kinds == kind for kind in range(len(KINDS))]
    masks += [target.kept_in(index, moved), target.labels == Label.HANDS, target.labels > 0]
    masks += [warp.photographed(index.shape), outlines]
    masks += [among(sections, pieces) for pieces in ((*ARMS[0], *ARMS[1]), *LEGS)]
    masks += [limbs == Limb.TRUNK, among(limbs, (Limb.LEFT_ARM, Limb.RIGHT_ARM))]
    masks += [limbs >= Limb.LEFT_LEG]
    relief = cv2.convertScaleAbs(target.relief, alpha=255)
    return cv2.merge([*(mask * np.uint8(255) for mask in masks), relief])


def at_network_scale(planes: np.ndarray, metre: float) -> np.ndarray:
    """`planes` (H, W, C) uint8 of `metre` pixels a metre, at `PIXELS_PER_METRE`."""
    size = [max(round(side * PIXELS_PER_METRE / metre), 1) for side in planes.shape[1::-1]]
    return cv2.merge([cv2.resize(p, size, interpolation=cv2.INTER_AREA) for p in cv2.split(planes)])
