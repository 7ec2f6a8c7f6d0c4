"""The `body_model` hook: Anny, as `training/bake_body.py` baked it."""

from functools import cache
from pathlib import Path

import numpy as np

from wearwhere.core import PluginError, hookimpl
from wearwhere.hooks.bodies import Body, Surface
from wearwhere.hooks.labels import Part

BAKED = Path(__file__).parent / "weights" / "anny.npz"
FORMAT = 1


@hookimpl
def body_model() -> Body:
    return load_body()


@cache
def load_body() -> Body:
    with np.load(BAKED) as baked:
        if baked["format"] != FORMAT:
            raise PluginError(f"{BAKED} is not in format {FORMAT}")
        rest, joints, skinning = baked["rest"], baked["joints"], baked["skinning"]
        private = _private_regions(rest, joints, skinning)
        surface = Surface(rest, baked["triangles"], skinning, private)
        return Body(surface, joints, baked["shapes"], baked["joint_shapes"], baked["keypoints"])


def _private_regions(rest: np.ndarray, joints: np.ndarray, skinning: np.ndarray) -> np.ndarray:
    """(V, 2): metres inside a band across the front of the chest, and one around the pelvis."""
    _, y, z = rest.T
    hip, shoulder = joints[Part.LEFT_THIGH.joint], joints[Part.LEFT_UPPER_ARM.joint]
    chest = np.minimum(0.06 - np.abs(y - shoulder[1] - 0.135), shoulder[2] + 0.02 - z)
    pelvis = 0.075 - np.abs(y - hip[1] - 0.035)
    on_arms = skinning.argmax(axis=1) >= Part.LEFT_UPPER_ARM.joint
    regions = np.stack([chest, pelvis], axis=1)
    return np.where(on_arms[:, None], np.minimum(regions, -0.03), regions).astype(np.float32)
