"""Public, stateless helpers for pixels.

`edges` and `quilt` are imported by their own names, because they load numba.
"""

from wearwhere.core.imaging.colour import in_colours_of
from wearwhere.core.imaging.layers import Layer, blend, flatten
from wearwhere.core.imaging.matte import crisp_alpha, own_colours, steepened, unmix
from wearwhere.core.imaging.painted import read_indices
from wearwhere.core.imaging.photo import (
    IMAGENET_DEVIATION,
    IMAGENET_MEAN,
    LUMA,
    OUTSIDE_GREY,
    Metadata,
    Photo,
    crisped,
    to_depth,
)
from wearwhere.core.imaging.read import read_photo
from wearwhere.core.imaging.regions import (
    borders,
    closed,
    distance_to,
    grown,
    mean_nearby,
    nearest_in,
    opened,
    softened,
    specks,
    spread_along,
    spread_nearest,
    spread_smoothly,
    touching,
    without_specks,
)
from wearwhere.core.imaging.sheet import contact_sheet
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
    "IMAGENET_DEVIATION",
    "IMAGENET_MEAN",
    "LUMA",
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
    "contact_sheet",
    "crisp_alpha",
    "crisped",
    "distance_to",
    "encode_indices",
    "encode_png",
    "flatten",
    "grow_box",
    "grown",
    "in_colours_of",
    "intersect_boxes",
    "join_boxes",
    "mean_nearby",
    "nearest_in",
    "opened",
    "own_colours",
    "pixel_grid",
    "read_indices",
    "read_photo",
    "softened",
    "specks",
    "spread_along",
    "spread_nearest",
    "spread_smoothly",
    "steepened",
    "to_depth",
    "touching",
    "transform_points",
    "unmix",
    "within_area",
    "without_specks",
]
