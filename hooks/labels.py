"""What clothing labels and body parts mean, and the maps that hold them."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import reduce
from typing import Any

import cv2
import numpy as np

from wearwhere.core.imaging import Window


class Index(IntEnum):
    """A value of a uint8 map. To compare it with an enum, NumPy would widen the map to 64 bits."""

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: object, **options: object
    ) -> Any:
        plain = (int(each) if isinstance(each, Index) else each for each in inputs)
        return getattr(ufunc, method)(*plain, **options)


class Label(Index):
    """0 to 12 are what users see in files. The rest are finer kinds that the warp needs."""

    BACKGROUND = 0
    HAIR = 1
    FACE = 2
    SKIN = 3  # of torso and arms
    TOP = 4
    BOTTOM = 5  # anything with legs: trousers, shorts, tights
    LEGS = 6
    SHOES = 7
    DRESS = 8
    ACCESSORIES = 9
    OUTER = 10
    HEADWEAR = 11
    BAG = 12
    SKIRT = 13
    HANDS = 14
    BELT = 15
    SCARF = 16


PUBLIC_LABEL = np.array(
    [*range(Label.SKIRT), Label.BOTTOM, Label.SKIN, Label.ACCESSORIES, Label.ACCESSORIES], np.uint8
)
"""Index with a label map to get the labels of users' files."""

WORN_THINGS = frozenset({Label.ACCESSORIES, Label.HEADWEAR, Label.BAG, Label.BELT, Label.SCARF})
BARE = frozenset({Label.SKIN, Label.LEGS})
ALL_SKIN = BARE | {Label.HANDS}  # but for the face
SLEEVED = frozenset({Label.TOP, Label.OUTER, Label.DRESS})
SKIRTED = frozenset({Label.SKIRT, Label.DRESS})
GARMENTS = frozenset(
    {Label.TOP, Label.OUTER, Label.DRESS, Label.BOTTOM, Label.SKIRT, Label.BELT, Label.SCARF}
)


SIDES = ("LEFT", "RIGHT")


class Part(Index):
    """The 24 body parts: SMPL's joints in its order, from 1, each naming the flesh it moves."""

    PELVIS = 1
    LEFT_THIGH = 2
    RIGHT_THIGH = 3
    LOWER_SPINE = 4
    LEFT_SHIN = 5
    RIGHT_SHIN = 6
    MIDDLE_SPINE = 7
    LEFT_FOOT = 8
    RIGHT_FOOT = 9
    CHEST = 10
    LEFT_TOES = 11
    RIGHT_TOES = 12
    NECK = 13
    LEFT_COLLAR = 14
    RIGHT_COLLAR = 15
    HEAD = 16
    LEFT_UPPER_ARM = 17
    RIGHT_UPPER_ARM = 18
    LEFT_FOREARM = 19
    RIGHT_FOREARM = 20
    LEFT_HAND = 21
    RIGHT_HAND = 22
    LEFT_FINGERS = 23
    RIGHT_FINGERS = 24

    @property
    def joint(self) -> int:
        """Index of the joint at this part's root, in a body's `joints`."""
        return self - 1


ARM_PARTS = range(Part.LEFT_UPPER_ARM, Part.RIGHT_FINGERS + 1)
SHIN_PARTS = (Part.LEFT_SHIN, Part.RIGHT_SHIN)
FOOT_PARTS = (Part.LEFT_FOOT, Part.RIGHT_FOOT, Part.LEFT_TOES, Part.RIGHT_TOES)
# Rows of a body's `joints`, left and right.
HIPS, KNEES, ANKLES, TOES = (
    [Part[f"{side}_{name}"].joint for side in SIDES] for name in ("THIGH", "SHIN", "FOOT", "TOES")
)


class Limb(Index):
    """Parts that move as one stretch of clothing."""

    TRUNK = 1
    HEAD = 2
    LEFT_ARM = 3
    RIGHT_ARM = 4
    LEFT_LEG = 5
    RIGHT_LEG = 6


LIMB_OF_PART = np.array([0, 1, 5, 6, 1, 5, 6, 1, 5, 6, 1, 5, 6, 1, 1, 1, 2, *[3, 4] * 4], np.uint8)
"""Index with a map of `Part`s to get `Limb`s."""


def on_legs(parts: np.ndarray) -> np.ndarray:
    """Where a map of `Part`s shows a leg or a foot."""
    return LIMB_OF_PART.take(parts) >= Limb.LEFT_LEG


def among(index: np.ndarray, values: Iterable[int]) -> np.ndarray:
    """Where the uint8 map `index` holds one of `values`. Faster than `np.isin`."""
    values = [int(value) for value in values]
    if 0 < len(values) <= 4:
        return reduce(np.logical_or, (index == value for value in values))
    table = np.zeros(256, bool)
    table[values] = True
    if index.ndim == 2 and index.dtype == np.uint8 and index.size:
        return cv2.LUT(index, table.view(np.uint8)).view(bool)
    return table.take(index)


@dataclass(frozen=True, eq=False)
class IndexMap:
    """`index` (H, W) uint8 on `window`'s grid: 0 is background, and so is all beyond the window."""

    index: np.ndarray
    window: Window

    def __post_init__(self) -> None:
        if self.index.dtype != np.uint8 or self.index.shape != self.window.shape:
            raise ValueError(
                f"expected uint8 {self.window.shape}, got {self.index.dtype} {self.index.shape}"
            )

    def on(self, window: Window) -> np.ndarray:
        """The map resampled to another grid."""
        return self.window.carry(self.index, window)


@dataclass(frozen=True, eq=False)
class Labels(IndexMap):
    """One person's `Label`s. The person's mask is where they are not background.

    `certainty`, (H, W) uint8, is how surely each pixel is this person's, from 0 to 255. It settles
    pixels that two people claim. `bag_chance`, likewise, is how much each looks like a bag.
    """

    certainty: np.ndarray | None = None
    bag_chance: np.ndarray | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.index.max() > max(Label):
            raise ValueError(f"{self.index.max()} is not a label")

    def certainty_on(self, window: Window) -> np.ndarray:
        """`certainty` on another grid: 0 off the mask, and 255 on it where none was given."""
        certainty = np.uint8(255) if self.certainty is None else self.certainty
        return self.window.carry(certainty * (self.index > 0), window)


@dataclass(frozen=True, eq=False)
class Parts(IndexMap):
    """One person's `Part`s."""

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.index.max() > max(Part):
            raise ValueError(f"{self.index.max()} is not a body part")
