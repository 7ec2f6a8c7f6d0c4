"""What HAS sees: a first guess at the colours, the layout, and the body under it."""

import cv2
import numpy as np

from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import ALL_SKIN, LIMB_OF_PART, Label, Limb, Part, among

PIXELS_PER_METRE = 200
STRIDE = 16  # the network halves its input four times
KINDS = (
    ALL_SKIN,
    {Label.FACE},
    {Label.HAIR, Label.HEADWEAR},
    {Label.TOP, Label.DRESS},
    {Label.OUTER, Label.SCARF},
    {Label.BOTTOM, Label.SKIRT},
    set(Label) - {Label.BACKGROUND},
)
# The channels. `BODY` starts with disparity.
COLOURS, HOLE, LAYOUT = slice(0, 3), 3, slice(4, 4 + len(KINDS))
BODY = slice(LAYOUT.stop, LAYOUT.stop + 5)
CHANNELS = BODY.stop


def describe(
    colours: np.ndarray, hole: np.ndarray, labels: np.ndarray, body: np.ndarray
) -> np.ndarray:
    """(H, W, CHANNELS) uint8. `colours` (H, W, 3) is only a guess in the mask `hole`."""
    masks = [mask * np.uint8(255) for mask in (hole, *(among(labels, kind) for kind in KINDS))]
    return cv2.merge([*cv2.split(cv2.copyTo(colours, labels)), *masks, *cv2.split(body)])


def body_planes(figure: Figure) -> np.ndarray:
    """(H, W, 5) uint8: disparity, the arms, the legs, and where on the body at rest each pixel is.

    That place is across from the middle and down from the neck, so it tells a knee from a shin.
    """
    surface = figure.fit.surface
    limbs, rest = LIMB_OF_PART[surface.parts], surface.rest
    down = rest[:, 1] - rest[surface.parts == Part.NECK, 1].mean()
    arms, legs = among(limbs, (Limb.LEFT_ARM, Limb.RIGHT_ARM)), limbs >= Limb.LEFT_LEG
    values = np.column_stack(
        [arms, legs, 2 * np.abs(rest[:, 0]), np.sqrt((down / 1.7 + 0.1).clip(0))]
    )
    planes = np.dstack([figure.relief, figure.raster.interpolate(values)])
    return cv2.convertScaleAbs(planes, alpha=255)
