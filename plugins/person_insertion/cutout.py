"""A person lifted from their photo as they are, and laid on another."""

import math

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import (
    Box,
    Window,
    crisped,
    grow_box,
    grown,
    intersect_boxes,
    spread_nearest,
    steepened,
    to_depth,
)
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.renderings import Rendering
from wearwhere.hooks.synthesis import doubled_toward, unfringed

STRANDS = 0.04  # metres beyond the mask
SEE_THROUGH = 0.3  # of the photo around a person, for it to be a cut-out already


def cut_out(
    context: Context, source: Figure, labels: Labels, zoom: float, shift: np.ndarray, frame: Box
) -> Rendering:
    """On the photo of this `frame`, to which a source point goes at `zoom * point + shift`."""
    photo, reach = source.photo, STRANDS * source.fit.pixels_per_metre
    wanted = (-shift[0] / zoom, -shift[1] / zoom, frame[2] / zoom, frame[3] / zoom)
    box = intersect_boxes(
        grow_box(labels.window.box_of(labels.index), reach), grow_box(wanted, reach)
    )
    # On one of the photo's own halvings, so that the only resampling is the last one.
    reduced = photo.reduced(min(zoom, 1))[1]
    lifted = reduced.part(reduced.area_under(Window.over(intersect_boxes(box, photo.box))))
    own = context.memo((__name__, source, lifted), lambda: _lift(context, source, labels, lifted))
    own = doubled_toward(context, own, zoom / lifted.scale)
    lifted = own.window

    x, y = (zoom * (np.array(lifted.box[:2]) - 0.5) + shift + 0.5).tolist()
    placed = Window((x, y, zoom * lifted.box[2], zoom * lifted.box[3]), lifted.width, lifted.height)
    window = Window.over(intersect_boxes(placed.box, frame))
    matrix = (window.matrix @ placed.inverse)[:2]
    soften = 0.45 * math.sqrt(max(placed.scale**2 - 1.3, 0))

    def resampled(values: np.ndarray) -> np.ndarray:
        values = cv2.GaussianBlur(values, (0, 0), soften) if soften > 0.3 else values
        size = window.shape[::-1]
        return cv2.warpAffine(values, matrix, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)

    pixels = crisped(resampled(own.pixels), 1 / placed.scale)
    return Rendering(pixels, steepened(resampled(own.alpha), 1 / placed.scale), window)


def _lift(context: Context, source: Figure, labels: Labels, window: Window) -> Rendering:
    photo, metre = source.photo, source.fit.pixels_per_metre * window.scale
    if photo.stored.shape[2] == 4:
        around = Window.over(intersect_boxes(window.box, photo.box))
        stored = around.shrink(to_depth(photo.stored[around.slices], np.uint8), window)
        person = grown(labels.on(window) > 0, STRANDS * metre)
        if (stored[..., 3] == 0).sum() > SEE_THROUGH * (labels.on(window) == 0).sum():
            # What is stored under transparency is arbitrary, and resampling would draw it in.
            solid = stored[..., 3] > 200
            return Rendering(
                spread_nearest(stored[..., :3], solid), stored[..., 3] * person, window
            )
    alpha = context.call("matte", photo=photo, labels=labels, window=window)
    return Rendering(unfringed(photo.view(window), alpha, metre), alpha, window)
