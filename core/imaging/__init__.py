"""Public, stateless helpers for pixels.

`edges` and `quilt` are imported by their own names, because they load numba.
"""

from wearwhere.core.imaging.colour import in_colours_of
from wearwhere.core.imaging.layers import Layer, blend, flatten
from wearwhere.core.imaging.matte import unmix
from wearwhere.core.imaging.photo import OUTSIDE_GREY, Metadata, Photo
from wearwhere.core.imaging.read import read_indices, read_photo
from wearwhere.core.imaging.regions import (
    borders,
    closed,
    distance_to,
    grown,
    nearest_in,
    opened,
    softened,
    spread_nearest,
    spread_smoothly,
    touching,
    without_specks,
)
from wearwhere.core.imaging.window import (
    Area,
    Box,
    Window,
    area_around,
    area_grid,
    area_of,
    box_around,
    box_holds,
    grow_box,
    intersect_boxes,
    join_boxes,
    pixel_grid,
    transform_points,
    within_area,
)
from wearwhere.core.imaging.write import encode_indices, encode_png

__all__ = [
    "Area",
    "Box",
    "Layer",
    "Metadata",
    "OUTSIDE_GREY",
    "Photo",
    "Window",
    "area_around",
    "area_grid",
    "area_of",
    "blend",
    "borders",
    "box_around",
    "box_holds",
    "closed",
    "distance_to",
    "encode_indices",
    "encode_png",
    "flatten",
    "grow_box",
    "grown",
    "in_colours_of",
    "intersect_boxes",
    "join_boxes",
    "nearest_in",
    "opened",
    "pixel_grid",
    "read_indices",
    "read_photo",
    "softened",
    "spread_nearest",
    "spread_smoothly",
    "touching",
    "transform_points",
    "unmix",
    "within_area",
    "without_specks",
]
