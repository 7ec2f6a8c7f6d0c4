"""Where new hair, or a new hat, meets a face that stays."""

import numpy as np

from wearwhere.core.imaging import area_grid, closed, grown, softened, spread_nearest
from wearwhere.hooks.figures import Figure, Section, Warp
from wearwhere.hooks.heads import WORN_ON_HEAD
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.hooks.people import Joint

BROWS, TEMPLES = 0.025, 0.06  # metres above the eyes, and beside their middle
NAPE, CHIN = 0.045, 0.09  # metres below them
CAPPED = 0.6  # a share of the skull above the brows
ROOTS, STRETCH, TREMOR = 0.006, 0.03, 0.005  # metres


def with_hairline(
    layout: np.ndarray, target: Figure, moved: frozenset[Label], warp: Warp
) -> np.ndarray:
    """`layout` (H, W), with the forehead, ears and jaw covered as the source's are.

    New hair also covers the roots of the old, which would outline the face in another colour.
    """
    worn = moved & WORN_ON_HEAD
    piece = next((piece for piece in warp.pieces if piece.section == Section.HEAD), None)
    if not worn or Label.FACE in moved or piece is None:
        return layout
    area, metre, layout = piece.area, target.metre, layout.copy()
    labels, old = layout[area], target.labels[area]
    given, gone, face = among(piece.labels, worn), among(old, worn), old == Label.FACE
    if not given.any():
        return layout
    down, across = _from_the_eyes(target, area_grid(area))
    features = face & (down > -BROWS) & (np.abs(across) < TEMPLES)
    # No forehead or ear is invented: the new hair is drawn in to the face, and over the scalp.
    head = target.raster.parts[area] == Part.HEAD
    inside = closed(given | face, STRETCH * metre / 2) & (down < CHIN)
    scalp = head & (down < NAPE * np.sin(np.radians(target.fit.yaw("EAR"))) ** 2 + BROWS)
    drawn = gone & (scalp | (inside & grown(given, STRETCH * metre)))
    drawn &= (Label.HAIR in worn) | (down < -BROWS)
    roots = face & grown(gone & (given | drawn), ROOTS * metre)
    hair = softened((given & ~features) | drawn | roots, TREMOR * metre) > 0.5
    hair &= (face & (roots | ~features)) | gone
    labels[hair] = spread_nearest(piece.labels, given)[hair]
    if worn == {Label.HEADWEAR} and (given & head).sum() > CAPPED * (head & (down < -BROWS)).sum():
        # A bun, or hair that stands out over the brim, goes inside a hat that covers the crown.
        over = np.maximum.accumulate((given & (down < -BROWS))[::-1], axis=0)[::-1]
        labels[over & ~np.maximum.accumulate(given, axis=0) & (labels == Label.HAIR)] = 0
    return layout


def _from_the_eyes(figure: Figure, grid: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Metres (h, w) down and across the face."""
    eyes = figure.project(figure.fit.keypoints[[Joint.LEFT_EYE, Joint.RIGHT_EYE]])
    x, y = eyes[0] - eyes[1]
    tilt = np.clip(np.arctan(y / (x or 1)), -0.5, 0.5)  # from the side, they give no line
    offsets = (grid - eyes.mean(axis=0)) / figure.metre
    return offsets @ (-np.sin(tilt), np.cos(tilt)), offsets @ (np.cos(tilt), np.sin(tilt))
