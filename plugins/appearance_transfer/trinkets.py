"""Small things worn on the target's old clothes."""

from dataclasses import replace

import numpy as np

from wearwhere.core.imaging import grown, spread_nearest, touching, without_specks
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import BARE, GARMENTS, Label, Part, among

LEAST_BAG, SPECK = 0.14, 0.025  # metres a side


def without_trinkets(figure: Figure) -> Figure:
    """With necklaces, brooches and scraps of strap counted as what they lie on, to go with it.

    Cut out of old clothes they would look like stains. What is in hand or on the head stays.
    """
    labels, metre = figure.labels, figure.metre
    bags, trinkets = labels == Label.BAG, labels == Label.ACCESSORIES
    at_wrist = grown(labels == Label.HANDS, 0.04 * metre)
    bags &= ~without_specks(bags, (LEAST_BAG * metre) ** 2) & ~touching(bags, at_wrist)
    loose = bags | (trinkets & ~at_wrist & (figure.parts != Part.HEAD))
    clothed = among(labels, GARMENTS)
    loose |= ~clothed & ~without_specks(~clothed, (SPECK * metre) ** 2) & (labels != Label.HANDS)
    beneath = among(labels, GARMENTS | BARE) & ~loose
    if not loose.any() or not beneath.any():
        return figure
    return replace(figure, labels=np.where(loose, spread_nearest(labels, beneath), labels))
