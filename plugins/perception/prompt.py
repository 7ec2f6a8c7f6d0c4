"""What the parser is shown: a crop around one person, and a drawing that says which person."""

import math

import cv2
import numpy as np

from wearwhere.core.imaging import Box, Window
from wearwhere.hooks.people import Head, Joint, Joints, Person
from wearwhere.plugins.perception.backbone import PATCH

GRIDS = tuple((rows, round(620 / rows)) for rows in range(20, 41))  # of patches, at equal cost
ROUGH_GRIDS = tuple((rows, round(380 / rows)) for rows in range(16, 33))
PROMPT_CELLS = 2  # for each patch, along a side
OUTPUT_CELLS = 8
_SIDES = [
    [Joint[f"{side}_{name}"] for name in chain]
    for chain in (("SHOULDER", "ELBOW", "WRIST", "KNUCKLES"), ("HIP", "KNEE", "ANKLE", "TOE"))
    for side in ("LEFT", "RIGHT")
]
_TORSO = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP, Joint.LEFT_HIP]
PROMPT_CHANNELS = 3 + len(_SIDES)


def grids_for(person: Person) -> tuple[tuple[int, int], ...]:
    return ROUGH_GRIDS if person.rough else GRIDS


def crop_around(box: Box, grids: tuple[tuple[int, int], ...] = GRIDS) -> Window:
    """The backbone's crop for a person's box: the grid nearest its shape, with square pixels."""
    x, y, width, height = box
    rows, columns = min(grids, key=lambda grid: abs(math.log(grid[0] / grid[1] * width / height)))
    patch = max(width / columns, height / rows)
    left, top = x + (width - columns * patch) / 2, y + (height - rows * patch) / 2
    return Window((left, top, columns * patch, rows * patch), columns * PATCH, rows * PATCH)


def draw_prompt(
    crop: Window, head: Head, joints: Joints | None, others: tuple[Head, ...]
) -> np.ndarray:
    """(PROMPT_CHANNELS, 2 rows, 2 columns) float32 from 0 to 1: head, others, torso, four limbs."""
    fine = crop.resized(2 * PROMPT_CELLS / PATCH)
    canvas = np.zeros((PROMPT_CHANNELS, *fine.shape), np.uint8)

    def at(points: np.ndarray) -> np.ndarray:
        return fine.from_photo(points).clip(-1e4, 1e4).round().astype(np.int32)

    for channel, heads in enumerate(([head], others)):
        for each in heads:
            radius = round(0.5 * each.size * fine.scale)
            cv2.circle(canvas[channel], at(each.centre).tolist(), radius, 255, -1)
    if joints is not None:
        points, strength = at(joints.points), 255 * joints.confidence
        thickness = int(np.clip(0.3 * head.size * fine.scale, 2, 20))
        cv2.fillConvexPoly(
            canvas[2], cv2.convexHull(points[_TORSO]), float(strength[_TORSO].mean())
        )
        for limb, chain in zip(canvas[3:], _SIDES, strict=True):
            for start, end in zip(chain, chain[1:], strict=False):
                shade = float(strength[[start, end]].mean())
                cv2.line(limb, points[start].tolist(), points[end].tolist(), shade, thickness)
    size = (fine.width // 2, fine.height // 2)
    halved = [cv2.resize(channel, size, interpolation=cv2.INTER_AREA) for channel in canvas]
    return np.stack(halved) / np.float32(255)
