"""What poses and builds are likely. Unseen limbs settle where this puts them."""

import numpy as np

from wearwhere.hooks.labels import Part
from wearwhere.plugins.body.skinning import CAMERA, ROTATIONS

FREE = 9.0
# Radians of bend, twist and swing: usual value, spread, least, most. Sided rows are for the left.
JOINTS = {
    "PELVIS": ((0, 0, 0), (FREE, FREE, FREE), (-FREE,) * 3, (FREE,) * 3),
    "LOWER_SPINE": ((0, 0, 0), (0.12, 0.1, 0.1), (-0.4,) * 3, (0.7, 0.4, 0.4)),
    "MIDDLE_SPINE": ((0, 0, 0), (0.1, 0.1, 0.08), (-0.4,) * 3, (0.5, 0.4, 0.4)),
    "CHEST": ((0, 0, 0), (0.08, 0.08, 0.06), (-0.3,) * 3, (0.3,) * 3),
    "NECK": ((0, 0, 0), (0.2, 0.3, 0.15), (-0.7,) * 3, (0.7,) * 3),
    "HEAD": ((0, 0, 0), (0.2, 0.35, 0.15), (-0.8,) * 3, (0.8,) * 3),
    "THIGH": ((-0.05, 0, 0), (0.35, 0.25, 0.2), (-2.2, -0.9, -1.0), (0.6, 0.9, 0.5)),
    "SHIN": ((0.1, 0, 0), (0.45, 0.12, 0.04), (-0.05, -0.4, -0.15), (2.6, 0.4, 0.15)),
    "FOOT": ((0.15, 0, 0), (0.4, 0.25, 0.15), (-0.5, -0.7, -0.5), (1.2, 0.7, 0.5)),
    "TOES": ((0, 0, 0), (0.2, 0.03, 0.03), (-0.8, -0.1, -0.1), (0.3, 0.1, 0.1)),
    "COLLAR": ((0, 0, 0), (0.04, 0.1, 0.08), (-0.2, -0.4, -0.6), (0.2, 0.4, 0.3)),
    "UPPER_ARM": ((0, 0, 0), (0.5, 0.6, 0.5), (-3.0, -1.6, -2.9), (1.1, 1.8, 0.6)),
    "FOREARM": ((-0.35, 0, 0), (0.9, 0.25, 0.08), (-2.7, -1.0, -0.3), (0.05, 1.0, 0.3)),
    "HAND": ((0, 0, 0), (0.25, 0.3, 0.3), (-0.8, -1.2, -1.1), (0.8, 1.2, 1.1)),
    "FINGERS": ((0, 0, 0.5), (0.1, 0.1, 0.5), (-0.3, -0.3, -0.1), (0.3, 0.3, 1.6)),
}
PAST_LIMIT = 0.03  # the spread of a rotation beyond its limit
SHAPE_SPREAD = 0.7
SHAPE_LIMIT = 3.0


class Prior:
    """A Gaussian over a state of `size` numbers, with walls at the limits. A `shape` is held."""

    def __init__(self, size: int, shape: np.ndarray | None = None) -> None:
        table = np.tile(np.array([0, SHAPE_SPREAD, -SHAPE_LIMIT, SHAPE_LIMIT])[:, None], size)
        table[:, :ROTATIONS] = np.hstack([_row(part) for part in Part])
        table[:, -CAMERA:] = np.array([0, FREE, -FREE, FREE])[:, None]
        if shape is not None:
            table[:, ROTATIONS:-CAMERA] = np.array([0, 1e-3, -FREE, FREE])[:, None]
            table[0, ROTATIONS:-CAMERA] = shape
        self.usual, self._spread, self._least, self._most = table

    def limited(self, state: np.ndarray) -> np.ndarray:
        return state.clip(self._least, self._most)

    def at(self, state: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The diagonal of its Hessian, and its gradient."""
        past = state - self.limited(state)
        stiffness = 1 / self._spread**2
        wall = (past != 0) / PAST_LIMIT**2
        return stiffness + wall, stiffness * (state - self.usual) + wall * past


def _row(part: Part) -> np.ndarray:
    row = np.array(JOINTS[part.name.removeprefix("LEFT_").removeprefix("RIGHT_")], float)
    if part.name.startswith("RIGHT"):  # in a mirror, twist and swing change sign
        row[[0, 2, 3], 1:] = -row[[0, 3, 2], 1:]
    return row
