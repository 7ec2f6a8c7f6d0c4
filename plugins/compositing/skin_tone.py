"""How dark a face is of itself, so that a light meter does not take that for shade."""

from pathlib import Path

from wearwhere.core import Context, onnx_session
from wearwhere.core.imaging import Box, Photo

WEIGHTS = Path(__file__).parent / "weights" / "tone.onnx"
FRAMING = 1.5  # of the face's mean side


def depth_of_skin(context: Context, photo: Photo, face: Box) -> float:
    """From 0 for light skin to 1 for dark, whatever the exposure."""
    x, y, width, height = face
    side = FRAMING * (width + height) / 2
    box = (x + (width - side) / 2, y + (height - side) / 2, side, side)
    descriptor = context.call("describe", photo=photo, box=box)
    return float(onnx_session(WEIGHTS).run(None, {"descriptors": descriptor[None]})[0][0])
