"""DINOv2-small as an int8 ONNX graph, assembled at first use from its publisher's weights."""

from pathlib import Path

import numpy as np

from wearwhere.core import ModelStore, onnx_session

PATCH = 14
WIDTH = 384
TAPPED_LAYERS = (5, 8, 11)
CHANNELS = WIDTH * len(TAPPED_LAYERS)


def features(models: ModelStore, crop: np.ndarray) -> np.ndarray:
    """Describe `crop` (14 h, 14 w, 3), uint8 RGB, as (h, w, CHANNELS) float32.

    One crop a pass: int8 ranges are taken over the whole input, so a batch would change the output.
    """
    session = onnx_session(models.derived("dinov2-small", "int8-v1.onnx", _build))
    rows, columns = crop.shape[0] // PATCH, crop.shape[1] // PATCH
    patches = crop.reshape(rows, PATCH, columns, PATCH, 3).transpose(0, 2, 1, 3, 4)
    (tokens,) = session.run(
        None,
        {
            "patches": patches.reshape(1, rows * columns, -1).astype(np.float32),
            "grid": np.array([1, WIDTH, rows, columns]),
        },
    )
    return tokens[0, 1:].reshape(rows, columns, CHANNELS)


def _build(weights: Path, output: Path) -> None:
    # `onnx` is slow to import, and only the first use needs it.
    from wearwhere.plugins.perception.backbone_graph import write_graph

    write_graph(weights, output, TAPPED_LAYERS)
