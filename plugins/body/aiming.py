"""A start for the fit with each limb aimed along its joints.

From hanging straight, a raised or folded limb can run into a joint's limit, and stick there.
"""

import cv2
import numpy as np

from wearwhere.hooks.labels import SIDES, Part
from wearwhere.hooks.people import SEEN, Joint, Joints

# The two parts, their three joints, and the sign of the hinge's bend.
LIMBS = (
    (("UPPER_ARM", "FOREARM"), ("SHOULDER", "ELBOW", "WRIST"), -1),
    (("THIGH", "SHIN"), ("HIP", "KNEE", "ANKLE"), 1),
)
BENT = (0.4, 1.0)  # radians: nearly straight, a limb does not say which way its hinge lies


def aimed(rotations: np.ndarray, joints: Joints) -> np.ndarray:
    """`rotations` (24, 3), of which the first turns the trunk, with the limbs that were seen."""
    rotations, trunk = rotations.copy(), cv2.Rodrigues(rotations[0])[0]
    space = np.column_stack([joints.points / joints.pixels_per_metre, joints.world[:, 2]]) @ trunk
    for side in SIDES:
        for parts, names, sign in LIMBS:
            chain = [Joint[f"{side}_{name}"] for name in names]
            if joints.confidence[chain].min() > SEEN:
                root, hinge = (Part[f"{side}_{name}"].joint for name in parts)
                bones = np.diff(space[chain], axis=0)
                upper, lower = bones / (np.linalg.norm(bones, axis=1, keepdims=True) + 1e-9)
                rotations[hinge, 0] = sign * np.arccos(np.clip(upper @ lower, -1, 1))
                rotations[root] = _rotation(upper, lower, rotations[hinge, 0])
    return rotations


def _rotation(upper: np.ndarray, lower: np.ndarray, bend: float) -> np.ndarray:
    """What turns a hanging limb with this `bend` along the two unit vectors, as a vector."""
    axis = np.array([upper[2], 0, -upper[0]])
    swing = cv2.Rodrigues(axis / (np.linalg.norm(axis) + 1e-9) * np.arccos(upper[1]))[0]
    x, _, z = np.sign(bend) * lower @ swing
    twist = np.arctan2(x, z) * np.interp(abs(bend), BENT, (0, 1))
    return cv2.Rodrigues(swing @ cv2.Rodrigues(np.array([0, twist, 0]))[0])[0][:, 0]
