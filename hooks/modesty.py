"""The one place that keeps a covered chest or pelvis covered, whoever made the layout."""

import numpy as np

from wearwhere.core import InputError
from wearwhere.core.imaging import spread_into
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import ARM_PARTS, BARE, GARMENTS, SLEEVED, Label, among

# For each column of `Surface.private`: its name, and what can cover it.
REGIONS = (
    ("chest", SLEEVED),
    ("pelvis", GARMENTS - {Label.BELT, Label.SCARF}),
)


def keep_covered(layout: np.ndarray, body: Figure, face: Figure) -> np.ndarray:
    """`layout` (H, W), on `body`'s grid, with cloth wherever it would bare what was covered.

    `face` is the person whose face the result shows. What they cover in their own photo is covered
    too, and so is what their photo does not show.
    """
    layout = layout.copy()
    private = body.raster.interpolate(body.fit.surface.private) > 0
    for column, (name, covers) in enumerate(REGIONS):
        protected = private[..., column] & (body.labels > 0)
        if face is body or _is_bare(face, column):
            protected &= ~among(body.labels, BARE)
        new_skin = among(layout, (Label.HANDS, Label.FACE)) & (layout != body.labels)
        exposed = protected & (among(layout, BARE | {Label.BACKGROUND}) | new_skin)
        # A bare arm may lie across; it is still the arm that it was.
        exposed &= ~(among(body.labels, BARE) & among(body.parts, ARM_PARTS))
        cloth = among(layout, covers)
        if cloth.any():
            layout = spread_into(layout, cloth, exposed)
        elif (exposed & among(body.labels, BARE)).any():
            raise InputError(
                f"{face.photo.name}: this person's {name} is covered there, and would be bare in "
                "the result: move their clothes as well"
            )
        else:
            layout[exposed] = body.labels[exposed]
    return layout


def _is_bare(figure: Figure, column: int) -> bool:
    region = figure.raster.interpolate(figure.fit.surface.private)[..., column] > 0
    return bool(among(figure.labels[region], BARE).sum() > 0.7 * region.sum())
