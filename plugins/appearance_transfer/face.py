"""A face that moves alone goes inside the target's own, which keeps its outline."""

import numpy as np

from wearwhere.core.imaging import area_around, area_grid, blend, crisped, grown, softened
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import Label
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.fields import Map, coarsely, read_at, spline
from wearwhere.plugins.appearance_transfer.skin import retoned, skin_tone

FEATHER = 0.005  # metres
ANCHORS, STIFFNESS = 120, 0.002  # a spline so stiff that the features keep their own shapes


def moves_alone(moved: frozenset[Label]) -> bool:
    return Label.FACE in moved and Label.HAIR not in moved


def by_landmarks(source: Figure, target: Figure) -> bool:
    """Whether `inlay` reads the face itself, so that the head's warp need not lay it."""
    return source.landmarks is not None and target.landmarks is not None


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
    laid = laid[area]
    if by_landmarks(source, target):
        field = coarsely(_feature_to_feature(source, target), area_grid(area))
        zoom = target.fit.pixels_per_metre / source.fit.pixels_per_metre
        new = crisped(source.photo.sample(canvas.enlarged(area, field), zoom), zoom)
        laid = face[area] & read_at(source.labels == Label.FACE, source.window.from_photo(field))
    if Label.SKIN in moved:
        old = retoned(old, ours, theirs)
    else:
        new = retoned(new, theirs, ours)
    inside = canvas.enlarged(area, softened(grown(laid, -1.5 * feather), feather))
    canvas.paint(
        area, blend(old, new, inside), canvas.enlarged(area, softened(grown(face[area], 2), 0.5))
    )


def _feature_to_feature(source: Figure, target: Figure) -> Map:
    """From the target's grid to the source's photo. The fitted heads would miss by centimetres."""
    assert source.landmarks is not None and target.landmarks is not None
    some = slice(None, None, len(target.landmarks) // ANCHORS + 1)
    here = target.window.from_photo(target.landmarks[some])
    return spline(here, source.landmarks[some], target.metre, STIFFNESS)
