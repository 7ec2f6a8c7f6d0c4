"""Pictures as they are found on the web: shrunk, often sharpened, and compressed."""

import cv2
import numpy as np


def as_published(
    pixels: np.ndarray, side: int, random: np.random.Generator, sharpened: float = 0.2
) -> np.ndarray:
    """A square (N, N, 3) uint8 as one of `side`. `sharpened` is the usual unsharp amount."""
    blur = (0.2 + random.exponential(0.3)) * len(pixels) / side / 2
    soft = cv2.GaussianBlur(pixels.astype(np.float32), (0, 0), blur)
    small = cv2.resize(soft, (side, side), interpolation=cv2.INTER_AREA)
    amount = max(random.normal(sharpened, sharpened + 0.2), 0)
    small += amount * (small - cv2.GaussianBlur(small, (0, 0), 0.8))
    small = cv2.convertScaleAbs(small.clip(0))
    if random.random() < 0.75:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(random.integers(70, 99))]
        small = cv2.imdecode(cv2.imencode(".jpg", small[..., ::-1], quality)[1], 1)[..., ::-1]
    return small
