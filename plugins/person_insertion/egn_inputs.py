"""How the essence generation network sees a scene. Everything is relative to somebody.

A place is (x, y, scale), as `places_of` gives it. Arrays may have any leading axes.
"""

import numpy as np

from wearwhere.hooks.poses import POINTS, places_of

STANCE = 3 * POINTS  # 34 coordinates, then whether each point is seen
SPREAD = 0.3  # metres: about how far a point strays from its usual spot
BOX_METRES = 1.2  # a box is an anchor too, with this many metres to its height
PERSON = STANCE + 5
AROUND = 9


def stances(points: np.ndarray, seen: np.ndarray) -> np.ndarray:
    """(..., STANCE): a pose about its own place, with 0 for the points that are not seen."""
    place = places_of(points, seen)[..., None, :]
    coordinates = (points - place[..., :2]) / (SPREAD * place[..., 2:]) * seen[..., None]
    return np.concatenate([coordinates.reshape(*seen.shape[:-1], -1), 2.0 * seen - 1], axis=-1)


def relative(places: np.ndarray, to: np.ndarray) -> np.ndarray:
    """(..., 3): `places` as seen from the place `to`, with far ones drawn in."""
    offsets = np.arcsinh(2 * (places[..., :2] - to[..., :2]) / to[..., 2:])
    return np.concatenate([offsets, 2 * np.log(places[..., 2:] / to[..., 2:])], axis=-1)


def absolute(offsets: np.ndarray, to: np.ndarray) -> np.ndarray:
    """The inverse of `relative`."""
    at = to[..., :2] + np.sinh(offsets[..., :2]) * to[..., 2:] / 2
    return np.concatenate([at, to[..., 2:] * np.exp(offsets[..., 2:] / 2)], axis=-1)


def edges(boxes: np.ndarray, places: np.ndarray) -> np.ndarray:
    """(..., 4): how far the left, top, right and bottom of `boxes` are from `places`."""
    near, far = places[..., :2] - boxes[..., :2], boxes[..., :2] + boxes[..., 2:] - places[..., :2]
    return np.arcsinh(2 * np.concatenate([near, far], axis=-1) / places[..., 2:]) - 1


def box_places(boxes: np.ndarray) -> np.ndarray:
    x, y, width, height = np.moveaxis(boxes, -1, 0)
    return np.stack([x + width / 2, y, height / BOX_METRES], axis=-1)


def for_placing(
    frames: np.ndarray, places: np.ndarray, poses: np.ndarray, boxes: np.ndarray, boxed: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The anchors (B, 1 + N, 3), a description of each, and their offsets from one another.

    `places` (B, N, 3) and `poses` (B, N, STANCE) are the people present. The first anchor is the
    box (B, 4), where `boxed` (B,) says that there is one.
    """
    anchors = np.concatenate([box_places(boxes)[:, None], places], axis=1)
    described = np.zeros((*anchors.shape[:2], PERSON), np.float32)
    described[:, 1:, :STANCE] = poses
    described[:, 0, 0] = np.log(boxes[:, 2] / boxes[:, 3])
    described[:, 0, STANCE] = boxed
    described[..., STANCE + 1 :] = edges(frames[:, None], anchors)
    return anchors, described, relative(anchors[:, None], anchors[:, :, None]).astype(np.float32)


def for_posing(
    newcomers: np.ndarray,
    frames: np.ndarray,
    places: np.ndarray,
    poses: np.ndarray,
    boxes: np.ndarray,
    boxed: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """From `newcomers` (B, 3): the frame and box (B, AROUND), and the others (B, N, STANCE + 3)."""
    inside = edges(boxes, newcomers) * boxed[:, None]
    around = np.column_stack([edges(frames, newcomers), 2 * inside, boxed])
    others = np.concatenate([poses, relative(places, newcomers[:, None])], axis=-1)
    return around.astype(np.float32), others.astype(np.float32)
