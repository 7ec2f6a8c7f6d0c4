"""DINOv2-small as an int8 ONNX graph, assembled at first use from its publisher's weights."""

import zlib
from functools import cache, partial
from pathlib import Path

import numpy as np

from wearwhere.core import ModelStore, onnx_session

PATCH = 14
WIDTH = 384
TAPPED_LAYERS = (5, 8, 11)
CHANNELS = WIDTH * len(TAPPED_LAYERS)


def features(models: ModelStore, crop: np.ndarray, tuning: Path | None = None) -> np.ndarray:
    """Describe `crop` (14 h, 14 w, 3), uint8 RGB, as (h, w, CHANNELS) float32.

    `tuning` holds low-rank changes to the published weights. One crop a pass: int8 ranges are taken
    over the whole input, so a batch would change the output.
    """
    graph = models.derived("dinov2-small", _graph_name(tuning), partial(_build, tuning))
    session = onnx_session(graph)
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


@cache
def _graph_name(tuning: Path | None) -> str:
    return f"int8-v2{f'-{zlib.crc32(tuning.read_bytes()):08x}' if tuning else ''}.onnx"


def _build(tuning: Path | None, weights: Path, output: Path) -> None:
    # `onnx` is slow to import, and only the first use needs it.
    from wearwhere.plugins.perception.backbone_graph import write_graph

    write_graph(weights, tuning, output, TAPPED_LAYERS)
