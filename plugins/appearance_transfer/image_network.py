"""Running a network that halves its input on the way down, on a picture of any size."""

from pathlib import Path
from typing import Literal

import numpy as np

from wearwhere.core import onnx_session


def run_padded(
    weights: Path, inputs: np.ndarray, stride: int, padding: Literal["constant", "edge"]
) -> np.ndarray:
    """The output (C, H, W) for `inputs` (H, W, channels), padded to a multiple of `stride`."""
    height, width = inputs.shape[:2]
    padded = np.pad(inputs, ((0, -height % stride), (0, -width % stride), (0, 0)), padding)
    batch = padded.transpose(2, 0, 1)[None].astype(np.float32, order="C")
    return onnx_session(weights).run(None, {"inputs": batch})[0][0, :, :height, :width]
