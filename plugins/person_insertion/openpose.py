"""Reading a pose from JSON, as OpenPose and the tools that imitate it write one."""

import numpy as np

from wearwhere.core import Document, InputError
from wearwhere.core.imaging import Box
from wearwhere.hooks.people import Joint, Joints
from wearwhere.hooks.poses import POINTS, places_of

_ARMS = "RIGHT_SHOULDER RIGHT_ELBOW RIGHT_WRIST LEFT_SHOULDER LEFT_ELBOW LEFT_WRIST"
_REST = "RIGHT_HIP RIGHT_KNEE RIGHT_ANKLE LEFT_HIP LEFT_KNEE LEFT_ANKLE"
_REST += " RIGHT_EYE LEFT_EYE RIGHT_EAR LEFT_EAR"
# A dash is a point that we do not use: the neck, the middle of the hips, and the little toes.
ORDERS = {
    18: f"NOSE - {_ARMS} {_REST}".split(),
    25: f"NOSE - {_ARMS} - {_REST} LEFT_TOE - LEFT_HEEL RIGHT_TOE - RIGHT_HEEL".split(),
}
KEYS = ("pose_keypoints_2d", "pose_keypoints", "keypoints")
LEAST_POINTS = 4
FARTHEST = 20  # canvases away


def read_pose(document: Document, canvas: Box) -> Joints:
    """The largest person's joints in pixels of `canvas`, with no `world`."""
    frame = document.content
    if isinstance(frame, list | tuple) and len(frame) == 1 and isinstance(frame[0], dict):
        frame = frame[0]  # a video of one frame
    people = frame.get("people", [frame]) if isinstance(frame, dict) else [frame]
    if not isinstance(people, list) or not people:
        raise InputError(f"{document.name}: there is nobody in this pose")
    poses = [_points(person, document.name) for person in people]
    points, seen = max(
        poses, key=lambda pose: np.ptp(pose[0][pose[1]], axis=0).sum() if pose[1].any() else 0
    )
    if seen.sum() < LEAST_POINTS or places_of(points[:POINTS], seen[:POINTS])[2] == 0:
        raise InputError(
            f"{document.name}: the pose has too few points ({seen.sum()}): it needs "
            f"{LEAST_POINTS}, "
            "with a shoulder and a joint next to it"
        )
    size = np.array(canvas[2:], float)
    stated = (
        [frame.get(f"canvas_{side}") for side in ("width", "height")]
        if isinstance(frame, dict)
        else [None]
    )
    drawn_on = (
        np.array(stated, float)
        if all(isinstance(n, int | float) and n > 0 for n in stated)
        else size
    )
    if np.abs(points[seen]).max() <= 2:  # shares of the canvas
        points = points * drawn_on
    zoom = (size / drawn_on).min()
    points = zoom * points + (size - zoom * drawn_on) / 2
    if np.abs(points[seen]).max() > FARTHEST * size.max():
        raise InputError(f"{document.name}: the pose lies far outside the photo")
    return Joints(points, np.zeros((len(Joint), 3)), seen.astype(float))


def _points(person: object, name: str) -> tuple[np.ndarray, np.ndarray]:
    if isinstance(person, dict):
        person = next((person[key] for key in KEYS if key in person), None)
    try:
        values = np.array(person, float).ravel()
    except TypeError, ValueError, OverflowError:
        values = np.zeros(0)
    if len(values) // 3 not in ORDERS or len(values) % 3:
        raise InputError(
            f"{name}: a pose needs pose_keypoints_2d, with x, y and confidence for 18 or 25 points"
        )
    points, seen = np.zeros((len(Joint), 2)), np.zeros(len(Joint), bool)
    for joint, row in zip(ORDERS[len(values) // 3], values.reshape(-1, 3), strict=True):
        if (
            joint != "-"
            and np.isfinite(row).all()
            and row[2] > 0
            and tuple(row[:2]) not in ((0, 0), (-1, -1))
        ):
            # Clipped, so that no arithmetic overflows before such a pose is refused.
            points[Joint[joint]], seen[Joint[joint]] = row[:2].clip(-1e9, 1e9), True
    return points, seen
