"""The `synthesise` hook with the paper's HAS network: it draws what nobody photographed.

It draws softly, so real skin lends its skin detail, and its cloth only guides a quilt.
"""

from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import (
    Window,
    area_around,
    distance_to,
    grown,
    mean_nearby,
    softened,
    spread_nearest,
    spread_smoothly,
)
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
from wearwhere.plugins.appearance_transfer.overlaps import Overlaps
from wearwhere.plugins.appearance_transfer.skin import (
    SEAM,
    seam_gain,
    skin_tone,
    tamed,
    unbleached,
    upper_tone,
    with_detail,
)

WEIGHTS = Path(__file__).parent / "weights" / "has.onnx"
CONTEXT = 0.1  # metres
TRUST, MOST_SHADE = 0.45, 0.35  # a weight; a log gain
DEEP, DRAPE = 0.025, (0.02, 0.14)  # metres into a gap; across and down a fold
STAIN = 0.05  # metres
SCRAP = 40  # levels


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
    labels, metre = layout.on(target.window), target.metre
    kept, bare = target.kept_in(labels, moved), among(labels, BARE)
    overlaps = Overlaps(target, warp, labels, (labels > 0) & ~kept)
    painting, body = context.together(
        lambda: laid(
            context, source, target, warp, layout, moved, body_colours, window, seed, whole=False
        ),
        lambda: body_planes(target),
    )
    # Another person's skin has their marks, their light, and scraps of their outfit. It is redrawn.
    bared = bare & ~kept & (Label.SKIN not in moved)
    redrawn = bared | (bare & grown(bared, SEAM * metre))
    hole = painting.invented | redrawn
    canvas = Canvas(painting.pixels.copy(), window, target.window)
    if not hole.any():
        overlaps.shade(canvas)
        return replace(painting, pixels=canvas.pixels)
    real, skin, arms = (labels > 0) & ~hole, among(labels, ALL_SKIN), overlaps.arms
    canvas.clothed, canvas.fleshed = real.copy(), real & (kept | skin)
    if painting.cloth is not None:
        canvas.cloth = painting.cloth.copy()
    laid_colours = canvas.small()
    guess = continued(laid_colours, hole & ~skin, real, labels, body_colours, arms)
    unseen, tones = painting.invented & skin, _tones(source, target, moved)
    legs = (labels == Label.LEGS).view(np.uint8)
    guess[unseen] = body_colours[unseen] if tones is None else tones[legs[unseen]]
    seam = grown(bared, SEAM * metre) & grown(kept & skin, SEAM * metre) & redrawn
    if tones is not None and bared.any():
        area = area_around(bared, CONTEXT * metre)
        own = (kept & skin)[area]
        guess[area] = _joined(guess[area], bared[area], own, seam[area], tones[legs[bared]], metre)
    area = area_around(hole, CONTEXT * metre)
    drawn = _drawn(describe(guess[area], hole[area], labels[area], body[area]), metre)
    cloth = (hole & ~skin)[area]
    drawn[cloth] = _as_shading(guess[area], drawn, cloth, metre)
    cv2.copyTo(drawn, hole[area].view(np.uint8), guess[area])
    invent(context, canvas, guess, hole, real, labels, arms, TRUST, metre, seed)

    if (textured := redrawn & ~painting.invented).any():
        area = area_around(textured, 4)
        # Where the network had much to change, the fine detail was a scrap's too.
        changed = cv2.absdiff(guess[area], laid_colours[area]).max(axis=2) > SCRAP
        strength = softened(grown(textured[area] & ~changed & ~seam[area], -1), 1)
        full, finest = canvas.under(area), target.fit.pixels_per_metre / PIXELS_PER_METRE
        colours = with_detail(
            canvas.pixels[full], painting.pixels[full], finest, canvas.enlarged(area, strength)
        )
        canvas.paint_skin(area, colours, softened(textured[area], 0.8))
    overlaps.shade(canvas)
    return replace(painting, pixels=canvas.pixels)


def _tones(source: Figure, target: Figure, moved: frozenset[Label]) -> np.ndarray | None:
    """(2, 3): the colour of new skin above the waist, and on the legs."""
    if Label.SKIN in moved:
        upper, lower = skin_tone(source), skin_tone(source, {Label.LEGS})
        lower = upper if lower is None else lower
    else:
        upper, lower = upper_tone(source, target), unbleached(skin_tone(target))
    return None if upper is None or lower is None else np.array([upper, lower]).clip(0, 255)


def _joined(
    colours: np.ndarray,
    bared: np.ndarray,
    own: np.ndarray,
    seam: np.ndarray,
    tone: np.ndarray,
    metre: float,
) -> np.ndarray:
    """`colours` with the `bared` skin in a mild light, and running smoothly into the `own`.

    `tone` (N, 3) is the colour for each bared pixel.
    """
    colours = colours.copy()
    colours[bared] = tamed(colours[bared], tone)
    gain = seam_gain(colours, bared & ~seam, colours, own & ~seam, metre)
    if gain is not None:
        colours[bared] = cv2.multiply(colours, gain, dtype=cv2.CV_8U)[bared]
    if (sides := grown(bared | own, -1) & ~seam).any():
        colours[seam] = spread_smoothly(colours, sides, hold=6)[seam]
    return colours


def _as_shading(plain: np.ndarray, drawn: np.ndarray, gap: np.ndarray, metre: float) -> np.ndarray:
    """The `plain` colours (N, 3) of the mask `gap`, in the mild light of the `drawn`.

    Deep in a gap that light is mottled, so there it is drawn out downward, as cloth hangs.
    """
    greys = [cv2.cvtColor(each, cv2.COLOR_RGB2GRAY) + np.float32(12) for each in (drawn, plain)]
    ratios = MOST_SHADE * np.tanh(cv2.log(greys[0] / greys[1]) / MOST_SHADE) * gap
    hanging = cv2.blur(ratios, [round(side * metre) | 1 for side in DRAPE])
    # It dims whatever it is unsure of, which would show as a stain.
    hanging -= mean_nearby(hanging, gap, STAIN * metre)
    deep = (distance_to(~gap)[gap] / (DEEP * metre)).clip(0, 1)
    light = np.exp(ratios[gap] + deep * (hanging[gap] - ratios[gap]))[:, None]
    return ((plain[gap] + 12.0) * light - 12).clip(0, 255)


def _drawn(inputs: np.ndarray, metre: float) -> np.ndarray:
    """The network's colours (H, W, 3) uint8 for `inputs` (H, W, CHANNELS) of any scale."""
    size = [max(round(side * PIXELS_PER_METRE / metre), 1) for side in inputs.shape[1::-1]]
    small = cv2.resize(inputs, size, interpolation=cv2.INTER_NEAREST_EXACT)
    colours = np.dstack(list(run_padded(WEIGHTS, small, STRIDE, "constant"))).clip(0, 255)
    # Soft edges and the enlarging would draw the black around the hole into it.
    colours = spread_nearest(colours.astype(np.uint8), small[..., HOLE] > 0)
    return cv2.resize(colours, inputs.shape[1::-1], interpolation=cv2.INTER_CUBIC)
