"""Running ONNX networks on the CPU."""

import threading
from functools import cache
from pathlib import Path

import cv2
import onnxruntime

_loading = threading.Lock()


def onnx_session(path: Path) -> onnxruntime.InferenceSession:
    """The network in `path`, loaded once a process. Any thread may run it."""
    with _loading:
        return _load(path)


@cache
def _load(path: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # OpenCV's count respects CPU affinity and container quotas, which ONNX Runtime's does not.
    options.intra_op_num_threads = cv2.getNumThreads()
    # Workers that spin would take the cores from the stage that runs beside this one.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    return onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
