"""Metrics: figures about a result. Every plugin contributes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from wearwhere.core import hookspec


@dataclass(frozen=True)
class Metric:
    """`measure(reference, result)` takes two images of one size, (H, W, 3) uint8 RGB."""

    name: str
    about: str
    measure: Callable[[np.ndarray, np.ndarray], float]


@hookspec
def metrics() -> list[Metric]:
    """Describe metrics."""
