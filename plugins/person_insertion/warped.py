"""The `render_person` hook without learning: real pixels, quilted cloth, and plain colours."""

import cv2
import numpy as np

from wearwhere.core import Context, hookimpl
from wearwhere.core.imaging import Window
from wearwhere.hooks.figures import Figure, Warp
from wearwhere.hooks.labels import ALL_SKIN, Label, Labels, among
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.synthesis import laid
from wearwhere.plugins.person_insertion.combing import comb
from wearwhere.plugins.person_insertion.lower_body import shade_legs
from wearwhere.plugins.person_insertion.mcrn_inputs import PARTS
from wearwhere.plugins.person_insertion.posing import MOVED

DARK = (48, 46, 50)  # for what the photo does not show at all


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
    colours = np.full((len(Label), 3), DARK, np.uint8)
    for part in (*PARTS, ALL_SKIN | {Label.FACE}):
        if (shown := among(source.labels, part)).any():
            colours[list(part)] = cv2.mean(source.pixels, shown.view(np.uint8))[:3]
    labels = layout.on(target.window)
    painting = laid(context, source, target, warp, layout, MOVED, colours[labels], window, seed)
    comb(painting, labels, target, seed)
    shade_legs(painting, labels, source, target)
    return Rendering(painting.pixels, painting.outline(labels > 0, target.window), window)
