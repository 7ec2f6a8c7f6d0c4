"""The paper's multi-conditioning rendering network, for `render_person` and for `synthesise`.

It draws the whole person, small. Real pixels go over that wherever they exist, and quilted cloth
keeps its weave and takes the network's shading. Skin needs more detail, which `synthesise` gives.
"""

from collections.abc import Iterable
from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl, onnx_session
from wearwhere.core.imaging import (
    Window,
    area_around,
    blend,
    crisp_alpha,
    distance_to,
    grown,
    softened,
    spread_nearest,
)
from wearwhere.hooks.figures import Figure, Painting, Warp
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.person_insertion.combing import comb
from wearwhere.plugins.person_insertion.lower_body import shade_legs
from wearwhere.plugins.person_insertion.mcrn_inputs import (
    PARTS,
    PIXELS_PER_METRE,
    STRIDE,
    label_planes,
    part_crops,
)
from wearwhere.plugins.person_insertion.posing import MOVED

WEIGHTS = Path(__file__).parent / "weights" / "mcrn.onnx"
FADE_IN = 0.03  # metres: it starts so far from real pixels, and is full at twice that
CLOTHES = [part for part in PARTS if part != ALL_SKIN]
SHADES = (0.65, 1.3)


@hookimpl
def render_person(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    window: Window,
    seed: int,
) -> Rendering:
    labels = layout.on(target.window)
    drawn, mask = _draw(source, target, labels)
    inputs = {"warp": warp, "layout": layout, "moved": MOVED, "window": window, "seed": seed}
    painting = context.call(
        "synthesise", source=source, target=target, body_colours=drawn, **inputs
    )
    _shade(painting, source, target, labels, drawn, CLOTHES)
    comb(painting, labels, target, seed)
    shade_legs(painting, labels, source, target)
    person = np.where(grown(painting.invented, 3), mask > 0.5, labels > 0) & grown(labels > 0, 1)
    drawn_edge = target.window.carry(softened(grown(painting.invented, 3), 1), window, smooth=True)
    alphas = painting.outline(labels > 0, target.window), crisp_alpha(person, target.window, window)
    return Rendering(painting.pixels, blend(*alphas, drawn_edge), window)


@hookimpl
def synthesise(
    context: Context,
    source: Figure,
    target: Figure,
    warp: Warp,
    layout: Labels,
    moved: frozenset[Label],
    window: Window,
    seed: int,
) -> Painting:
    """The paper's replacement of components: each part's crop is from whoever supplies it."""
    labels = layout.on(target.window)
    drawn = _draw(source, target, labels, moved)[0]
    painting = laid(context, source, target, warp, layout, moved, drawn, window, seed)
    _shade(painting, source, target, labels, drawn, PARTS)
    return painting


def _draw(
    source: Figure, target: Figure, labels: np.ndarray, moved: frozenset[Label] = MOVED
) -> tuple[np.ndarray, np.ndarray]:
    """The person (H, W, 3) uint8 and their mask (H, W) from 0 to 1, on the target's grid."""
    crops = part_crops(source.pixels, source.labels)
    if stay := [n for n, part in enumerate(PARTS) if not part & moved]:
        crops[stay] = part_crops(target.pixels, target.labels)[stay]
    face, skin = PARTS.index({Label.FACE}), PARTS.index(ALL_SKIN)
    for lost, other in ((face, skin), (skin, face)):  # a guess would be somebody else's skin
        if not crops[lost].any():
            crops[lost] = crops[other]
    area = area_around(labels > 0, 0.1 * target.metre)
    grid = target.window.part(area)
    width, height = (max(round(n * PIXELS_PER_METRE / target.metre), 1) for n in grid.shape[::-1])
    planes = np.pad(
        label_planes(labels[area], (width, height)),
        [(0, -height % STRIDE), (0, -width % STRIDE), (0, 0)],
        "edge",
    )
    inputs = {"planes": planes.transpose(2, 0, 1), "crops": crops.transpose(0, 3, 1, 2)}
    answers = onnx_session(WEIGHTS).run(
        None, {k: v[None].astype("f4", order="C") for k, v in inputs.items()}
    )
    person, mask = (answer[0, :, :height, :width].transpose(1, 2, 0) for answer in answers)
    person = spread_nearest(person.clip(0, 255).astype(np.uint8), planes[:height, :width, -1] > 200)
    small = Window(grid.box, width, height)
    return small.carry(person, target.window, True, True), small.carry(
        mask[..., 0].copy(), target.window, True, True
    )


def _shade(
    painting: Painting,
    source: Figure,
    target: Figure,
    layout: np.ndarray,
    drawn: np.ndarray,
    parts: Iterable[Iterable[Label]],
) -> None:
    """Give what was invented of these `parts` the light and shade of the `drawn` person."""
    if not painting.invented.any():
        return
    area = area_around(painting.invented, 4)
    labels, invented = layout[area], painting.invented[area]
    grey = cv2.cvtColor(drawn[area], cv2.COLOR_RGB2GRAY) + np.float32(8)
    shading = np.ones(grey.shape, np.float32)
    for part in parts:
        # With nothing to quilt from, what was laid is the network's drawing already.
        if (own := among(labels, part) & invented).any() and among(source.labels, part).any():
            shading[own] = (grey[own] / np.median(grey[own])).clip(*SHADES)
    real = (labels > 0) & ~invented
    shading = 1 + (shading - 1) * (distance_to(real) / (FADE_IN * target.metre) - 1).clip(0, 1)
    smooth = cv2.blur(spread_nearest(shading, labels > 0), (3, 3))
    painting.shade(smooth, target.window.part(area))
