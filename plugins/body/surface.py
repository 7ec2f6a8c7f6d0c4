"""What every body model's mesh needs beyond its own data."""

import numpy as np

from wearwhere.hooks.bodies import Surface
from wearwhere.hooks.labels import Part


def make_surface(
    rest: np.ndarray, triangles: np.ndarray, skinning: np.ndarray, joints: np.ndarray
) -> Surface:
    """With its private regions: a band across the front of the chest, and one around the pelvis."""
    _, y, z = rest.T
    hip, shoulder = joints[Part.LEFT_THIGH.joint], joints[Part.LEFT_UPPER_ARM.joint]
    chest = np.minimum(0.07 - np.abs(y - shoulder[1] - 0.145), shoulder[2] + 0.02 - z)
    pelvis = 0.075 - np.abs(y - hip[1] - 0.035)
    on_arms = skinning.argmax(axis=1) >= Part.LEFT_UPPER_ARM.joint
    regions = np.stack([chest, pelvis], axis=1)
    private = np.where(on_arms[:, None], np.minimum(regions, -0.03), regions).astype(np.float32)
    return Surface(rest, triangles, skinning, private)
