"""Taking a person out of their photo, before they are drawn anew."""

import numpy as np

from wearwhere.core import Context, Edit
from wearwhere.core.imaging import (
    Layer,
    Photo,
    Window,
    crisp_alpha,
    grow_box,
    grown,
    intersect_boxes,
)
from wearwhere.hooks.backdrop import background_layers
from wearwhere.hooks.figures import Painting
from wearwhere.hooks.labels import Label
from wearwhere.hooks.subjects import Subject
from wearwhere.plugins.person_insertion.loose_ends import loose_ends
from wearwhere.plugins.person_insertion.posing import Posed
from wearwhere.plugins.person_insertion.wall_shadow import WallShadow, find_wall_shadow

FILL_SIZE = 420
HALO, STRANDS, UNDERFOOT, SCENERY = 0.012, 0.022, 0.06, 0.3  # metres around the old person
RINGING = 4  # pixels to which compression spreads an edge


def cleared(
    context: Context, subject: Subject, posed: Posed, stays: np.ndarray
) -> tuple[list[Layer], WallShadow | None]:
    """What takes the old person out, with their shadow on the wall if all of them moves."""
    found = None if stays.any() or subject.neighbours else find_wall_shadow(subject)
    if found is None:
        return _without(context, subject, subject.photo, posed, stays), None
    shadow, wall = found
    lit = Edit(subject.photo, [wall]).flattened()
    return [wall, *_without(context, subject, lit, posed, stays)], shadow


def _without(
    context: Context, subject: Subject, photo: Photo, posed: Posed, stays: np.ndarray
) -> list[Layer]:
    """Scenery from `photo` over the old person, wherever the new one will not cover them."""
    metre, theirs = subject.fit.pixels_per_metre, posed.target.window
    window = Window.over(intersect_boxes(grow_box(subject.box, SCENERY * metre), photo.box))
    grid = window.resized(min(FILL_SIZE / max(window.shape), 1))
    old, others = subject.labels.on(grid), posed.source.window.carry(posed.source.others, grid)
    kept = theirs.carry(stays, grid)
    gone = (old > 0) & ~grown(kept, 2)
    if not kept.any():
        gone |= loose_ends(photo.view(grid), gone, metre * grid.scale)
    gone = grown(gone, max(HALO * metre, RINGING) * grid.scale + 1) | grown(
        gone & (old == Label.HAIR), STRANDS * metre * grid.scale
    )
    gone |= grown(gone & (old == Label.SHOES), UNDERFOOT * metre * grid.scale)
    hole = gone & ~others & ~kept & ~grown(theirs.carry(posed.layout > 0, grid), -3)
    if not hole.any():
        return []
    people = (old > 0) | others
    masks = {"grid": grid, "hole": hole, "people": people}
    fill: Painting = context.call(
        "fill_background", photo=photo, **masks, window=window, seed=context.seed
    )
    return background_layers(photo, fill, crisp_alpha(hole, grid, window), people, grid)
