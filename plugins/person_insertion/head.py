"""A person's own head, in a new pose."""

import cv2
import numpy as np

from wearwhere.core.imaging import area_around, area_grid, between, grown, opened
from wearwhere.hooks.figures import Figure, Piece, Section
from wearwhere.hooks.heads import ON_HEAD, HeadMap, faces_away
from wearwhere.hooks.labels import Label, Part, among


def head_piece(source: Figure, target: Figure, to_source: HeadMap) -> Piece:
    """The source's head on the target's grid.

    Seen from behind it is all hair. No face is made up.
    """
    area = area_around(target.raster.parts == Part.HEAD, 0.42 * target.metre)
    field = to_source(target.window.to_photo(area_grid(area)))
    on_head = among(source.labels, ON_HEAD) | (
        (source.labels == Label.ACCESSORIES) & (source.parts == Part.HEAD)
    )
    labels = cv2.remap(
        source.labels * on_head, source.window.from_photo(field), None, cv2.INTER_NEAREST
    )
    shown, modelled = labels > 0, target.labels[area] * (target.raster.parts[area] == Part.HEAD)
    if faces_away(target.fit) and not faces_away(source.fit):
        hair = labels == Label.HAIR
        covering = (
            Label.HAIR
            if hair.any()
            else Label.HEADWEAR
            if (labels == Label.HEADWEAR).any()
            else Label.SKIN
        )
        # Hair that hangs to both sides of the neck hangs behind it too.
        behind = opened(between(hair), 0.02 * target.metre)
        face = shown & ~among(labels, (Label.HAIR, Label.HEADWEAR))
        shown &= ~grown(face, 2)
        labels = np.where(
            face,
            np.where(among(modelled, (Label.HAIR, Label.HEADWEAR)), covering, Label.SKIN),
            labels,
        ).astype("u1")
        labels[behind] = Label.HAIR
    return Piece(Section.HEAD, area, labels, shown, field)
