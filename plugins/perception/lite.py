"""Running Google's TensorFlow Lite networks."""

import os
import threading
from functools import cache
from pathlib import Path

import numpy as np
from ai_edge_litert.interpreter import Interpreter

_loading = threading.Lock()


class LiteNetwork:
    """A TensorFlow Lite network that takes one square RGB image. Any thread may run it."""

    def __init__(self, path: Path) -> None:
        self._model = path.read_bytes()
        self._idle = [interpreter := self._interpreter()]  # one for each thread that is running it
        self._input = interpreter.get_input_details()[0]
        self._outputs = [output["index"] for output in interpreter.get_output_details()]
        self.side = int(self._input["shape"][1])

    def __call__(self, image: np.ndarray) -> list[np.ndarray]:
        """Run on `image` (side, side, 3), scaled as the network expects."""
        with _loading:
            interpreter = self._idle.pop() if self._idle else self._interpreter()
        interpreter.set_tensor(self._input["index"], image[None].astype(np.float32))
        interpreter.invoke()
        outputs = [interpreter.get_tensor(index)[0] for index in self._outputs]
        self._idle.append(interpreter)
        return outputs

    def _interpreter(self) -> Interpreter:
        interpreter = Interpreter(model_content=self._model, num_threads=1)
        # LiteRT announces its delegate on the C library's stderr, and has no switch for that.
        stderr = os.dup(2)
        with open(os.devnull, "wb") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            try:
                interpreter.allocate_tensors()
            finally:
                os.dup2(stderr, 2)
                os.close(stderr)
        return interpreter


_load = cache(LiteNetwork)


def lite_network(path: Path) -> LiteNetwork:
    """The network in `path`, loaded once a process."""
    with _loading:
        return _load(path)


def sigmoid(logits: np.ndarray) -> np.ndarray:
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
