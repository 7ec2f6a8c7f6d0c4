"""The `body_model` hook: SMPL, through `smplx`, from the user's own file."""

import io
import os
import pickle
from contextlib import redirect_stdout
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from wearwhere.core import Context, ModelError, hookimpl
from wearwhere.hooks.bodies import Body
from wearwhere.hooks.labels import Part
from wearwhere.hooks.people import Joint
from wearwhere.plugins.body.surface import make_surface

SHAPES = 10
TO_OUR_AXES = np.array([1, -1, -1], np.float32)  # SMPL has y up, and faces +z
WHERE_TO_GET = "Register at https://smpl.is.tue.mpg.de, download a model such as SMPL_NEUTRAL.pkl"
# Keypoints are joints of the skeleton, or else means of vertices by their names in `smplx`.
AT_JOINTS = {
    "SHOULDER": "UPPER_ARM",
    "ELBOW": "FOREARM",
    "WRIST": "HAND",
    "KNUCKLES": "FINGERS",
    "HIP": "THIGH",
    "KNEE": "SHIN",
    "ANKLE": "FOOT",
}
AT_VERTICES = {
    "NOSE": ["nose"],
    "EYE": ["{l}eye"],
    "EAR": ["{l}ear"],
    "HEEL": ["{L}Heel"],
    "TOE": ["{L}BigToe", "{L}SmallToe"],
}


@hookimpl
def body_model(context: Context) -> Body:
    path = Path(os.environ.get("WEARWHERE_SMPL") or context.models.folder / "smpl.pkl")
    if not path.is_file():
        raise ModelError(
            f"there is no SMPL model at {path}. {WHERE_TO_GET}, and save it there or name it in "
            "WEARWHERE_SMPL"
        )
    return _load(path, path.stat().st_mtime_ns)


class _Chumpy:
    """SMPL's own files wrap arrays in chumpy's class, and chumpy no longer installs."""

    x: np.ndarray


class _Unpickler(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return _Chumpy if module.startswith("chumpy") else super().find_class(module, name)


@cache
def _load(path: Path, _modified: int) -> Body:
    try:
        import smplx
    except ImportError as error:
        raise ModelError("the smpl plugin needs wearwhere's [smpl] extra installed") from error
    try:
        with path.open("rb") as file, redirect_stdout(io.StringIO()):  # smplx prints notices
            stored = _Unpickler(file, encoding="latin1").load()
            arrays = {k: v.x if isinstance(v, _Chumpy) else v for k, v in stored.items()}
            model = smplx.SMPL(
                str(path), data_struct=smplx.utils.Struct(**arrays), num_betas=SHAPES
            )
    except Exception as error:  # unpickling can raise anything
        raise ModelError(f"{path} is not an SMPL model ({error!r}). {WHERE_TO_GET}") from error

    regressor = model.J_regressor.numpy()
    rest = model.v_template.numpy() * TO_OUR_AXES
    rest -= regressor[0] @ rest
    shapes = model.shapedirs.numpy().transpose(2, 0, 1) * TO_OUR_AXES
    # The fit's scale is in the camera, so a shape may change the build but not the height.
    centred = shapes - (regressor[0] @ shapes)[:, None]
    top, bottom = rest[:, 1].argmin(), rest[:, 1].argmax()
    growth = (centred[:, bottom, 1] - centred[:, top, 1]) / np.ptp(rest[:, 1])
    shapes = centred - growth[:, None, None] * rest

    keypoints = np.zeros((len(Joint), len(rest)), np.float32)
    for joint in Joint:
        side, _, name = joint.name.rpartition("_")
        if name in AT_JOINTS:
            keypoints[joint] = regressor[Part[f"{side}_{AT_JOINTS[name]}"].joint]
        for pattern in AT_VERTICES.get(name, []):
            vertex = smplx.vertex_ids.vertex_ids["smplh"][
                pattern.format(l=side[:1].lower(), L=side[:1])
            ]
            keypoints[joint, vertex] = 1 / len(AT_VERTICES[name])
    joints = regressor @ rest
    surface = make_surface(rest, model.faces.astype(np.int32), model.lbs_weights.numpy(), joints)
    return Body(surface, joints, shapes, regressor @ shapes, keypoints)
