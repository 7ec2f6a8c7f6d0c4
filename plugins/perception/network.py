"""Running our two heads on the backbone. `training/` makes their weights."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from wearwhere.core import Context, onnx_session
from wearwhere.core.imaging import Photo, Window
from wearwhere.hooks.people import Head, Joints, Person
from wearwhere.plugins.perception import backbone
from wearwhere.plugins.perception.agreement import agree_on_garments
from wearwhere.plugins.perception.lite import sigmoid
from wearwhere.plugins.perception.own_colours import weigh_by_colour
from wearwhere.plugins.perception.prompt import OUTPUT_CELLS, PROMPT_CELLS, draw_prompt

PARSER = Path(__file__).parent / "weights" / "parser.onnx"
TUNING = Path(__file__).parent / "weights" / "tuning.safetensors"  # of the parser's backbone
HEAD_FINDER = Path(__file__).parent / "weights" / "head_finder.onnx"
FAINT = 0.2  # the least score that is reported
LEAST_HUMAN_LIKENESS = 0.47


class Chances(NamedTuple):
    """From 0 to 1 on `window`'s grid: `person` (H, W), and `labels` (H, W, 16) from label 1.

    `parts` (H / 2, W / 2, 24) covers the same box.
    """

    window: Window
    person: np.ndarray
    labels: np.ndarray
    parts: np.ndarray


def parse(
    context: Context, photo: Photo, crop: Window, person: Person, joints: Joints | None
) -> Chances:
    pixels, features = _describe(context, photo, crop, TUNING)
    grid = crop.resized(OUTPUT_CELLS / backbone.PATCH)
    image = cv2.resize(pixels, (grid.width, grid.height), interpolation=cv2.INTER_AREA)
    inputs = {
        "features": features[None],
        "prompt": draw_prompt(crop, person.head, joints, person.others)[None],
        "image": image.transpose(2, 0, 1)[None].astype(np.float32),
    }
    chances = Chances(grid, *(output[0] for output in onnx_session(PARSER).run(None, inputs)))
    weigh_by_colour(chances.person, chances.labels, image)
    agree_on_garments(chances.person, chances.labels, features)
    return chances


def find_heads(context: Context, photo: Photo, crop: Window) -> list[tuple[float, Head]]:
    """(score, head) for each head in `crop`, whichever way it faces, doubtful ones included."""
    features = _describe(context, photo, crop, None)[1]
    logits, sizes, likeness = onnx_session(HEAD_FINDER).run(None, {"features": features[None]})[0][
        0
    ]
    scores = sigmoid(logits)
    grid = crop.resized(PROMPT_CELLS / backbone.PATCH)
    peaks = (scores == cv2.dilate(scores, np.ones((3, 3)))) & (scores > FAINT)
    padded = np.pad(scores, 1)
    heads = []
    for row, column in np.argwhere(peaks):
        moments = cv2.moments(padded[row : row + 3, column : column + 3])
        centre = np.array([moments["m10"], moments["m01"]]) / moments["m00"] + (column - 1, row - 1)
        x, y = grid.to_photo(centre).tolist()
        size = float(np.exp(sizes[row, column])) / grid.scale
        is_human = likeness[row, column] > LEAST_HUMAN_LIKENESS
        heads.append((float(scores[row, column]) if is_human else FAINT, Head(x, y, size)))
    return heads


def _describe(
    context: Context, photo: Photo, crop: Window, tuning: Path | None
) -> tuple[np.ndarray, np.ndarray]:
    """The crop's pixels and features. They depend on no prompt, so every hook shares them."""

    def compute() -> tuple[np.ndarray, np.ndarray]:
        pixels = photo.view(crop)
        return pixels, backbone.features(context.models, pixels, tuning)

    return context.memo((__name__, photo, crop, tuning), compute)
