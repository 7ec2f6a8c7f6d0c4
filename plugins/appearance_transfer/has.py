"""The `synthesise` hook with the paper's HAS network: it draws what nobody photographed.

It draws softly, so real skin lends its skin detail, and its cloth only guides a quilt.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Window, area_around, grown, softened, spread_nearest
from wearwhere.hooks.figures import Figure, Painting, Warp
from wearwhere.hooks.labels import ALL_SKIN, BARE, Label, Labels, among
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.has_inputs import (
    HOLE,
    PIXELS_PER_METRE,
    STRIDE,
    body_planes,
    describe,
)
from wearwhere.plugins.appearance_transfer.image_network import run_padded
from wearwhere.plugins.appearance_transfer.inventing import continued, invent
from wearwhere.plugins.appearance_transfer.skin import SEAM, skin_tone, with_detail

WEIGHTS = Path(__file__).parent / "weights" / "has.onnx"
CONTEXT = 0.1  # metres
TRUST = 0.45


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
    painting, body = context.together(
        lambda: laid(
            context, source, target, warp, layout, moved, body_colours, window, seed, whole=False
        ),
        lambda: body_planes(target),
    )
    labels, metre = layout.on(target.window), target.metre
    kept, bare = target.kept_in(labels, moved), among(labels, BARE)
    # Skin from two photos has two lights, and the shadows of two outfits. It is drawn as one.
    bared = bare & ~kept & (Label.SKIN not in moved)
    redrawn = bared | (bare & grown(bared, SEAM * metre))
    hole = painting.invented | redrawn
    if not hole.any():
        return painting
    real = (labels > 0) & ~hole
    canvas = Canvas(painting.pixels.copy(), window, target.window)
    canvas.clothed, canvas.fleshed = real.copy(), real & (kept | among(labels, ALL_SKIN))
    if painting.cloth is not None:
        canvas.cloth = painting.cloth.copy()
    skin = hole & among(labels, ALL_SKIN)
    guess = continued(canvas.small(), hole & ~skin, real, labels, body_colours)
    if (tone := skin_tone(source if Label.SKIN in moved else target)) is not None:
        guess[skin] = tone.clip(0, 255)
    area = area_around(hole, CONTEXT * metre)
    drawn = _drawn(describe(guess[area], hole[area], labels[area], body[area]), metre)
    cv2.copyTo(drawn, hole[area].view(np.uint8), guess[area])
    invent(canvas, guess, hole, real, labels, TRUST, seed)

    if (textured := redrawn & ~painting.invented).any():
        area = area_around(textured, 4)
        seam = grown(bared[area], 1) & grown((bare & kept)[area], 1)
        strength = softened(~(painting.invented[area] & bare[area]) & ~seam, 0.006 * metre) ** 2
        full = canvas.under(area)
        strength = canvas.enlarged(area, strength)
        colours = with_detail(canvas.pixels[full], painting.pixels[full], strength)
        canvas.paint_skin(area, colours, softened(textured[area], 0.8))
    return replace(painting, pixels=canvas.pixels)


def _drawn(inputs: np.ndarray, metre: float) -> np.ndarray:
    """The network's colours (H, W, 3) uint8 for `inputs` (H, W, CHANNELS) of any scale."""
    size = [max(round(side * PIXELS_PER_METRE / metre), 1) for side in inputs.shape[1::-1]]
    small = cv2.resize(inputs, size, interpolation=cv2.INTER_NEAREST_EXACT)
    colours = np.dstack(list(run_padded(WEIGHTS, small, STRIDE, "constant"))).clip(0, 255)
    # Soft edges and the enlarging would draw the black around the hole into it.
    colours = spread_nearest(colours.astype(np.uint8), small[..., HOLE] > 0)
    return cv2.resize(colours, inputs.shape[1::-1], interpolation=cv2.INTER_CUBIC)
