"""A face that moves alone goes inside the target's own, which keeps its outline."""

import numpy as np

from wearwhere.core.imaging import area_around, blend, grown, softened
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.skin import retoned, skin_tone

FEATHER = 0.005  # metres


def moves_alone(moved: frozenset[Label]) -> bool:
    return Label.FACE in moved and Label.HAIR not in moved


def in_own_outline(layout: np.ndarray, target: Figure) -> np.ndarray:
    return np.where((layout == Label.FACE) | (target.labels == Label.FACE), target.labels, layout)


def inlay(
    canvas: Canvas, source: Figure, target: Figure, laid: np.ndarray, moved: frozenset[Label]
) -> None:
    """Fade the mask `laid`, of the source's face, into the target's. Both get the neck's tone."""
    face, feather = target.labels == Label.FACE, FEATHER * target.metre
    theirs, ours = (skin_tone(figure, {Label.FACE}) for figure in (source, target))
    if theirs is None or ours is None:
        return
    area = area_around(face, 2)
    new, old = (
        pixels[canvas.under(area)]
        for pixels in (canvas.pixels, target.photo.pixels[canvas.window.slices])
    )
    if Label.SKIN in moved:
        old = retoned(old, ours, theirs)
    else:
        new = retoned(new, theirs, ours)
    inside = canvas.enlarged(area, softened(grown(laid[area], -1.5 * feather), feather))
    canvas.paint(
        area, blend(old, new, inside), canvas.enlarged(area, softened(grown(face[area], 2), 0.5))
    )
