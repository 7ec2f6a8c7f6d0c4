"""The share of pixels that an edit left alone."""

import numpy as np

from wearwhere.core import hookimpl
from wearwhere.hooks.metrics import Metric


@hookimpl
def metrics() -> list[Metric]:
    return [Metric("untouched", "The share of pixels that kept their exact values.", untouched)]


def untouched(reference: np.ndarray, result: np.ndarray) -> float:
    return float((reference == result).all(axis=-1).mean())
