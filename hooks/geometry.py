"""Geometry: bodies, their fits, and what matches between two. One chosen plugin answers each."""

import numpy as np

from wearwhere.core import Context, cached, hookspec
from wearwhere.core.imaging import Box, Photo, Window
from wearwhere.hooks.bodies import Body, Fit, Raster
from wearwhere.hooks.figures import Correspondence, Figure
from wearwhere.hooks.labels import Labels, Parts
from wearwhere.hooks.people import Joints
from wearwhere.hooks.poses import Pose


@hookspec
def body_model(context: Context) -> Body:
    """Loading the body model."""


@hookspec
@cached
def fit(
    context: Context, photo: Photo, body: Body, joints: Joints, labels: Labels, parts: Parts
) -> Fit:
    """Fitting the body.

    Fit the body under the clothes, not the clothes. Give limbs that do not show a likely pose.
    """


@hookspec
def pose_body(context: Context, body: Body, shape: np.ndarray, joints: Joints) -> Fit:
    """Posing the body.

    Lay the body of this `shape` (S,) over `joints`. Where their `world` is all 0, only their
    points are known. Give limbs with no confidence a likely pose.
    """


@hookspec
def placement(
    context: Context, frame: Box, people: list[Pose], box: Box | None, count: int, seed: int
) -> list[Pose]:
    """Finding a place.

    Draw `count` newcomers who might be with `people` in a photo of this `frame`, and inside `box`
    if there is one. Each has a shoulder seen where it is in the frame. Without a box there are
    people.
    """


@hookspec
def rasterise(context: Context, fit: Fit, window: Window) -> Raster:
    """Drawing the body."""


@hookspec
def correspondence(context: Context, source: Figure, target: Figure) -> Correspondence:
    """Matching the two bodies."""
