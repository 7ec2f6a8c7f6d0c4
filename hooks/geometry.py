"""Geometry: bodies, their fits, and what matches between two. One chosen plugin answers each."""

from wearwhere.core import Context, cached, hookspec
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.bodies import Body, Fit, Raster
from wearwhere.hooks.figures import Correspondence, Figure
from wearwhere.hooks.labels import Labels, Parts
from wearwhere.hooks.people import Joints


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
def rasterise(context: Context, fit: Fit, window: Window) -> Raster:
    """Drawing the body."""


@hookspec
def correspondence(context: Context, source: Figure, target: Figure) -> Correspondence:
    """Matching the two bodies."""
