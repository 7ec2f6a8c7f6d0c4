"""The paper's barycentric transfer, completed where the source's camera did not see the body."""

import cv2
import numpy as np

from wearwhere.core import Context
from wearwhere.core.imaging import spread_nearest
from wearwhere.hooks.figures import Correspondence, Figure
from wearwhere.hooks.labels import Label, among
from wearwhere.plugins.appearance_transfer.fields import read_at
from wearwhere.plugins.appearance_transfer.geodesic import source_vertices
from wearwhere.plugins.appearance_transfer.selection import lying_over


def transfer_body_colours(
    context: Context, source: Figure, target: Figure, match: Correspondence, moved: frozenset[Label]
) -> np.ndarray:
    """(H, W, 3) uint8 on the target's grid, with the nearest body colour off the mesh."""
    hiding = lying_over(moved) | {Label.BACKGROUND}
    at, known = source_vertices(source, hiding)
    colours = source.pixels[at].astype(np.float32)
    surface = source.fit.surface
    colours = context.call("complete_colours", surface=surface, colours=colours, known=known)
    picture = cv2.convertScaleAbs(target.raster.interpolate(colours))
    points = source.window.from_photo(match.points)
    seen = match.seen & read_at(~among(source.labels, hiding), points)
    cv2.copyTo(cv2.remap(source.pixels, points, None, cv2.INTER_LINEAR), seen.view("u1"), picture)
    return spread_nearest(picture, target.raster.mask)
