"""The `enlarge` hook: a small network keeps edges and weave crisp, and drops a JPEG's ringing."""

from pathlib import Path

import cv2
import numpy as np

from wearwhere.core import hookimpl, onnx_session

WEIGHTS = Path(__file__).parent / "weights" / "detail.onnx"


@hookimpl
def enlarge(pixels: np.ndarray) -> np.ndarray:
    planes = pixels.transpose(2, 0, 1)[None].astype(np.float32, order="C")
    (doubled,) = onnx_session(WEIGHTS).run(None, {"pixels": planes})
    return cv2.convertScaleAbs(cv2.merge(list(doubled[0].clip(0))))
