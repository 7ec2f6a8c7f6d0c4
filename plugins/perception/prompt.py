"""What the parser is shown: a crop around one person, and a drawing that says which person."""

import math

import cv2
import numpy as np

from wearwhere.core.imaging import Box, Window
from wearwhere.hooks.people import Head, Joint, Joints, Person
from wearwhere.plugins.perception.backbone import PATCH

type Grids = tuple[tuple[int, int], ...]  # rows and columns of patches

MOST_PATCHES, FEWEST_PATCHES = 460, 280
FACE_PATCHES = 2.9  # across a face: among others, a finer look is not worth its time
PROMPT_CELLS = 2  # for each patch, along a side
OUTPUT_CELLS, OUTPUT_STRIDE = 10, 4
_SIDES = [
    [Joint[f"{side}_{name}"] for name in chain]
    for chain in (("SHOULDER", "ELBOW", "WRIST", "KNUCKLES"), ("HIP", "KNEE", "ANKLE", "TOE"))
    for side in ("LEFT", "RIGHT")
]
_TORSO = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP, Joint.LEFT_HIP]
PROMPT_CHANNELS = 3 + len(_SIDES)


def grids_of(patches: float = MOST_PATCHES) -> Grids:
    """From wide to tall, all at the same cost."""
    side = math.sqrt(patches)
    return tuple(
        (rows, round(patches / rows)) for rows in range(round(0.8 * side), round(1.7 * side))
    )


def grids_for(person: Person) -> Grids:
    faces = person.box[2] * person.box[3] / person.head.size**2
    wanted = FACE_PATCHES**2 * faces if len(person.others) > 1 else MOST_PATCHES
    return grids_of(min(max(wanted, FEWEST_PATCHES), MOST_PATCHES))


def crop_around(box: Box, grids: Grids) -> Window:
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
