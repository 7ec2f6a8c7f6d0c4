"""Running ONNX networks."""

import threading
from functools import cache
from pathlib import Path

import cv2
import onnxruntime

from wearwhere.core.errors import InputError

CPU = "CPUExecutionProvider"
GPUS = {
    "cuda": "CUDAExecutionProvider",
    "migraphx": "MIGraphXExecutionProvider",
    "rocm": "ROCMExecutionProvider",
    "directml": "DmlExecutionProvider",
    "coreml": "CoreMLExecutionProvider",
}

_loading = threading.Lock()
_provider = CPU


def devices() -> dict[str, str]:
    """Those that this build of ONNX Runtime has, best first, with their providers."""
    built_with = onnxruntime.get_available_providers()
    return {name: each for name, each in {**GPUS, "cpu": CPU}.items() if each in built_with}


def use_device(device: str) -> str:
    """Run this process's networks on a device, on any "gpu", or on the best ("auto")."""
    global _provider
    found, device = devices(), device.lower()
    best = next(iter(found))
    name = best if device == "auto" or (device == "gpu" and best != "cpu") else device
    if name not in found:
        raise InputError(
            f"there is no device '{device}': this ONNX Runtime has {', '.join(found)} (a GPU needs "
            "a build for it, such as onnxruntime-gpu)"
        )
    _provider = found[name]
    return _provider


def onnx_session(path: Path) -> onnxruntime.InferenceSession:
    """The network in `path`, loaded once a process. Any thread may run it."""
    with _loading:
        return _load(path, _provider)


@cache
def _load(path: Path, provider: str) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # OpenCV's count respects CPU affinity and container quotas, which ONNX Runtime's does not.
    options.intra_op_num_threads = cv2.getNumThreads()
    # Workers that spin would take the cores from the stage that runs beside this one.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # Its pools keep the most that any size of input needed, and ours are of every size.
    options.enable_mem_pattern = options.enable_cpu_mem_arena = False
    session = onnxruntime.InferenceSession(path, options, providers=list({provider: 0, CPU: 0}))
    if provider not in session.get_providers():  # it falls back to the CPU with only a log line
        raise InputError(f"ONNX Runtime could not start {provider}: check its drivers")
    return session
