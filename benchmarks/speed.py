"""Times as ratios to the yardstick Y: one float32 DINOv2-small pass at 448x294 in PyTorch."""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.common import measuring_pairs, options, report
from wearwhere.core import Host

# In its own process, so that PyTorch's threads and allocator do not touch what is timed.
YARDSTICK = """
import statistics, timeit, torch, transformers
model = transformers.AutoModel.from_pretrained("facebook/dinov2-small").eval()
image = torch.rand(1, 3, 448, 294)
with torch.inference_mode():
    print(statistics.median(timeit.repeat(lambda: model(image), number=1, repeat=12)[2:]))
"""
LARGE = (2828, 4243)  # 12 megapixels


def yardstick() -> float:
    """The faster of two processes: the same pass varies by a sixth from one to the next."""
    command = [sys.executable, "-c", YARDSTICK]
    return min(
        float(subprocess.run(command, capture_output=True, check=True).stdout) for _ in range(2)
    )


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def transfer(host: Host, source: Path, target: Path, **options: object) -> np.ndarray:
    return host.run("transfer", source=source, target=target, **options).image


def command(*words: object) -> None:
    line = [sys.executable, "-m", "wearwhere", *map(str, words)]
    subprocess.run(line, capture_output=True, check=True)


def main(data: Path, out: Path) -> None:
    pairs, before = measuring_pairs(data), yardstick()
    fresh = Host(cache=False)
    transfer(fresh, *pairs[-1])
    new = [seconds(partial(transfer, fresh, *pair)) for pair in pairs]
    again, large, cold = [], [], []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        caching = Host(cache=folder)
        for pair in pairs[:10]:
            transfer(caching, *pair)
            again.append(seconds(partial(transfer, caching, *pair, parts="top")))
        for pair in pairs[:3]:
            enlarged = folder / "source.jpg", folder / "target.jpg"
            for small, big in zip(pair, enlarged, strict=True):
                Image.open(small).resize(LARGE, Image.Resampling.LANCZOS).save(big, quality=92)
            large.append(seconds(partial(transfer, fresh, *enlarged)))
            output = folder / "out.png"
            cold.append(seconds(partial(command, "transfer", *pair, "--no-cache", "-o", output)))
    helps = [seconds(partial(command, "--help")) for _ in range(5)]
    y = min(before, yardstick())

    report("Y, in seconds", y)
    report("New 550x830 pair, models loaded, median of 40", np.median(new) / y, most=4)
    report("  the mean", np.mean(new) / y)
    report("  the slowest", max(new) / y)
    report("The same pair again with other parts", np.median(again) / y, most=1.5)
    report("Two 12-megapixel photos", np.median(large) / y)
    report("The command from cold, models on disk", np.median(cold) / y)
    report("--help", np.median(helps) / y)


if __name__ == "__main__":
    main(**vars(options(__doc__)))
