from pathlib import Path

import numpy as np
from PIL import Image

OUTSIDE = Path(__file__).parent / "outside" / "manifest.yaml"


def pixels(path):
    return np.asarray(Image.open(path).convert("RGB"))


def changed(before, after):
    return (before != after).any(axis=-1)
