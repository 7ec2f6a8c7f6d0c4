"""The `refine_face` hook with the paper's face refinement network."""

from pathlib import Path

import numpy as np

from wearwhere.core import Context, hookimpl, onnx_session
from wearwhere.core.imaging import Photo, blend, grown, softened
from wearwhere.hooks.people import Head
from wearwhere.plugins.person_insertion import real_face
from wearwhere.plugins.person_insertion.frn_inputs import STRIDE, describe, face_box

WEIGHTS = Path(__file__).parent / "weights" / "frn.onnx"
# Pixels. It learnt on small faces, and takes the soft edges of a large one for blur to undo.
TRUSTED, LARGEST = 128, 360
LEAST_ZOOM = 1.15


@hookimpl
def refine_face(
    context: Context,
    photo: Photo,
    head: Head,
    rendered: np.ndarray,
    real: np.ndarray,
    face: np.ndarray,
    zoom: float,
) -> np.ndarray:
    height, width = face.shape
    plain = real_face.refine_face(rendered, real, face)
    if max(face.shape) > LARGEST or zoom < LEAST_ZOOM:
        return plain
    inputs = np.pad(
        describe(rendered, real, face, zoom),
        [(0, -height % STRIDE), (0, -width % STRIDE), (0, 0)],
        "edge",
    )
    descriptor = context.call("describe", photo=photo, box=face_box(head))
    batch = {
        "inputs": inputs.transpose(2, 0, 1)[None].astype("f4", order="C"),
        "descriptor": descriptor[None],
    }
    refined = onnx_session(WEIGHTS).run(None, batch)[0][0, :, :height, :width].transpose(1, 2, 0)
    refined = np.ascontiguousarray(refined.round().clip(0, 255), np.uint8)
    trust = float(np.interp(max(face.shape), (TRUSTED, LARGEST), (1, 0)))
    near = softened(grown(face, 0.05 * height), max(0.02 * height, 0.5))
    return blend(plain, refined, trust * near)
