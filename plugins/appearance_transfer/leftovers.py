"""What the target's old outfit leaves on the scenery, outside its labels."""

import cv2
import numpy as np

from wearwhere.core.imaging import closed, grown, regions_of, touching
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.lookalikes import lookalikes, shadows, wisps

REACH, HEELS, STRANDS, CHINK, LOW_HEM = 0.05, 0.018, 0.035, 0.02, 0.08  # metres
STANDS_OUT = 22  # levels


def leftovers(target: Figure, kept: np.ndarray, taken_off: np.ndarray) -> np.ndarray:
    """A mask of the scenery that must be filled too. `kept` and `taken_off` mask the target."""
    pixels, labels, metre = target.pixels, target.labels, target.metre
    scenery, reach = (labels == 0) & ~target.others, REACH * metre
    # Thin heels and straps escape the labels, and so do the edges of a chink between the legs.
    shoes = taken_off & (labels == Label.SHOES)
    found = grown(shoes, HEELS * metre) | _stilettos(pixels, shoes, metre)
    found |= closed(taken_off & among(labels, (Label.BOTTOM, Label.SHOES)), CHINK * metre)
    found |= grown(taken_off & (labels == Label.HAIR), STRANDS * metre)
    found |= lookalikes(pixels, (labels > 0) & ~kept, scenery, reach)
    marks = grown(wisps(pixels, taken_off, scenery, 2 * reach), 2) & scenery
    holds = grown(kept & (labels != Label.LEGS), 6)  # a lead in hand, or a stray hair
    found |= marks & ~touching(marks, holds)

    ground = target.project(target.fit.vertices)[:, 1].max()
    hems = taken_off & among(labels, GARMENTS)
    hems[: max(round(ground - LOW_HEM * metre), 0)] = False
    if hems.any():
        found |= shadows(pixels, hems, scenery, 1.5 * reach)
    return found & scenery


def _stilettos(pixels: np.ndarray, shoes: np.ndarray, metre: float) -> np.ndarray:
    """Thin upright marks that hang from the mask `shoes`."""
    found, reach = np.zeros_like(shoes), round(HEELS * metre)
    for area, shoe in regions_of(shoes, 3 * reach):
        beneath = grown(np.maximum.accumulate(shoe, axis=0), reach)
        colours = cv2.blur(pixels[area], (1, reach + 1))
        left, right = (cv2.absdiff(colours, np.roll(colours, n, axis=1)) for n in (reach, -reach))
        marks = beneath & (cv2.min(left, right).max(axis=2) > STANDS_OUT)
        upright = cv2.morphologyEx(marks.view("u1"), cv2.MORPH_OPEN, np.ones((reach + 1, 1))) > 0
        found[area] |= touching(upright, grown(shoe, 2 * reach))
    return grown(found, 2)
