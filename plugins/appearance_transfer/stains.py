"""What the labels leave on a piece that is not its own, and would be a blot on someone else."""

import numpy as np

from wearwhere.core.imaging import Area, grown, opened, without_specks
from wearwhere.hooks.figures import Figure
from wearwhere.hooks.labels import GARMENTS, Label, among
from wearwhere.plugins.appearance_transfer.lookalikes import (
    common_in,
    lookalikes,
    shadows,
    strands_of,
    strangers,
    straps,
)

EDGE, ON_SKIN, WISP, ISLAND, STRAP, LOCKS = 0.007, 0.03, 0.06, 0.05, 0.05, 0.08  # metres


class Stains:
    """Those that the `lifted` labels and the hands leave on a figure."""

    def __init__(self, figure: Figure, lifted: frozenset[Label]) -> None:
        self._figure, self._lifted = figure, lifted
        labels, reach = figure.labels, WISP * figure.metre
        things = among(labels, lifted - GARMENTS | {Label.HANDS})
        clothes = among(labels, GARMENTS - lifted)
        found = lookalikes(figure.pixels, things, clothes, reach)
        found &= ~common_in(figure.pixels, found, clothes & ~grown(things, reach))
        if Label.HAIR in lifted:
            found |= strands_of(figure.pixels, labels == Label.HAIR, clothes, LOCKS * figure.metre)
        if Label.BAG in lifted:
            found |= straps(figure.pixels, labels == Label.BAG, clothes, STRAP * figure.metre)
        self._things = things & (labels != Label.FACE)  # any chin casts the same shadow
        casting = self._things | among(labels, lifted & GARMENTS)
        for garment in GARMENTS - lifted:
            if (cloth := labels == garment).any():
                found |= shadows(figure.pixels, casting, cloth, 0.7 * reach)
        over = among(labels, lifted | {Label.HANDS})
        self._found = grown(over | found, EDGE * figure.metre) & ~over
        strands = grown(self._things & (labels != Label.HANDS), ON_SKIN * figure.metre)
        self._found |= strands & (labels == Label.SKIN)

    def clean_in(self, area: Area, shown: np.ndarray, beside: np.ndarray) -> np.ndarray:
        """What is clean of a piece's `shown` pixels. Other pieces lie in the mask `beside`."""
        figure, shown = self._figure, shown & ~self._found[area]
        pixels, cloth = figure.pixels[area], shown & among(figure.labels[area], GARMENTS)
        stains = strangers(pixels, self._things[area], cloth, WISP * figure.metre)
        # Beside another piece, an odd colour is a badge, unless it is that piece's or daylight.
        odd, air = strangers(pixels, beside, cloth, WISP * figure.metre), figure.labels[area] == 0
        slits = odd & ~grown(opened(odd, 2), 3) & grown(beside, ON_SKIN * figure.metre)
        stains |= common_in(pixels, odd, beside) | common_in(pixels, slits, air)
        stains |= beside & (figure.labels[area] == Label.SKIN)
        shown &= ~(grown(stains, 2) & cloth)
        # A scrap in the middle of what was hidden is a print on the bag, or a link of the chain.
        solid = without_specks(opened(shown, 2), (ISLAND * figure.metre) ** 2)
        return shown & (grown(solid, 4) | ~grown(self._things[area], ISLAND * figure.metre))
