"""The `complete_colours` hook as the paper learns it: two masked-softmax matrices.

They are of low rank, through anchors, and made from what any mesh can say about its vertices.
"""

from functools import lru_cache
from pathlib import Path

import numpy as np

from wearwhere.core import hookimpl, onnx_session
from wearwhere.hooks.bodies import PARENTS, Surface

WEIGHTS = Path(__file__).parent / "weights" / "colours.onnx"
CHANNELS = len(PARENTS) + 5


@hookimpl
def complete_colours(surface: Surface, colours: np.ndarray, known: np.ndarray) -> np.ndarray:
    if not known.any():
        return colours
    gather, spread = _matrices(surface)
    anchors = gather[known].T @ colours[known] / gather[known].sum(axis=0)[:, None]
    return np.where(known[:, None], colours, spread @ anchors)


@lru_cache(maxsize=2)
def _matrices(surface: Surface) -> tuple[np.ndarray, np.ndarray]:
    """Both (V, anchors): the first is normalised over the known vertices, the second already is."""
    gather, spread = onnx_session(WEIGHTS).run(None, {"inputs": describe(surface)})
    return np.exp((gather - gather.max(axis=0)).clip(-60)), spread


def describe(surface: Surface) -> np.ndarray:
    """(V, CHANNELS) float32: each vertex's parts, and its place around and along its part."""
    rest, skinning = surface.rest, surface.skinning
    centres = skinning.T @ rest / skinning.sum(axis=0)[:, None]
    outward = rest - skinning @ centres
    from_parent = np.linalg.norm(rest - skinning @ centres[PARENTS.clip(0)], axis=1)
    sideways = np.abs(outward[:, 0])
    return np.column_stack([skinning, 8 * outward, 8 * sideways, 4 * from_parent]).astype(
        np.float32
    )
