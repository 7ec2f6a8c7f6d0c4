"""Running Google's TensorFlow Lite networks."""

import os
import threading
from functools import cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

_loading = threading.Lock()


class LiteNetwork:
    """A TensorFlow Lite network that takes one square RGB image."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.Lock()
        self._interpreter = Interpreter(model_content=path.read_bytes(), num_threads=1)
        # LiteRT announces its delegate on the C library's stderr, and has no switch for that.
        stderr = os.dup(2)
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            try:
                self._interpreter.allocate_tensors()
            finally:
                os.dup2(stderr, 2)
                os.close(stderr)
        self._input = self._interpreter.get_input_details()[0]
        self._outputs = [output["index"] for output in self._interpreter.get_output_details()]
        self.side = int(self._input["shape"][1])

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        """Run on `image` (side, side, 3), scaled as the network expects."""
        with self._lock:
            self._interpreter.set_tensor(self._input["index"], image[None].astype(np.float32))
            self._interpreter.invoke()
            return [self._interpreter.get_tensor(index)[0] for index in self._outputs]


_load = cache(LiteNetwork)


def lite_network(path: Path) -> LiteNetwork:
    """The network in `path`, loaded once a process."""
    with _loading:
        return _load(path)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
