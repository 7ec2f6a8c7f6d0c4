"""The `body_model` hook: Anny, as `training/bake_body.py` baked it."""

from functools import cache
from pathlib import Path

import numpy as np

from wearwhere.core import PluginError, hookimpl
from wearwhere.hooks.bodies import Body
from wearwhere.plugins.body.surface import make_surface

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
        surface = make_surface(rest, baked["triangles"], skinning, joints)
        return Body(surface, joints, baked["shapes"], baked["joint_shapes"], baked["keypoints"])
