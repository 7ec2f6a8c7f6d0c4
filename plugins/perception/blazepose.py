"""One person's joints, from Google's BlazePose."""

from dataclasses import dataclass

import cv2
import numpy as np

from wearwhere.core import ModelStore
from wearwhere.core.imaging import OUTSIDE_GREY, Photo, Window, box_holds, transform_points
from wearwhere.hooks.people import Head, Joint, Joints
from wearwhere.plugins.perception.lite import lite_network, sigmoid

# BlazePose's landmarks whose mean is each of our joints.
LANDMARKS = np.array(
    [(n, n) for n in (0, 2, 5, 7, 8, 11, 12, 13, 14, 15, 16, *range(23, 33))] + [(17, 19), (18, 20)]
)
HIPS, ABOVE_HEAD = 33, 34  # two extra landmarks that frame the next pass
MARGIN = 1.25
FACE_WIDTH = 0.155  # metres


@dataclass(frozen=True, eq=False)
class Sighting:
    """`axis` (2, 2) is the hips and a point above the head, in photo pixels: where to look next."""

    joints: Joints
    axis: np.ndarray
    presence: float


def axis_below(head: Head) -> np.ndarray:
    """Where an upright adult with this head would stand."""
    return head.centre + np.array([[0, 4.2], [0, -1.3]]) * head.size


def head_of(joints: Joints) -> Head:
    x, y = joints.points[: Joint.RIGHT_EAR + 1].mean(axis=0).tolist()
    size = FACE_WIDTH * joints.pixels_per_metre
    return Head(x, y + 0.1 * size, size)


def look(
    models: ModelStore,
    photo: Photo,
    axis: np.ndarray,
    others: tuple[Head, ...] = (),
    only: tuple[np.ndarray, Window] | None = None,
) -> Sighting:
    """One pass around `axis`.

    BlazePose follows whichever face it likes, so the faces of `others` are painted out, and so is
    everything outside the mask `only` (uint8, 255 on the person) where there is one.
    """
    network = lite_network(models.path("blazepose"))
    side = network.side
    matrix = upright_square(axis[0], axis[1] - axis[0], side)
    crop = photo.warp(matrix, (side, side))
    zoom = float(np.hypot(*matrix[0, :2]))
    for other in others:
        x, y = transform_points(matrix, other.centre).round().astype(int).tolist()
        cv2.circle(crop, (x, y), round(0.65 * other.size * zoom), OUTSIDE_GREY, -1, cv2.LINE_AA)
    image = crop.astype(np.float32)
    if only is not None:
        mask = cv2.warpAffine(only[0], (matrix @ np.linalg.inv(only[1].matrix))[:2], (side, side))
        kept = cv2.blur(cv2.dilate(mask, np.ones((3, 3))), (3, 3))[..., None] / np.float32(255)
        image = image * kept + 150 * (1 - kept)
    landmarks, presence, _, heatmaps, world = network(image / 255)

    landmarks = landmarks.reshape(-1, 5)
    points = _snap_to_heatmaps(landmarks[:, :2], heatmaps, side)
    points = transform_points(np.linalg.inv(matrix), points - 0.5)
    world = world.reshape(-1, 3)
    world[:, :2] = world[:, :2] @ (matrix[:2, :2] / zoom)
    confidence = sigmoid(landmarks[:, 3]) * box_holds(photo.box, points)
    joints = Joints(*(values[LANDMARKS].mean(axis=1) for values in (points, world, confidence)))
    return Sighting(joints, points[[HIPS, ABOVE_HEAD]], float(presence[0]))


def upright_square(centre: np.ndarray, up: np.ndarray, side: int) -> np.ndarray:
    """The map (3, 3) from the photo to a square around `centre`, with `up` ending near its top."""
    squared_length = max(float(up @ up), 1.0)
    cos, sin = np.array([-up[1], up[0]]) * side / (2 * MARGIN * squared_length)
    linear = np.array([[cos or 1e-6, sin], [-sin, cos or 1e-6]])
    return np.vstack([np.column_stack([linear, (side - 1) / 2 - linear @ centre]), [0, 0, 1]])


def _snap_to_heatmaps(points: np.ndarray, heatmaps: np.ndarray, side: int) -> np.ndarray:
    """Move each regressed point to the centroid of its heatmap nearby, where that is confident."""
    cells = len(heatmaps)
    snapped = points.copy()
    for landmark, (column, row) in enumerate((points * cells / side).astype(int).tolist()):
        if 0 <= column < cells and 0 <= row < cells:
            top, left = max(row - 3, 0), max(column - 3, 0)
            near = sigmoid(heatmaps[top : row + 4, left : column + 4, landmark])
            if near.max() > 0.5:
                moments = cv2.moments(near)
                centroid = np.array([moments["m10"], moments["m01"]]) / moments["m00"]
                snapped[landmark] = (centroid + (left, top)) * side / cells
    return snapped
