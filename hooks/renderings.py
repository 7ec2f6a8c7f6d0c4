"""What passes between the stages that put a person into a photo."""

from dataclasses import dataclass

import numpy as np

from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.labels import Labels
from wearwhere.hooks.people import Head


@dataclass(frozen=True, eq=False)
class Rendering:
    """`pixels` (H, W, 3) RGB, not premultiplied, and `alpha` (H, W), both uint8.

    They are on `window`. Between hooks, that has the resolution of the photo that they go into.
    """

    pixels: np.ndarray
    alpha: np.ndarray
    window: Window

    def __post_init__(self) -> None:
        if self.pixels.shape != (*self.window.shape, 3) or self.alpha.shape != self.window.shape:
            raise ValueError(
                f"expected {self.window.shape}, got {self.pixels.shape}, {self.alpha.shape}"
            )


@dataclass(frozen=True, eq=False)
class Setting:
    """Where a newcomer stands.

    `people` are the labels of everyone already in `photo`, and `nearest` is the head of the one
    beside the newcomer. `head` is the newcomer's own, and `metre` is photo pixels at their
    distance. `own` are the newcomer's labels, as they lie on `photo`.
    """

    photo: Photo
    people: Labels
    nearest: Head | None
    head: Head
    metre: float
    own: Labels | None = None
