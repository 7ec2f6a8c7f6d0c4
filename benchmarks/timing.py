"""The yardstick Y, one float32 DINOv2-small pass at 448x294 in PyTorch, and inputs to time."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from PIL import Image

# In its own process, so that PyTorch's threads and allocator do not touch what is timed.
YARDSTICK = """
import statistics, timeit, torch, transformers
model = transformers.AutoModel.from_pretrained("facebook/dinov2-small").eval()
image = torch.rand(1, 3, 448, 294)
with torch.inference_mode():
    print(statistics.median(timeit.repeat(lambda: model(image), number=1, repeat=12)[2:]))
"""
WEARWHERE = [sys.executable, "-m", "wearwhere"]


def yardstick() -> float:
    """In seconds. Take it before and after, and use the mean."""
    return float(
        subprocess.run([sys.executable, "-c", YARDSTICK], capture_output=True, check=True).stdout
    )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def resized(photo: Path, megapixels: float, folder: Path) -> Path:
    """A JPEG of that size."""
    path = folder / f"{photo.stem}-{megapixels}.jpg"
    if not path.exists():
        image = Image.open(photo).convert("RGB")
        zoom = (1e6 * megapixels / image.width / image.height) ** 0.5
        folder.mkdir(parents=True, exist_ok=True)
        image.resize([round(zoom * side) for side in image.size], Image.Resampling.BICUBIC).save(
            path, quality=92
        )
    return path
