"""Which piece paints each pixel, and the shade that a limb casts on what it crosses."""

import cv2
import numpy as np

from wearwhere.core.imaging import Area, area_around, distances_from, grown, softened
from wearwhere.hooks.figures import FOREARMS, Figure, Section, Warp
from wearwhere.hooks.labels import Label, Part, among
from wearwhere.plugins.appearance_transfer.bones import ARMS, LEGS
from wearwhere.plugins.appearance_transfer.canvas import Canvas
from wearwhere.plugins.appearance_transfer.cloth import MATERIAL, owners
from wearwhere.plugins.appearance_transfer.fields import ramp

# Each is how dark it gets, and its softness in metres.
BESIDE, BELOW, ROUND = (0.9, 0.008), (0.9, 0.018), (0.3, 0.012)
TREMOR, DROP, ELBOW, ARMHOLE = 0.025, 0.03, (0.08, 0.14), (0.06, 0.18)  # metres
SHOULDER = 0.11  # metres
# Light gets there off the cloth itself, so it is richer in colour, and never grey.
IN_A_FOLD = (110 * np.linspace(0, 1, 256) ** 3).astype(np.uint8)
_BODY = (Section.TRUNK, Section.LEGS, *LEGS[0], *LEGS[1])
CROSSES: dict[Section, tuple[Section, ...]] = {arm[0]: _BODY for arm in ARMS}
CROSSES |= dict.fromkeys(FOREARMS, (*_BODY, *ARMS[0], *ARMS[1]))
CROSSES |= {leg[1]: other for leg, other in (LEGS, LEGS[::-1])}
CROSSES |= {leg[0]: other[1:] for leg, other in (LEGS, LEGS[::-1])}


class Overlaps:
    """`sections` (H, W) holds the `Section` that paints each `new` pixel of the layout `labels`."""

    def __init__(self, target: Figure, warp: Warp, labels: np.ndarray, new: np.ndarray) -> None:
        self._target, self._order = target, [piece.section for piece in warp.pieces]
        numbers = owners(warp, MATERIAL.take(labels) * new)
        self.sections = np.array([0, *self._order], np.uint8).take(numbers)
        if target.mannequin:  # below the end of a photo, the nearest piece may be any limb's
            pieced = grown(warp.sections(labels.shape) > 0, TREMOR * target.metre)
            self.sections *= pieced | ~among(labels, (Label.LEGS, Label.BOTTOM))

    @property
    def arms(self) -> np.ndarray:
        """(H, W) uint8: 1 on the left arm and 2 on the right, but for the shoulders."""
        target, arms = self._target, np.zeros_like(self.sections)
        for number, arm in enumerate(ARMS, 1):
            shoulder = target.project(target.fit.joints[Part[arm[0].name].joint])
            own = among(self.sections, arm)
            area = area_around(own)
            free = distances_from(shoulder, area) > SHOULDER * target.metre
            arms[area][own[area] & free] = number
        return arms

    def shade(self, canvas: Canvas) -> None:
        """Without this, a sleeve and a trunk of one cloth would merge, and so would two legs."""
        for place, section in enumerate(self._order):
            limb, crossed = self.sections == section, CROSSES.get(section, ())
            if crossed and limb.any():
                self._shade(canvas, section, limb, set(crossed) & set(self._order[:place]))

    def _shade(
        self, canvas: Canvas, section: Section, limb: np.ndarray, crossed: set[Section]
    ) -> None:
        metre = self._target.metre
        area = area_around(limb, (DROP + 2 * BELOW[1]) * metre)
        sections = cv2.medianBlur(self.sections[area], round(TREMOR * metre) | 1)
        limb = sections == section
        if not (behind := among(sections, crossed)).any():
            return
        darkness, on = (
            BESIDE[0] * softened(limb, BESIDE[1] * metre),
            softened(behind, 0.002 * metre),
        )
        if section >= Section.LEFT_THIGH:
            darkness *= on
        else:
            broad, drop = softened(limb, BELOW[1] * metre), max(round(DROP * metre), 1)
            below = BELOW[0] * (broad[:-drop] - broad[drop:]).clip(0)
            darkness[drop:] += (1 - darkness[drop:]) * below
            rim = ROUND[0] * softened(behind, ROUND[1] * metre) * limb
            darkness = (darkness * on + rim * (1 - on)) * self._apart(section, sections, area)
        pixels = canvas.pixels[canvas.under(area)]
        canvas.paint(area, cv2.LUT(pixels, IN_A_FOLD), canvas.enlarged(area, darkness))

    def _apart(self, arm: Section, sections: np.ndarray, area: Area) -> np.ndarray:
        """From 0 to 1 over `area`. At the shoulder and the elbow, two pieces are one surface."""
        target = self._target
        root = target.project(target.fit.joints[Part[arm.name].joint])
        reach = distances_from(root, area) / target.metre
        if arm not in FOREARMS:
            return ramp(reach, *ARMHOLE)[..., 0]
        upper = softened(sections == ARMS[FOREARMS.index(arm)][0], ROUND[1] * target.metre)
        return 1 - (1 - ramp(reach, *ELBOW)[..., 0]) * (4 * upper).clip(0, 1)
