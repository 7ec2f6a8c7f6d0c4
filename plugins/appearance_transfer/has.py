"""The `synthesise` hook with the paper's HAS network: it corrects what had to be invented.

Photographed pixels are already right, so the correction is confined to the rest and its seams.
"""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Window, area_around, grown, softened
from wearwhere.hooks.figures import Figure, Painting, Warp
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.pattern import LOWER
from wearwhere.plugins.appearance_transfer.sections import SLEEVED

WEIGHTS = Path(__file__).parent / "weights" / "has.onnx"
STRIDE = 8  # the network halves its input three times
SEAM = 3  # working pixels
CONTEXT = 12
# The input's channels.
COLOURS, REACH, BODY_COLOURS, DISPARITY, LAYOUT = slice(0, 3), 3, slice(5, 8), 8, slice(9, 14)
SKIN, CHANNELS = LAYOUT.start + 2, LAYOUT.stop


@hookimpl
def synthesise(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    body_colours: np.ndarray,
    window: Window,
    seed: int,
) -> Painting:
    painting = laid(context, source, target, warp, layout, moved, body_colours, window, seed)
    if not painting.invented.any():
        return painting
    area = area_around(painting.invented, CONTEXT)
    inputs = describe(painting, target, layout.on(target.window), body_colours)[area]
    correction = np.dstack(list(run_padded(WEIGHTS, inputs, STRIDE, "constant")))

    grid = target.window.part(area)
    under = window.area_under(grid)
    correction = grid.carry(correction, window.part(under), smooth=True)
    painting.pixels[under] = cv2.add(painting.pixels[under], correction, dtype=cv2.CV_8U)
    return painting


def describe(
    painting: Painting, target: Figure, labels: np.ndarray, body_colours: np.ndarray
) -> np.ndarray:
    """The network's input, (H, W, CHANNELS) uint8 on the working grid."""
    person = grown(labels > 0, 1).view(np.uint8)
    colours = cv2.copyTo(painting.window.shrink(painting.pixels, target.window), person)
    reach = softened(grown(painting.invented, SEAM), 1.0)
    kinds = (SLEEVED, LOWER, ALL_SKIN, {Label.SHOES}, {Label.BACKGROUND})
    return cv2.merge(
        [
            *cv2.split(colours),
            cv2.convertScaleAbs(reach, alpha=255),
            painting.invented * np.uint8(255),
            *cv2.split(body_colours),
            cv2.convertScaleAbs(target.relief, alpha=255),
            *(among(labels, kind) * np.uint8(255) for kind in kinds),
        ]
    )
